"""A model's place on disk, and the checkpoints beside it."""

import hashlib
import json
import os
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from PathRegLib.errors import InputError
from PathRegLib.io.manifest import file_checksum
from PathRegLib.networks.model import Model, load_model
from PathRegLib.training.entries import files_of
from PathRegLib.training.recipe import Subject

_RECORD, _CHECKPOINTS = "run.json", "network-*.npz"
_RECORD_SECONDS = 60


class Destination:
    """Making one checks that the model may be written to `path`."""

    def __init__(self, path: Path, replace: bool) -> None:
        self.path, self._replace = path, replace
        self._run: Mapping[str, object] = {}
        self._started = self._recorded = time.monotonic()
        with self.reporting_failure():
            self._check_free()
            nearest = next(folder for folder in path.absolute().parents if folder.exists())
            tempfile.TemporaryFile(dir=nearest).close()
        self.folder = path.with_name(f"{path.name}.checkpoints")

    @property
    def seconds(self) -> float:
        """Since training began, counting earlier sittings."""
        return time.monotonic() - self._started

    def checkpoint(self, number: int) -> Path:
        return self.folder / _CHECKPOINTS.replace("*", str(number + 1))

    @contextmanager
    def resuming(self, run: Mapping[str, object]) -> Iterator[None]:
        """Take up the checkpoints of an equal `run`, and refuse any others."""
        self._run = run
        with self.reporting_failure():
            if any(self.folder.glob(_CHECKPOINTS)):
                self._started -= self._earlier_seconds()
            self.folder.mkdir(parents=True, exist_ok=True)
            self._record()
        try:
            yield
        finally:
            with suppress(OSError):
                if any(self.folder.glob(_CHECKPOINTS)):
                    self._record()
                else:
                    self._remove_checkpoints()

    def keep_time(self) -> None:
        """Call often, so that a process that is killed has still counted its time."""
        if time.monotonic() - self._recorded > _RECORD_SECONDS:
            self._record()

    def finish(self, model: Model) -> None:
        with self.reporting_failure():
            self._check_free()  # hours may have passed
            model.save(self.path)
        with suppress(OSError):
            self._remove_checkpoints()

    @contextmanager
    def reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"The model cannot be written to {self.path}: {error.strerror or error}.") from error

    def _check_free(self) -> None:
        if self.path.is_dir():
            raise InputError(f"{self.path} is a folder; name the model's file, such as model.npz.")
        if os.path.lexists(self.path):
            try:
                load_model(self.path)
            except InputError as error:
                raise InputError(f"{self.path} exists and is no model that PathReg may replace.") from error
            if not self._replace:
                raise InputError(f"{self.path} is a model already; choose another name, or add --replace.")

    def _earlier_seconds(self) -> float:
        try:
            record = json.loads((self.folder / _RECORD).read_bytes())
            other = [name for name, value in self._run.items() if record["run"][name] != value]
            seconds = float(record["seconds"])
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self.folder} is damaged; delete it to start again.") from error
        if other:
            was = ", ".join(_setting_text(name, record["run"][name]) for name in other)
            raise InputError(f"{self.folder} is from a run with {was}; repeat that run, or delete it to start again.")
        return seconds

    def _record(self) -> None:
        partial = self.folder / f".{_RECORD}.partial"
        partial.write_text(json.dumps({"run": self._run, "seconds": self.seconds}), encoding="utf-8")
        partial.replace(self.folder / _RECORD)
        self._recorded = time.monotonic()

    def _remove_checkpoints(self) -> None:
        for pattern in (_CHECKPOINTS, ".*.partial", _RECORD):
            for file in self.folder.glob(pattern):
                file.unlink()
        self.folder.rmdir()


def _setting_text(name: str, value: object) -> str:
    if name == "data":
        return "other data or left-out patients"
    return f"no {name}" if value is None else f"{name} {value}"


def fingerprint(subjects: Sequence[Subject], left_out: set[str]) -> str:
    """Of the files' contents and their grouping, so that data may move between sittings but not change."""
    digest = hashlib.sha256()
    patients: dict[str, int] = {}
    for subject in subjects:
        digest.update(f"{patients.setdefault(subject.patient, len(patients))} {subject.patient in left_out}".encode())
        for role, path in files_of(subject).items():
            try:
                files = filter(Path.is_file, sorted(path.rglob("[!.]*"))) if path.is_dir() else [path]
                digest.update(f"{role} {[file_checksum(file) for file in files]}".encode())
            except OSError as error:
                raise InputError(f"{error.filename or path} cannot be read: {error.strerror or error}.") from error
    return digest.hexdigest()
