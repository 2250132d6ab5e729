"""Named points in the patient, alone and in pairs."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

_NAMED_AT_MOST = 8


class PointMap(Protocol):
    """Anything that takes fixed points (n, 3) to moving points, in LPS mm."""

    def map_points(self, points: ArrayLike) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Landmarks:
    """`points` (n, 3) are LPS mm, and NaN where a landmark is not placed. A name may be empty.

    `source` is for error messages only, since paths often identify the patient.
    """

    points: np.ndarray
    names: tuple[str, ...] = ()
    source: str = "the list"

    def __post_init__(self) -> None:
        object.__setattr__(self, "points", np.array(self.points, dtype=np.float64))
        object.__setattr__(self, "names", tuple(self.names) or ("",) * len(self.points))
        if self.points.shape != (len(self.names), 3):
            raise ValueError("landmarks need three coordinates and one name each")

    @property
    def labels(self) -> list[str]:
        """The names, with its number in the list for a landmark that has none."""
        return [name or str(number) for number, name in enumerate(self.names, 1)]


@dataclass(frozen=True, eq=False)
class LandmarkPairs:
    """Placed landmarks (n, 3) that mark the same places. `notes` say what was left out, or looks odd."""

    names: tuple[str, ...]
    fixed: np.ndarray
    moving: np.ndarray
    paired_by: str = "order"
    notes: tuple[str, ...] = ()

    def swapped(self) -> "LandmarkPairs":
        return LandmarkPairs(self.names, self.moving, self.fixed, self.paired_by, self.notes)


def other_axes(points: ArrayLike) -> np.ndarray:
    """RAS from LPS, and LPS from RAS."""
    return np.multiply(points, (-1.0, -1.0, 1.0))


def coincident(names: Iterable[str], points: np.ndarray) -> list[str]:
    """The landmarks that share their position with another."""
    _, groups, counts = np.unique(points.round(9) + 0.0, axis=0, return_inverse=True, return_counts=True)
    return list(compress(names, counts[groups.ravel()] > 1))


def listed(names: Iterable[str]) -> str:
    """The first few names, for a message."""
    quoted = list(map(repr, names))
    rest = len(quoted) - _NAMED_AT_MOST
    return ", ".join(quoted[:_NAMED_AT_MOST]) + (f" and {rest} more" if rest > 0 else "")
