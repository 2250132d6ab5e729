"""Settings for a process that runs one job and ends. The library never applies them to its caller's process."""

import ctypes
import gc
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_KEPT_BYTES = 1 << 30


def tune_process() -> None:
    gc.disable()  # importing torch would set off many passes, and arrays are freed without them
    if platform.system() == "Linux" and platform.libc_ver()[0] == "glibc":
        # Fresh pages cost more than the arithmetic done on them, so freed volumes are kept for reuse.
        mallopt = ctypes.CDLL(None).mallopt
        for setting, value in ((_M_TRIM_THRESHOLD, _KEPT_BYTES), (_M_MMAP_THRESHOLD, _KEPT_BYTES), (_M_ARENA_MAX, 1)):
            mallopt(setting, value)
