"""One comparison in a process of its own, steered through the files of a job folder."""

import importlib
import json
import os
import threading
import time
from pathlib import Path
from typing import NoReturn

from PathRegLib.cli.process import tune_process
from PathRegLib.errors import PathRegError

REQUEST = "request.json"  # the arguments of `compare`; it may arrive after the process has started
PROGRESS = "progress.jsonl"  # a line [fraction, message] a report
ALIVE = "alive"  # removing it cancels the job
REFUSAL = "refusal.txt"
RESULT = "result"

_POLL_SECONDS = 0.03


def run(job: str) -> NoReturn:
    folder = Path(job)
    tune_process()
    threading.Thread(target=_exit_when_cancelled, args=[folder], daemon=True).start()
    # These take longer than the caller needs to write the scans.
    for module in ("PathRegLib.workflows.alignment", "PathRegLib.registration.engine", "PathRegLib.change.cutting"):
        importlib.import_module(module)
    while not (folder / REQUEST).exists():
        time.sleep(_POLL_SECONDS)
    try:
        _compare(folder)
    except PathRegError as error:
        (folder / REFUSAL).write_text(f"{type(error).__name__}\n{error}", encoding="utf-8")
    os._exit(0)


def _compare(folder: Path) -> None:
    from PathRegLib.workflows.compare import compare

    started = time.perf_counter()
    with (folder / PROGRESS).open("w", encoding="utf-8") as log:

        def report(fraction: float, message: str) -> None:
            print(json.dumps([fraction, message]), file=log, flush=True)

        compare(**json.loads((folder / REQUEST).read_bytes()), progress=report).save(folder / RESULT, started)


def _exit_when_cancelled(folder: Path) -> None:
    """Killing Slicer's Python from outside stops only its launcher."""
    while (folder / ALIVE).exists():
        time.sleep(_POLL_SECONDS)
    os._exit(1)
