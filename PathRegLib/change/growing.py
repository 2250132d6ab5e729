"""A finding from one click: the region of the difference around it. Needs no torch."""

import numpy as np
from scipy import ndimage

from PathRegLib.change.findings import BRIGHTER, DARKER, Kind
from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Box
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.morphology import reach_in_voxels, widened_box

_UNITS_ACROSS = 230  # of the longest axis, so that a unit is about 1 mm for a head
_DENOISING_UNITS = 0.7
_AIM_UNITS = 1.5  # a click may miss a small lesion's centre by this much
_REACH_UNITS = (12, 25, 50)  # most regions fit the first, which is quick
_LEVELS = (0.5, 0.65, 0.8)  # of the peak; the higher ones stop a leak
_LEAST_PEAK = 1.5  # in standard deviations of the difference


def grow_region(difference: Image, index: np.ndarray) -> tuple[Kind, Box, np.ndarray]:
    """The connected voxels beyond half the peak next to a voxel. InputError if nothing there stands out."""
    grid = difference.grid
    unit_mm = max(grid.extent.max() / _UNITS_ACROSS, 0.5 * grid.spacing[grid.spanned_axes].min())
    clicked = tuple(slice(position, position + 1) for position in index.tolist())
    aim = (_AIM_UNITS * unit_mm / grid.spacing + 0.3).astype(int)
    noise = _noise(difference.array)
    for reach in _REACH_UNITS:
        box = widened_box(clicked, reach_in_voxels(grid, reach * unit_mm) + 1, grid.shape)
        smooth = ndimage.gaussian_filter(difference.array[box], _DENOISING_UNITS * unit_mm / grid.spacing, truncate=2.5)
        here = index - [part.start for part in box]
        sign = 1 if smooth[tuple(here)] > 0 else -1
        smooth *= sign
        near = widened_box(tuple(slice(position, position + 1) for position in here.tolist()), aim, smooth.shape)
        peak = tuple(np.add(np.unravel_index(smooth[near].argmax(), smooth[near].shape), [part.start for part in near]))
        if smooth[peak] <= _LEAST_PEAK * noise:
            break
        for level in _LEVELS if reach == _REACH_UNITS[-1] else _LEVELS[:1]:
            labels, _ = ndimage.label(smooth > level * smooth[peak])
            region = labels == labels[peak]
            if not _leaks(region, box, grid.shape):
                return BRIGHTER if sign > 0 else DARKER, box, region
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
