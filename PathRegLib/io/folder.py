"""Result folders that appear whole or not at all, and never cost the user a file."""

import itertools
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PathRegLib.errors import InputError
from PathRegLib.io.manifest import MANIFEST, file_checksum, owned_files, write_manifest

Writer = Callable[[Path], object]

_WRITING_THREADS = 3


def write_folder(folder: Path, writers: Mapping[str, Writer], describe: Callable[[], Mapping[str, Any]]) -> None:
    """Write a file for each writer, then a manifest of what `describe` returns, and only then put them in place."""
    with _staging(folder) as stage:

        def write(name: str) -> str:
            writers[name](stage / name)
            return file_checksum(stage / name)

        with ThreadPoolExecutor(_WRITING_THREADS) as pool:
            checksums = dict(zip(writers, pool.map(write, writers), strict=True))
        earlier = _replaceable_files(folder, writers)
        write_manifest(stage, describe(), checksums)
        if folder.exists():
            _exchange(folder, earlier, stage, [*writers, MANIFEST])
        else:
            target = folder.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            stage.rename(target)


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Raise the InputError that `write_folder` would raise for files of these names."""
    with _staging(folder):
        _replaceable_files(folder, names)


def set_result_aside(folder: Path) -> Path | None:
    """Move an earlier result into a new subfolder, where it cannot pass for a later run's. Returns that subfolder."""
    with _reporting_failure(folder):
        owned = owned_files(folder)
        if not owned:
            return None
        names = (f"earlier-result-{number}" for number in itertools.count(1))
        aside = folder / next(name for name in names if not os.path.lexists(folder / name))
        aside.mkdir()
        for name in owned:
            (folder / name).rename(aside / name)
    return aside


def _replaceable_files(folder: Path, names: Iterable[str]) -> list[str]:
    owned = owned_files(folder)
    for name in dict.fromkeys([*owned, MANIFEST, *names]):
        if not owned.get(name) and os.path.lexists(folder / name):
            cause = "has been changed since PathReg wrote it" if name in owned else "is not part of a PathReg result"
            raise InputError(f"{folder / name} {cause} and will not be replaced; move it or choose another folder.")
    return list(owned)


def _exchange(folder: Path, earlier: list[str], stage: Path, names: list[str]) -> None:
    """Move the earlier files out and the new ones in; undo it all on any interruption."""
    moves = [(folder / name, stage / f"earlier-{name}") for name in earlier]
    moves += [(stage / name, folder / name) for name in names]
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.rename(source)
        raise


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """A hidden folder on the same disk, so that its files can be put in place by renaming."""
    with _reporting_failure(folder):
        resolved = folder.resolve()
        nearest = next((path for path in (resolved, *resolved.parents) if path.exists()), resolved)
        if nearest.is_file():
            raise InputError(f"Results cannot be written to {folder}: {nearest.name} is a file, not a folder.")
        stage = nearest / f".pathreg-{secrets.token_hex(6)}"
        try:
            stage.mkdir()  # not mkdtemp, whose private permissions would stay on the result
            yield stage
        finally:
            shutil.rmtree(stage, ignore_errors=True)


@contextmanager
def _reporting_failure(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Results cannot be written to {folder}: {error.strerror or error}.") from error
