"""A user's own Python function, as an object or by name."""

import runpy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from PathRegLib.errors import InputError, PathRegError


def load_function(source: str | Callable[..., Any]) -> Callable[..., Any]:
    """Text is "FILE.py:NAME" or "MODULE:NAME". Loading runs that file's code."""
    if callable(source):
        return source
    place, _, name = str(source).rpartition(":")
    if not (place and name.isidentifier()):
        raise InputError(f"{source!r} does not name a function; write FILE.py:NAME or MODULE:NAME.")
    if place.endswith(".py") and not Path(place).is_file():
        raise InputError(f"{place} does not exist.")
    with blaming(f"Loading {place}"):
        found = _run_file(Path(place)).get(name) if place.endswith(".py") else getattr(resolve_name(place), name, None)
    if not callable(found):
        raise InputError(f"{place} has no function called {name}.")
    return found


def function_name(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__).strip("<>")


@contextmanager
def blaming(what: str) -> Iterator[None]:
    """A fault in the user's code is bad input, not PathReg's crash. The cause keeps its traceback."""
    try:
        yield
    except PathRegError:
        raise
    except Exception as error:
        raise InputError(f"{what} raised {error_text(error).rstrip('.')}.") from error


def error_text(error: Exception) -> str:
    """ITK puts the cause on the last of several lines."""
    return ": ".join([type(error).__name__, *str(error).strip().splitlines()[-1:]])


def _run_file(path: Path) -> dict[str, Any]:
    folder = str(path.resolve().parent)
    sys.path.insert(0, folder)  # as for a script, so that it finds the files beside it
    try:
        return runpy.run_path(str(path))
    finally:
        sys.path.remove(folder)
