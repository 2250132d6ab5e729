"""Local volume change of a transform, from the spline's exact derivatives."""

import numpy as np
import torch

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume
from PathRegLib.geometry.warping import SplineSlabs


class SplineDeterminant:
    """The determinant of x -> x + spline(x) on a grid parallel to the knots."""

    def __init__(self, knots: Grid, grid: Grid, device: torch.device) -> None:
        self.shape = grid.shape
        self.slopes = [SplineSlabs(knots, grid, device, derivative=axis) for axis in range(3)]

    def __call__(self, knot_steps: torch.Tensor) -> torch.Tensor:
        """`knot_steps` (3, *knots) are displacements along the knots' axes, in steps of their spacing."""
        determinant = knot_steps.new_empty(self.shape)
        for (slab, a), (_, b), (_, c) in zip(*(slope(knot_steps) for slope in self.slopes), strict=True):
            for axis, column in enumerate((a, b, c)):
                column[axis] += 1
            total = determinant[slab].zero_()
            for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
                total.addcmul_(a[i], (b[j] * c[k]).addcmul_(b[k], c[j], value=-1))
        return determinant


def determinant(transform: Transform, grid: Grid, device: torch.device) -> Volume:
    """Moving volume over fixed volume at each fixed voxel; zero or less where the transform folds."""
    linear = float(np.linalg.det(transform.linear))
    if transform.spline is None:
        return Volume(torch.full(grid.shape, linear, device=device), grid)
    knots = transform.spline.knots
    knot_steps = np.tensordot(np.linalg.inv(knots.affine[:3, :3]), transform.spline.coefficients, 1)
    values = SplineDeterminant(knots, grid, device)(torch.tensor(knot_steps, dtype=torch.float32, device=device))
    return Volume(values.mul_(linear), grid)
