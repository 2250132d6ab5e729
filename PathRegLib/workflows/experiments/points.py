"""Where the error of a trial is measured."""

from collections.abc import Sequence

import numpy as np
import torch

from PathRegLib.errors import InputError
from PathRegLib.geometry.lattice import lattice_inside
from PathRegLib.geometry.volume import Volume
from PathRegLib.io.scan import Scan, ScanSource, read_mask
from PathRegLib.similarity.anatomy import Anatomy

_POINTS, _MOST_STEPS = 500, 150


def measured_points(scan: Scan, region: ScanSource | None, spacing: Sequence[float] | None) -> np.ndarray:
    """An even grid of some hundred points in a region of the scan, or else in its body."""
    if region is None:
        body = Anatomy.of(Volume.from_image(scan.image, torch.device("cpu"))).body.to_image()
        mask = body.with_array(body.array > 0.5)
    else:
        mask = read_mask(region, "region", spacing)
    step_mm = (mask.array.sum() * mask.grid.voxel_size / _POINTS) ** (1 / len(mask.grid.spanned_axes))
    points = lattice_inside(mask, max(step_mm, mask.grid.extent.max() / _MOST_STEPS))
    points = points[scan.image.grid.contains(points)]
    if not len(points):
        raise InputError(f"The region in which to measure lies outside {scan.name}, or is too thin.")
    return points
