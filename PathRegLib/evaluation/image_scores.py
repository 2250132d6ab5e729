"""How alike the intensities of two images on one grid are."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from PathRegLib.geometry.image import Image

# The constants of Wang et al. 2004, with which published figures are made.
_SIGMA_VOXELS, _REACH_SIGMAS = 1.5, 3.5
_K1, _K2 = 0.01, 0.03


@dataclass(frozen=True)
class ImageScores:
    """All are NaN if the images share no data. Equal images have an infinite PSNR."""

    mae: float
    psnr_db: float
    ssim: float


def score_images(
    image: Image, reference: Image, data_range: float | None = None, window_mm: float | None = None
) -> ImageScores:
    """Over the voxels where neither is NaN.

    `data_range` is by default the reference's range there. SSIM's Gaussian window has a sigma of 1.5 voxels along
    every axis, or of `window_mm`, which is round in the patient whatever the spacing.
    """
    if not image.grid.matches(reference.grid):
        raise ValueError("the images lie on different grids")
    shared = np.isfinite(image.array) & np.isfinite(reference.array)
    if not shared.any():
        return ImageScores(math.nan, math.nan, math.nan)
    true = reference.array[shared].astype(np.float64)
    errors = image.array[shared] - true
    span = data_range or float(np.ptp(true)) or 1.0
    squared = float(errors @ errors) / errors.size
    psnr = 10 * math.log10(span**2 / squared) if squared else math.inf
    sigmas = np.full(3, _SIGMA_VOXELS) if window_mm is None else window_mm / reference.grid.spacing
    ssim = _ssim(image.array, reference.array, shared, float(true.mean()), span, sigmas)
    return ImageScores(float(np.abs(errors).mean()), psnr, ssim)


def _ssim(
    first: np.ndarray, second: np.ndarray, shared: np.ndarray, centre: float, span: float, sigmas: np.ndarray
) -> float:
    # Windows that reach past the image do not count, along the axes that are long enough for any not to.
    reach = (_REACH_SIGMAS * sigmas + 0.5).astype(int)
    inner = np.zeros_like(shared)
    inner[tuple(slice(r, n - r) if n > 2 * r else slice(None) for r, n in zip(reach, shared.shape, strict=True))] = True
    counted = shared & inner if (shared & inner).any() else shared

    def summed(values: np.ndarray) -> np.ndarray:
        return ndimage.gaussian_filter(values, sigmas, output=np.float32, truncate=_REACH_SIGMAS)[counted]

    # Centred and scaled, the moments keep their digits in float32.
    x, y = (np.where(shared, (values - centre) / span, 0).astype(np.float32) for values in (first, second))
    weight = summed(shared.astype(np.float32))
    mean_x, mean_y = summed(x) / weight, summed(y) / weight
    variances = summed(x * x + y * y) / weight - mean_x**2 - mean_y**2
    structure = (2 * (summed(x * y) / weight - mean_x * mean_y) + _K2**2) / (variances + _K2**2)
    mean_x, mean_y = mean_x + centre / span, mean_y + centre / span
    luminance = (2 * mean_x * mean_y + _K1**2) / (mean_x**2 + mean_y**2 + _K1**2)
    return float((luminance * structure).mean(dtype=np.float64))
