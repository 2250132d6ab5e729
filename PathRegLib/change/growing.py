"""A finding from one click: the region of the difference around it. Needs no torch."""

from functools import cache

import numpy as np
from scipy import ndimage

from PathRegLib.change.findings import Kind
from PathRegLib.change.regions import within
from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Box
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.morphology import reach_in_voxels, widened_box

_UNITS_ACROSS = 230  # of the longest axis, so that a unit is about 1 mm for a head
_DENOISING_UNITS = 0.7
_AIM_UNITS = 1.5  # a click may miss a small lesion's centre by this much
_REACH_UNITS = (12, 25, 50)  # most regions fit the first, which is quick
_LEVELS = (0.5, 0.6, 0.7, 0.8)  # of the peak; the higher ones stop a leak
_LEAST_PEAK = 1.2  # in standard deviations of the difference
_LEAST_WIDE_LEVEL = 2.5  # likewise; a lower outline that runs far has leaked into the noise


def grow_region(difference: Image, index: np.ndarray, kinds: tuple[Kind, ...]) -> tuple[Kind, Box, np.ndarray]:
    """The connected voxels beyond half the peak next to a voxel. InputError if nothing there stands out."""
    grid = difference.grid
    unit_mm = max(grid.extent.max() / _UNITS_ACROSS, 0.5 * grid.spacing[grid.spanned_axes].min())
    clicked = tuple(slice(position, position + 1) for position in index.tolist())

    @cache
    def surroundings(reach: int) -> tuple[Box, np.ndarray, np.ndarray]:
        box = widened_box(clicked, reach_in_voxels(grid, reach * unit_mm) + 1, grid.shape)
        smooth = ndimage.gaussian_filter(difference.array[box], _DENOISING_UNITS * unit_mm / grid.spacing, truncate=2.5)
        return box, smooth, np.array([part.start for part in box])

    box, smooth, corner = surroundings(_REACH_UNITS[0])
    sign = 1 if smooth[tuple(index - corner)] > 0 else -1
    aim = widened_box(clicked, (_AIM_UNITS * unit_mm / grid.spacing + 0.3).astype(int), grid.shape)
    near = sign * smooth[within(box, aim)]
    peak = np.add(np.unravel_index(near.argmax(), near.shape), [part.start for part in aim])
    height, noise = near.max(), _noise(difference.array)
    for level in _LEVELS if height > _LEAST_PEAK * noise else ():
        for reach in _REACH_UNITS if level * height >= _LEAST_WIDE_LEVEL * noise else _REACH_UNITS[:1]:
            box, smooth, corner = surroundings(reach)
            labels, _ = ndimage.label(sign * smooth > level * height)
            region = labels == labels[tuple(peak - corner)]
            if not _leaks(region, box, grid.shape):
                return kinds[0] if sign > 0 else kinds[-1], box, region
    raise InputError("No bounded change stands out at that point; click its centre, or draw it in Segment Editor.")


def _noise(difference: np.ndarray) -> float:
    sample = np.abs(difference.flat[:: difference.size // 50_000 + 1])
    return 1.48 * float(np.median(sample[sample > 0])) if sample.any() else 0.0


def _leaks(region: np.ndarray, box: Box, shape: tuple[int, ...]) -> bool:
    """Whether it reaches a side of the box that is not the image's own."""
    return any(
        (part.start > 0 and region.take(0, axis).any()) or (part.stop < count and region.take(-1, axis).any())
        for axis, (part, count) in enumerate(zip(box, shape, strict=True))
    )
