"""Any smooth map of points as a `Transform`, which ITK can store and the engine can start from."""

from collections.abc import Callable

import numpy as np

from PathRegLib.geometry.bspline import SplineField, cubic_weight
from PathRegLib.geometry.grid import Grid, apply_affine
from PathRegLib.geometry.landmarks import LandmarkPairs
from PathRegLib.geometry.transform import Transform

_RIDGE = 1e-7  # keeps two nearly coincident landmarks from tearing the field


def sampled_transform(mapping: Callable[[np.ndarray], np.ndarray], linear: np.ndarray, knots: Grid) -> Transform:
    """The transform with this linear part that agrees with `mapping` at the knots."""
    points = knots.to_points(np.moveaxis(np.indices(knots.shape), 0, -1))
    values = apply_affine(np.linalg.inv(linear), mapping(points)) - points
    for count in knots.shape:
        basis = cubic_weight(np.arange(count)[:, None] - np.arange(count))
        basis[[0, -1]] = np.eye(count)[[0, -1]]  # no curvature at the ends
        values = np.tensordot(values, np.linalg.inv(basis), (0, 1))  # each axis in turn moves to the back
    return Transform(linear, SplineField(knots, values))


def pinned(transform: Transform, pairs: LandmarkPairs) -> Transform:
    """The least change of the spline's coefficients that takes it through the pairs."""
    assert transform.spline is not None
    knots = transform.spline.knots
    misses = (pairs.moving - transform.map_points(pairs.fixed)) @ np.linalg.inv(transform.linear[:3, :3]).T
    indices = knots.to_indices(pairs.fixed)
    bases = [cubic_weight(indices[:, axis, None] - np.arange(count)) for axis, count in enumerate(knots.shape)]
    overlaps = np.prod([basis @ basis.T for basis in bases], axis=0)
    pulls = np.linalg.solve(overlaps + _RIDGE * np.eye(len(misses)), misses)
    in_plane = bases[1][:, :, None] * bases[2][:, None, :]
    change = np.tensordot(pulls[:, :, None] * bases[0][:, None, :], in_plane, (0, 0))
    return Transform(transform.linear, SplineField(knots, transform.spline.coefficients + change))
