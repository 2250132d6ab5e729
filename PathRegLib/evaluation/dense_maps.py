"""Any ITK transform, followed at every voxel of a grid. Needs no torch."""

from collections.abc import Sequence

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from PathRegLib.evaluation.common_grid import blank_image
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.itk import is_axial_slice, place_on_grid
from PathRegLib.io.point_maps import FieldMap, ItkMap

_SLAB_VOXELS = 2_000_000  # a whole CT's points would take gigabytes


def voxel_centres(grid: Grid) -> np.ndarray:
    return grid.to_points(np.moveaxis(np.indices(grid.shape), 0, -1))


def dense_transform(mapping: ItkMap | FieldMap, grid: Grid) -> sitk.Transform:
    """As a 3D ITK transform. A 2D one becomes a field on this grid, which must be one axial slice."""
    if isinstance(mapping, ItkMap):
        transform = mapping.transform
    else:
        transform = sitk.DisplacementFieldTransform(sitk.Cast(mapping.field, sitk.sitkVectorFloat64))
    if mapping.rank == 3:
        return transform
    if not is_axial_slice(grid):
        raise ValueError("is 2D, but the scans are not single axial slices")
    shifts = np.pad(_displacements(transform, blank_image(grid)[:, :, 0])[None], [(0, 0)] * 3 + [(0, 1)])
    return sitk.DisplacementFieldTransform(place_on_grid(sitk.GetImageFromArray(shifts, isVector=True), grid))


def mapped_points(transform: sitk.Transform, grid: Grid) -> np.ndarray:
    """Where a 3D transform takes each voxel: (*shape, 3)."""
    return voxel_centres(grid) + _displacements(transform, blank_image(grid))


def values_at(image: Image, points: np.ndarray) -> np.ndarray:
    """Floats are interpolated, and NaN outside the image. Labels are taken from the nearest voxel, and 0 outside."""
    indices = image.grid.to_indices(points)
    outside = ~np.all((indices >= -0.5) & (indices < np.array(image.grid.shape) - 0.5), axis=-1)
    indices[outside] = 0
    is_float = image.array.dtype.kind == "f"
    values = ndimage.map_coordinates(image.array, np.moveaxis(indices, -1, 0), order=int(is_float), mode="nearest")
    values[outside] = np.nan if is_float else 0
    return values


def follow(transform: sitk.Transform, grid: Grid, moving: Sequence[Image]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The transform's Jacobian determinant on a fixed grid, and these images as they are seen from it."""
    determinant = np.empty(grid.shape, np.float32)
    warped = [np.empty(grid.shape, image.array.dtype) for image in moving]
    thickness = max(_SLAB_VOXELS * grid.shape[0] // grid.voxel_count, 8)
    for start in range(0, grid.shape[0], thickness):
        slab, before = slice(start, start + thickness), min(start, 1)  # slopes need a slice more on each side
        part = grid.cropped((slice(start - before, slab.stop + 1), slice(None), slice(None)))
        points, kept = mapped_points(transform, part), slice(before, before + thickness)
        determinant[slab] = _determinant(points, part)[kept]
        for image, array in zip(moving, warped, strict=True):
            array[slab] = values_at(image, points[kept])
    return determinant, warped


def _displacements(transform: sitk.Transform, reference: sitk.Image) -> np.ndarray:
    fields = sitk.TransformToDisplacementFieldFilter()
    fields.SetReferenceImage(reference)
    fields.SetOutputPixelType(sitk.sitkVectorFloat64)
    return sitk.GetArrayFromImage(fields.Execute(transform))


def _determinant(points: np.ndarray, grid: Grid) -> np.ndarray:
    """By central differences, as the ratio of a mapped voxel's size to its own: right whatever the grid's axes."""
    edges = grid.affine[:3, grid.spanned_axes].T
    *others, second, third = (np.gradient(points, axis=axis) for axis in grid.spanned_axes)
    face, own_face = np.cross(second, third), np.cross(edges[-2], edges[-1])
    if others:
        return np.einsum("...i,...i", others[0], face) / (edges[0] @ own_face)
    return np.sign(face @ own_face) * np.linalg.norm(face, axis=-1) / np.linalg.norm(own_face)
