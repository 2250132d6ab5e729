"""A comparison that runs in another process, so that Slicer stays responsive and survives a crash."""

import json
import logging
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import slicer
from slicer.i18n import tr as _

from PathRegLib.cli import worker
from PathRegLib.errors import AlignmentError, InputError, PathRegError
from PathRegSlicer import LIBRARY_ROOT

if TYPE_CHECKING:
    from PathRegLib.workflows.results import Comparison
    from PathRegSlicer.scene.inputs import ShownInput

_START = "import sys; sys.path.insert(0, sys.argv[1]); from PathRegLib.cli.worker import run; run(sys.argv[2])"
_PREFIX = "PathReg-"
_STALE_SECONDS = 24 * 3600
_LOG = "log.txt"
_EXIT_SECONDS = 2


class Job:
    """The process starts at once, to load torch while the scans are written. `close` ends it and removes its files."""

    def __init__(self) -> None:
        _remove_leftovers()
        self.folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=slicer.app.temporaryPath))
        self.identifiers: dict[str, str] = {}
        self.scans: tuple[slicer.vtkMRMLNode, ...] = ()
        self._names: dict[str, str] = {}
        (self.folder / worker.ALIVE).touch()
        with (self.folder / _LOG).open("wb") as log:
            self.process = subprocess.Popen(
                [shutil.which("PythonSlicer") or sys.executable, "-c", _START, str(LIBRARY_ROOT), str(self.folder)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                cwd=LIBRARY_ROOT,  # so that no stray file in the current folder is imported
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def submit(self, inputs: Mapping[str, "ShownInput"], options: Mapping[str, object]) -> None:
        """The keys of both are arguments of `PathRegLib.compare`."""
        from PathRegLib.io.nrrd import write_nrrd

        paths = {argument: self.folder / f"{argument}.nrrd" for argument in inputs}
        for argument, shown in inputs.items():
            write_nrrd(paths[argument], shown.image, shown.tags)
            self._names[str(paths[argument])] = shown.name
        draft = self.folder / "draft.json"
        draft.write_bytes(json.dumps({**options, **paths}, default=str).encode())
        draft.rename(self.folder / worker.REQUEST)

    @property
    def finished(self) -> bool:
        return self.process.poll() is not None

    @property
    def progress(self) -> tuple[float, str]:
        with suppress(FileNotFoundError, IndexError):
            fraction, message = json.loads((self.folder / worker.PROGRESS).read_bytes().split(b"\n")[-2])
            return fraction, message
        return 0.0, _("Starting")

    def result(self) -> "Comparison":
        """Once finished: the comparison, or the error that the worker met."""
        from PathRegSlicer.scene.stored import load_comparison

        if (self.folder / worker.REFUSAL).exists():
            kind, message = (self.folder / worker.REFUSAL).read_text(encoding="utf-8").split("\n", 1)
            for path, name in self._names.items():
                message = message.replace(path, name)
            raise (AlignmentError if kind == AlignmentError.__name__ else InputError)(message)
        if not (self.folder / worker.RESULT).is_dir():
            log = (self.folder / _LOG).read_text(errors="replace")
            logging.error("PathReg's worker ended with status %s:\n%s", self.process.returncode, log)
            raise PathRegError(
                _("The comparison stopped unexpectedly, perhaps for lack of memory. The error log has the details.")
            )
        return replace(load_comparison(self.folder / worker.RESULT), identifiers=self.identifiers)

    def close(self) -> None:
        (self.folder / worker.ALIVE).unlink(missing_ok=True)
        try:
            self.process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


def _remove_leftovers() -> None:
    """If Slicer crashed during a job, the scans are still in its temporary folder."""
    for marker in Path(slicer.app.temporaryPath).glob(f"{_PREFIX}*/{worker.ALIVE}"):
        with suppress(OSError):
            if time.time() - marker.stat().st_mtime > _STALE_SECONDS:
                shutil.rmtree(marker.parent)
