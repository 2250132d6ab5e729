"""From a dense displacement field to a B-spline."""

import numpy as np
import torch

from PathRegLib.geometry.bspline import SplineField, basis_matrices
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.separable import Separable
from PathRegLib.registration.unfolding import FoldGuard

_SLOPE, _FADING = 2e-3, 5e-4  # they only decide the knots without data, where the field dies away


def fitted_spline(voxels: torch.Tensor, grid: Grid, knots: Grid) -> SplineField:
    """The least-squares fit to displacements (3, *grid.shape) along the grid's axes, held back where it would fold.

    The knots must be parallel to the grid, and may reach far beyond it.
    """
    steps = voxels * voxels.new_tensor(grid.spacing / knots.spacing).view(3, 1, 1, 1)
    wanted = Separable(list(map(_fitting, basis_matrices(knots, grid))), voxels.device)(steps)
    safe = FoldGuard(knots, voxels.device).advance(torch.zeros_like(wanted), wanted)
    return SplineField(knots, np.tensordot(knots.affine[:3, :3], safe.cpu().numpy(), 1))


def _fitting(basis: np.ndarray) -> np.ndarray:
    identity = np.eye(basis.shape[1])
    slope = np.diff(identity, axis=0)
    penalty = (_SLOPE * slope.T @ slope + _FADING * identity) * basis.sum(0).max()
    matrix = np.linalg.solve(basis.T @ basis + penalty, basis.T)
    return matrix * (np.abs(matrix) > 1e-7)  # denormal numbers are slow
