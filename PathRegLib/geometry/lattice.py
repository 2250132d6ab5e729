"""Evenly spaced points inside a mask (Waldkirch 2020, section 4.2.1)."""

import numpy as np

from PathRegLib.geometry.image import Image, bounding_box

_MOST_CANDIDATES = 5_000_000


def lattice_inside(mask: Image, step_mm: float) -> np.ndarray:
    """LPS points (n, 3), `step_mm` apart along the mask's axes, with one at the centre of its bounding box.

    Raises OverflowError if the step is too fine to try.
    """
    mask = mask.cropped(bounding_box(mask.array))
    grid = mask.grid
    halves, steps = (np.array(grid.shape) - 1) / 2, step_mm / grid.spacing
    reaches = np.floor((halves + 0.499) / steps) * (halves > 0)
    if np.prod(2 * reaches + 1) > _MOST_CANDIDATES:
        raise OverflowError("too many points")
    lines = [
        half + step * np.arange(-reach, reach + 1) for half, step, reach in zip(halves, steps, reaches, strict=True)
    ]
    hits = np.nonzero(mask.array[np.ix_(*(np.floor(line + 0.5).astype(int) for line in lines))])
    return grid.to_points(np.transpose([line[hit] for line, hit in zip(lines, hits, strict=True)]))
