"""Run a command in its own process, and measure it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Measured:
    status: int
    output: str
    seconds: float
    peak_gb: float


# A child's peak starts at its parent's size, so a small launcher stands between us and the command.
_LAUNCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def measure(*command):
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *map(os.fspath, command)], capture_output=True, text=True
    )
    seconds = time.perf_counter() - started
    *lines, peak = done.stdout.splitlines()
    peak_bytes = int(peak) * (1 if sys.platform == "darwin" else 1024)
    return Measured(done.returncode, done.stderr if done.returncode else "\n".join(lines), seconds, peak_bytes / 1e9)


def measure_pathreg(*arguments):
    return measure(sys.executable, "-m", "PathRegLib", *arguments)
