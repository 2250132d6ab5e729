"""Bringing masks from different grids onto one."""

import numpy as np
import SimpleITK as sitk

from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.geometry.image import Image, bounding_box
from PathRegLib.geometry.itk import place_on_grid


def resampled_mask(mask: Image, grid: Grid) -> np.ndarray:
    """By the nearest voxel, and false outside the mask's own grid."""
    if mask.grid.matches(grid):
        return mask.array
    resampled = sitk.Resample(mask.to_sitk(), blank_image(grid), sitk.Transform(), sitk.sitkNearestNeighbor)
    return sitk.GetArrayFromImage(resampled) > 0


def blank_image(grid: Grid) -> sitk.Image:
    """ITK's filters take a grid in this form."""
    return place_on_grid(sitk.Image(grid.shape[::-1], sitk.sitkUInt8), grid)


def grid_holding(predicted: Image, reference: Image) -> Grid:
    """The reference's voxels around the marks of both.

    It may reach past the reference, since a segmentation is often saved cropped to its own marks.
    """
    lattice = reference.grid
    marks = [mask.grid.cropped(bounding_box(mask.array)) for mask in (predicted, reference) if mask.array.any()]
    corners = lattice.to_indices(np.concatenate([grid.corners for grid in marks or [lattice]]))
    first, last = np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0))
    if predicted.grid.is_2d:
        ends = predicted.grid.to_points(np.argwhere(np.ones((2, 2, 2))) * (np.array(predicted.grid.shape) - 1))
        flat = (np.array(lattice.shape) == 1) & (np.abs(lattice.to_indices(ends)).max(axis=0) < 0.5)
        first[flat] = last[flat] = 0
    return Grid(tuple((last - first + 1).astype(int)), lattice.affine @ make_affine(np.eye(3), first))
