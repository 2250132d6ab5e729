"""Keeps the decoders' own complaints off the user's terminal."""

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

STDERR = 2
_redirection = threading.RLock()


@contextmanager
def quiet_decoders() -> Iterator[None]:
    """MetaIO, GDCM and libtiff write straight to the file descriptor, whatever ITK's warning switch says."""
    with _redirection, warnings.catch_warnings(), ExitStack() as undo:
        warnings.simplefilter("ignore")
        with suppress(OSError):  # A windowed program may have no standard error.
            original = os.dup(STDERR)
            undo.callback(os.close, original)
            undo.callback(os.dup2, original, STDERR)
            null = os.open(os.devnull, os.O_WRONLY)
            undo.callback(os.close, null)
            os.dup2(null, STDERR)
        yield
