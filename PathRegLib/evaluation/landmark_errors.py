"""Target registration error: how far a transform leaves each landmark from its partner."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.landmarks import LandmarkPairs, PointMap, listed
from PathRegLib.geometry.point_fits import fit_points

DEFAULT_TOLERANCE_MM = 2.0  # TG-132 allows the largest voxel dimension, which it puts at 2 to 3 mm
_ROUNDING_MM = 1e-9
_MOST_LEFT_OUT = 300


@dataclass(frozen=True)
class Spread:
    """Distances in mm. The percentile interpolates linearly, and `sd_mm` divides by the count."""

    mean_mm: float
    sd_mm: float
    rms_mm: float
    median_mm: float
    p95_mm: float
    max_mm: float

    @classmethod
    def of(cls, distances: np.ndarray) -> "Spread":
        ranks = np.percentile(distances, (50, 95, 100))
        return cls(*map(float, (distances.mean(), distances.std(), np.sqrt(np.mean(distances**2)), *ranks)))


@dataclass(frozen=True, eq=False)
class LandmarkErrors:
    """`mapped` (n, 3) is where the transform takes the fixed landmarks. Errors are measured in the moving scan.

    `outside` flags pairs beyond the transform's field or a scan; they still count. `independent` is false if the
    landmarks helped to make the transform. `hints` name mix-ups that would explain a large error.
    """

    pairs: LandmarkPairs
    mapped: np.ndarray
    outside: np.ndarray
    tolerance_mm: float = DEFAULT_TOLERANCE_MM
    independent: bool = True
    hints: tuple[str, ...] = ()
    left_out_mm: np.ndarray | None = None  # of a landmark fit: each pair's error under the fit of the others

    @property
    def before_mm(self) -> np.ndarray:
        return np.linalg.norm(self.pairs.fixed - self.pairs.moving, axis=1)

    @property
    def after_mm(self) -> np.ndarray:
        return np.linalg.norm(self.mapped - self.pairs.moving, axis=1)

    @property
    def before(self) -> Spread:
        return Spread.of(self.before_mm)

    @property
    def after(self) -> Spread:
        return Spread.of(self.after_mm)

    @property
    def improved_fraction(self) -> float:
        return float(np.mean(self.after_mm < self.before_mm - _ROUNDING_MM))

    @property
    def within(self) -> np.ndarray:
        return self.after_mm <= self.tolerance_mm + _ROUNDING_MM

    @property
    def meets_tolerance(self) -> bool:
        """TG-132's criterion, which is on the mean."""
        return self.after.mean_mm <= self.tolerance_mm + _ROUNDING_MM

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.hints, *self._cautions(), *self.pairs.notes)

    def _cautions(self) -> Iterator[str]:
        if not self.independent:
            yield "These landmarks helped to make the alignment, so their error is no independent check of it."
        if self.outside.any():
            rest = self.after_mm[~self.outside]
            without = f" Without them the mean error is {rest.mean():.3g} mm." if rest.size else ""
            yield f"Outside the field, but counted: {listed(compress(self.pairs.names, self.outside))}.{without}"


def measure_errors(
    transform: PointMap,
    pairs: LandmarkPairs,
    grids: tuple[Grid | None, Grid | None] = (None, None),
    tolerance_mm: float | None = None,
    independent: bool = True,
) -> LandmarkErrors:
    """`grids` are the fixed and the moving scan's, where known; their largest voxel edge is the default tolerance.

    A transform that has a method `covers(points)` tells by it where its field is defined.
    """
    covers = getattr(transform, "covers", None)
    outside = ~covers(pairs.fixed) if covers else np.zeros(len(pairs.names), bool)
    for grid, points in zip(grids, (pairs.fixed, pairs.moving), strict=True):
        if grid is not None:
            outside |= ~grid.contains(points)
    if tolerance_mm is None:
        edges = [float(grid.spacing[grid.spanned_axes].max()) for grid in grids if grid is not None]
        tolerance_mm = max(edges, default=DEFAULT_TOLERANCE_MM)
    return LandmarkErrors(pairs, transform.map_points(pairs.fixed), outside, tolerance_mm, independent)


def leave_one_out(pairs: LandmarkPairs, kind: str) -> np.ndarray | None:
    """Each pair's error under the fit of the others. None if the pairs are too few for that, or too many."""
    if len(pairs.names) > _MOST_LEFT_OUT:
        return None
    misses = []
    for row, others in enumerate(~np.eye(len(pairs.names), dtype=bool)):
        rest = LandmarkPairs(tuple(compress(pairs.names, others)), pairs.fixed[others], pairs.moving[others])
        try:
            misses.append(fit_points(rest, kind).map_points(pairs.fixed[row]) - pairs.moving[row])
        except InputError:
            return None
    return np.linalg.norm(misses, axis=1)
