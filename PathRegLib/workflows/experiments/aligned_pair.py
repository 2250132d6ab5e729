"""The scans that an experiment starts from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Grid, checked_affine
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.itk import is_axial_slice
from PathRegLib.io.point_maps import ItkMap, TransformSource, read_point_map, transform_name
from PathRegLib.workflows.inputs import Input, Source, read_inputs


def read_aligned(
    fixed: Source, moving: Source | None, truth: TransformSource | None, spacing: Sequence[float] | None
) -> tuple[Input, Input]:
    """Without `moving`, the fixed scan is both. A linear `truth` is folded into the moving scan's header."""
    if moving is None and truth is not None:
        raise InputError("A true transform needs a second scan: one scan is aligned with itself already.")
    first, second = read_inputs(fixed, moving or replace(fixed, mask=None), spacing)
    if truth is not None:
        second = moved(second, np.linalg.inv(_linear(truth, first.scan.image.grid)))
    grid, other = first.scan.image.grid, second.scan.image.grid
    if not (_reaches_into(grid, other) or _reaches_into(other, grid)):
        names = f"{first.scan.name} and {second.scan.name}"
        raise InputError(f"{names} do not overlap; they must be aligned, or come with the transform that aligns them.")
    return first, second


def moved(source: Input, motion: np.ndarray) -> Input:
    """The same voxels, with headers that place them elsewhere."""
    image, mask = source.scan.image, source.mask
    return Input(
        replace(source.scan, image=Image(image.array, image.grid.moved(motion))),
        mask and Image(mask.array, mask.grid.moved(motion)),
    )


def with_image(source: Input, image: Image) -> Input:
    return replace(source, scan=replace(source.scan, image=image))


def _reaches_into(grid: Grid, other: Grid) -> bool:
    spread = np.argwhere(np.ones((9, 9, 9))) / 8 * (np.array(grid.shape) - 1)
    return bool(other.contains(grid.to_points(spread)).any())


def _linear(truth: TransformSource, grid: Grid) -> np.ndarray:
    found, name = read_point_map(truth), transform_name(truth)
    if not isinstance(found, ItkMap) or (linear := found.linear()) is None:
        raise InputError(f"{name} must be rigid or affine; for a deformed pair, give the warped scan instead.")
    if found.rank == 2 and not is_axial_slice(grid):
        raise InputError(f"{name} is 2D, but the scans are not single axial slices.")
    try:
        return checked_affine(linear)
    except ValueError as error:
        raise InputError(f"{name} cannot be inverted.") from error
