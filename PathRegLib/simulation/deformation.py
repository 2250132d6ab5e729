"""Known deformations. They are analytic, so that they favour no tool's own model."""

import numpy as np
from scipy.spatial.transform import Rotation

from PathRegLib.geometry.grid import Grid, make_affine

_WAVES = 96


def voxel_points(grid: Grid) -> np.ndarray:
    """The LPS position of every voxel, as (*shape, 3)."""
    return grid.to_points(np.moveaxis(np.indices(grid.shape), 0, -1))


def smooth_noise(grid: Grid, length_mm: float, random: np.random.Generator) -> np.ndarray:
    """A random field of unit variance whose correlation is a Gaussian of this width: a sum of plane waves."""
    slices, rows, columns = (
        np.exp(1j * np.outer(np.arange(count) * step / length_mm, random.normal(size=_WAVES))).astype(np.complex64)
        for count, step in zip(grid.shape, grid.spacing, strict=True)
    )
    slices *= np.exp(2j * np.pi * random.random(_WAVES))
    return np.stack([((rows * wave) @ columns.T).real for wave in slices]) * np.float32(np.sqrt(2 / _WAVES))


def smooth_displacement(grid: Grid, rms_mm: float, length_mm: float, random: np.random.Generator) -> np.ndarray:
    """LPS displacements (*shape, 3); on a 2D grid they stay in its plane."""
    axes = grid.spanned_axes
    along_axes = np.stack([smooth_noise(grid, length_mm, random) for _ in axes], axis=-1)
    return along_axes @ grid.direction[:, axes].T * (rms_mm / np.sqrt(len(axes)))


def mass_effect(offsets: np.ndarray, radius_mm: float, push_mm: float, far_reaching: bool) -> np.ndarray:
    """Where tissue at these offsets from a lesion's centre came from; the push is greatest at `radius_mm`.

    It fades as a Gaussian, or, if `far_reaching`, with the square of the distance as in incompressible tissue.
    """
    reach = np.linalg.norm(offsets, axis=-1, keepdims=True) / radius_mm
    fade = 3 / (2 + reach**3) if far_reaching else np.exp((1 - reach**2) / 2)
    return -push_mm / radius_mm * fade * offsets


def random_pose(grid: Grid, degrees: float, shift_mm: float, random: np.random.Generator) -> np.ndarray:
    """A rigid motion of this size about the grid's centre, in a random direction; in its plane on a 2D grid."""
    spanned = np.array(grid.shape) > 1
    axis, shift = (grid.direction @ (random.normal(size=3) * keep) for keep in (spanned ^ grid.is_2d, spanned))
    rotation = Rotation.from_rotvec(axis / np.linalg.norm(axis) * degrees, degrees=True).as_matrix()
    return make_affine(rotation, grid.centre - rotation @ grid.centre + shift / np.linalg.norm(shift) * shift_mm)
