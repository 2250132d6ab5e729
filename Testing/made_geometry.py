"""Awkward grids, and known transforms on them."""

import numpy as np
import torch
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from PathRegLib.geometry.bspline import SplineField, knots_covering
from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume

CPU = torch.device("cpu")
seeds = st.integers(0, 2**16)


def turn(degrees, about=(0, 0, 0), shift=(0, 0, 0)):
    """A rigid motion from a rotation vector."""
    rotation = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
    return make_affine(rotation, about - rotation @ about + shift)


_OBLIQUE = Grid.axial((14, 22, 18), (2.5, 0.9, 1.3)).moved(turn((12, -20, 31), shift=(-41, 87, 260)))
GRIDS = {
    "oblique": _OBLIQUE,
    "flipped": _OBLIQUE.cropped(np.s_[:, ::-1, :]),
    "sheared": _OBLIQUE.moved(make_affine([[1, 0, 0], [0, 1, 0.3], [0, 0, 1]], 0)),
    "2d": _OBLIQUE.cropped(np.s_[3:4, :, :]),
    "microscopic": _OBLIQUE.moved(np.diag([0.004, 0.004, 0.004, 1])),
}


def points_of(grid):
    return grid.to_points(np.moveaxis(np.indices(grid.shape), 0, -1))


def points_within(grid, count=200, seed=0):
    return grid.to_points(np.random.default_rng(seed).random((count, 3)) * grid.shape - 0.5)


def volume(array, grid):
    return Volume(torch.tensor(np.array(array, np.float32)), grid)


def wavy_transform(grid, seed=0, strength=0.3):
    """Turns, stretches and bends a grid's field of view. `strength` is in knot steps; below 0.4 nothing folds."""
    step = grid.extent.max() / 5
    knots = knots_covering(grid, step)
    steps = np.random.default_rng(seed).uniform(-strength, strength, (3, *knots.shape))
    matrix = turn((4, -7, 9))[:3, :3] * (1.1, 0.95, 1.0)
    linear = make_affine(matrix, grid.centre - matrix @ grid.centre + 0.2 * step)
    return Transform(linear, SplineField(knots, np.tensordot(knots.affine[:3, :3], steps, 1)))
