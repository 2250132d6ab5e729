"""Align a follow-up scan with its baseline, and find what changed."""

import os
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from PathRegLib.errors import AlignmentError, Cancelled, InputError, PathRegError
from PathRegLib.version import VERSION as __version__

if TYPE_CHECKING:
    from PathRegLib.training.train import Training, train
    from PathRegLib.workflows.compare import compare
    from PathRegLib.workflows.register import register
    from PathRegLib.workflows.results import Comparison, Registration, load_result

# torch's idle threads spin for so long by default that a job crawls when another program needs one of the cores.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")

# Imported on first use, so that `pathreg --help` and Slicer's start-up stay quick.
_MODULES = {
    "compare": "workflows.compare",
    "register": "workflows.register",
    "load_result": "workflows.results",
    "Comparison": "workflows.results",
    "Registration": "workflows.results",
    "train": "training.train",
    "Training": "training.train",
}

__all__ = [
    "AlignmentError",
    "Cancelled",
    "Comparison",
    "InputError",
    "PathRegError",
    "Registration",
    "Training",
    "__version__",
    "compare",
    "load_result",
    "register",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_MODULES[name]}:{name}")
