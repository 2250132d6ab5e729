"""The size, reach and place of a region."""

import numpy as np

from PathRegLib.change.findings import Finding, Kind
from PathRegLib.geometry.grid import Box, Grid

_DIRECTIONS = np.random.default_rng(0).normal(size=(3, 256))  # the longest chord ends at one of their extremes


def measure_finding(grid: Grid, kind: Kind, box: Box, mask: np.ndarray, confidence: float, number: int = 0) -> Finding:
    """A finding from a mask, which must not be empty, of the voxels in `box`."""
    part = grid.cropped(box)
    counts = [mask.sum(axis=others) for others in ((1, 2), (0, 2), (0, 1))]
    centre = part.to_points([np.average(np.arange(len(count)), weights=count) for count in counts])
    size = float(counts[0].sum() * grid.voxel_size)
    diameter = _longest_chord(part, mask) + float(grid.spacing[grid.spanned_axes].min())  # centres lie half a voxel in
    return Finding(number, kind, size, diameter, tuple(centre.tolist()), confidence, box, mask)


def _longest_chord(grid: Grid, mask: np.ndarray) -> float:
    slices, rows = np.nonzero(mask.any(axis=2))
    lines = mask[slices, rows]
    ends = [np.c_[slices, rows, end] for end in (lines.argmax(1), mask.shape[2] - 1 - lines[:, ::-1].argmax(1))]
    points = grid.to_points(np.concatenate(ends)) - grid.centre
    reach = _DIRECTIONS.T.astype(np.float32) @ points.T.astype(np.float32)
    extremes = points[np.unique(np.r_[reach.argmax(1), reach.argmin(1)])]
    squares = (extremes**2).sum(axis=1)
    return float(np.sqrt(max((squares[:, None] + squares - 2 * extremes @ extremes.T).max(), 0)))
