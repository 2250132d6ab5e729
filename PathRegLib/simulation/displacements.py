"""The known displacements of a capture-range experiment."""

import itertools
from dataclasses import dataclass

import numpy as np

from PathRegLib.geometry.bspline import SplineField, knots_covering
from PathRegLib.geometry.grid import Box, Grid
from PathRegLib.geometry.motion import rigid_motion, slice_frame
from PathRegLib.simulation.deformation import smooth_displacement

_SHIFTS, _DIRECTIONS, _ANGLES = 6, 5, 5
_INCLINATION = np.radians(10)
_LENGTH_IN_WARPS = 4.5  # a fold would take a slope six standard deviations out
_KNOTS_IN_LENGTH, _MOST_KNOTS = 7, 100
_LEAST_CUT, _MOST_CUT = 0.05, 0.2


@dataclass(frozen=True, eq=False)
class RigidDisplacement:
    """A turn about `axis` through the scan's centre, and then a shift along `direction`. Both are LPS unit vectors."""

    shift_mm: float
    direction: np.ndarray
    degrees: float
    axis: np.ndarray

    def matrix(self, centre: np.ndarray) -> np.ndarray:
        return rigid_motion(centre, self.degrees * self.axis, self.shift_mm * self.direction)


def rigid_displacements(grid: Grid, most_mm: float, most_degrees: float) -> list[RigidDisplacement]:
    """Waldkirch's 6 shifts x 5 directions x 5 angles x 3 axes. A slice stays in its plane, so it has one axis."""
    if grid.is_2d:
        frame, around = slice_frame(grid), np.arange(_DIRECTIONS) * 2 * np.pi / _DIRECTIONS
        directions, axes = np.c_[np.cos(around), np.sin(around)] @ frame[:2], frame[2:]
    else:
        aside, along = np.sin(_INCLINATION), np.cos(_INCLINATION)
        directions, axes = _spiral(_DIRECTIONS), np.array([(0, 0, 1), (aside, 0, along), (0, aside, along)])
    shifts, angles = np.linspace(0, most_mm, _SHIFTS), np.linspace(-most_degrees, most_degrees, _ANGLES)
    return [
        RigidDisplacement(*parts) for parts in itertools.product(shifts.tolist(), directions, angles.tolist(), axes)
    ]


def _spiral(count: int) -> np.ndarray:
    """Saff and Kuijlaars' points, spread over the sphere from pole to pole."""
    heights = np.linspace(-1, 1, count)
    radii = np.sqrt(1 - heights**2)
    around = np.r_[0, np.cumsum(3.6 / np.sqrt(count) / radii[1:-1]), 0]
    return np.c_[radii * np.cos(around), radii * np.sin(around), heights]


def known_warp(grid: Grid, rms_mm: float, most_rms_mm: float, random: np.random.Generator) -> SplineField:
    """A sum of plane waves, held on knots far closer than its bends, and so smooth that `most_rms_mm` does not fold."""
    length_mm = _LENGTH_IN_WARPS * most_rms_mm
    knots = knots_covering(grid, max(length_mm / _KNOTS_IN_LENGTH, grid.extent.max() / _MOST_KNOTS))
    varying = knots.cropped(tuple(slice(None if count > 1 else 1) for count in grid.shape))
    vectors = np.broadcast_to(smooth_displacement(varying, rms_mm, length_mm, random), (*knots.shape, 3))
    return SplineField(knots, np.moveaxis(vectors, -1, 0))


def random_view(grid: Grid, random: np.random.Generator) -> Box:
    """Lacks one end of each axis, so that the middle of the view no longer tells where the patient lies."""
    cuts = (random.uniform(_LEAST_CUT, _MOST_CUT, 3) * grid.shape).astype(int).tolist()
    return tuple(
        slice(cut, count) if random.random() < 0.5 else slice(0, count - cut)
        for cut, count in zip(cuts, grid.shape, strict=True)
    )
