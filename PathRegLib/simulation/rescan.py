"""A second scan of a patient who has not moved, with voxels of its own."""

import numpy as np
import torch

from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume
from PathRegLib.geometry.warping import warp
from PathRegLib.similarity.anatomy import Anatomy
from PathRegLib.simulation.deformation import random_pose, smooth_noise

_TILT_DEGREES = 6.0
_BIAS, _NOISE = 0.08, 0.03  # the noise is relative to typical tissue


def rescanned(scan: Image, fill: float, random: np.random.Generator) -> Image:
    """On a tilted lattice, with another coil bias and more noise. Its header keeps it aligned with `scan`."""
    volume = Volume.from_image(scan, torch.device("cpu"))
    grid = scan.grid.moved(random_pose(scan.grid, _TILT_DEGREES, scan.grid.spacing.min() / 2, random))
    signal = warp(volume, Transform(), grid).values.nan_to_num_(fill).numpy() - np.float32(fill)
    signal *= np.exp(_BIAS * smooth_noise(grid, 0.4 * grid.extent.max(), random))
    signal += random.standard_normal(grid.shape, np.float32) * np.float32(_NOISE * Anatomy.of(volume).brightness)
    return Image(signal + np.float32(fill), grid)
