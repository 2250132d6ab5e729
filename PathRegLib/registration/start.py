"""Where the engine starts if landmarks say so, in place of its own search."""

from dataclasses import dataclass

import numpy as np

from PathRegLib.geometry.bspline import SplineField
from PathRegLib.geometry.grid import Grid, apply_affine
from PathRegLib.geometry.landmarks import LandmarkPairs
from PathRegLib.geometry.point_fits import fit_points
from PathRegLib.geometry.spline_fits import sampled_transform


@dataclass(frozen=True, eq=False)
class Start:
    """`kind` is one of `FIT_KINDS`. The pairs lie in the patient; results lie in the working space, `stretch`."""

    pairs: LandmarkPairs
    kind: str

    def swapped(self) -> "Start":
        return Start(self.pairs.swapped(), self.kind)

    def pose(self, stretch: np.ndarray, rigid: bool) -> np.ndarray:
        fit = fit_points(self.pairs, "rigid" if rigid or self.kind == "rigid" else "affine")
        return stretch @ fit.linear @ np.linalg.inv(stretch)

    def spline(self, stretch: np.ndarray, pose: np.ndarray, knots: Grid) -> SplineField | None:
        """What a thin-plate start does beyond `pose`."""
        if self.kind != "thin-plate":
            return None
        fit, back = fit_points(self.pairs, self.kind), np.linalg.inv(stretch)
        return sampled_transform(
            lambda points: apply_affine(stretch, fit.map_points(apply_affine(back, points))), pose, knots
        ).spline
