"""Rigid motions, and the directions in which a slice can make them."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from PathRegLib.geometry.grid import Grid, make_affine


def rigid_motion(centre: np.ndarray, degrees: ArrayLike, shift: ArrayLike) -> np.ndarray:
    """The matrix that turns about `centre` by a rotation vector, and then shifts."""
    rotation = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
    return make_affine(rotation, centre - rotation @ centre + shift)


def slice_frame(grid: Grid) -> np.ndarray:
    """Three perpendicular LPS unit vectors, as rows: along a 2D grid's rows, down its columns, and its normal."""
    down, along = grid.direction[:, grid.spanned_axes].T
    normal = np.cross(along, down) / np.linalg.norm(np.cross(along, down))
    return np.array([along, np.cross(normal, along), normal])
