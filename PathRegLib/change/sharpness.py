"""Makes two aligned scans equally sharp, so that slice thickness and interpolation do not read as change."""

import numpy as np
import torch

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume, spread_places
from PathRegLib.geometry.warping import warp

_SAMPLES = 60_000
_ROUNDS = 2
_MOST_PARTS = 5


def as_seen_on(source: Volume, transform: Transform, grid: Grid) -> tuple[Volume, np.ndarray]:
    """The scan as this grid's voxels would have seen it, and the variance of its blur along each axis in mm².

    A thick slice averages what lies in it, which no blur after sampling thin slices could imitate.
    """
    seen = source.grid.moved(np.linalg.inv(transform.linear))
    widths = np.linalg.norm(np.linalg.solve(grid.direction, seen.affine[:3, seen.spanned_axes]), axis=1)
    parts = [
        round(min(grid.spacing[axis] / widths[axis], _MOST_PARTS)) if axis in grid.spanned_axes else 1
        for axis in range(3)
    ]
    parts = [max(count, 1) for count in parts]
    warped = warp(source, transform, grid.resized(np.multiply(grid.shape, parts).tolist()), rim=0.25).values
    if max(parts) > 1:
        warped = warped.view(*np.ravel([grid.shape, parts], "F").tolist()).mean((1, 3, 5))
    return Volume(warped, grid), np.maximum(widths, grid.spacing * (np.array(parts) > 1)) ** 2 / 12


def excess_blur(
    later: Volume, earlier: Volume, earlier_blur: np.ndarray, inside: torch.Tensor, unit_mm: float
) -> np.ndarray:
    """How much wider the earlier scan's blur is along each axis. Both that and `earlier_blur` are variances in mm²."""
    excess = earlier_blur - later.grid.spacing**2 / 12
    # Headers give only a start: scans are often resampled, filtered or blurred by motion.
    for _ in range(_ROUNDS):
        excess = excess + _further_blur(*blurred(later, earlier, excess, unit_mm**2), inside)
    return excess


def blurred(later: Volume, earlier: Volume, excess: np.ndarray, shared: float = 0) -> tuple[Volume, Volume]:
    """Blur whichever scan is sharper along each axis, and both by a `shared` variance."""
    return later.smoothed(np.sqrt(shared + excess.clip(min=0))), earlier.smoothed(np.sqrt(shared - excess.clip(max=0)))


def _further_blur(later: Volume, earlier: Volume, inside: torch.Tensor) -> np.ndarray:
    """A little more blur of variance v adds v / 2 times the second derivative: a robust fit finds v."""
    grid = later.grid
    places = spread_places(grid.voxel_count, _SAMPLES).to(later.device)
    places = places[inside.flatten()[places] > 0.9]
    first, second = later.values.flatten(), earlier.values.flatten()
    miss = (second[places] - first[places]).cpu().numpy()
    curvatures = np.zeros((len(places), 3))
    for axis in grid.spanned_axes:
        stride = int(np.prod(grid.shape[axis + 1 :]))
        before, here, after = (
            (first[neighbours] + second[neighbours]).cpu().numpy() / 2
            for neighbours in ((places + step).clamp(0, len(first) - 1) for step in (-stride, 0, stride))
        )
        index = (places.cpu().numpy() // stride) % grid.shape[axis]
        interior = (index > 0) & (index < grid.shape[axis] - 1)
        curvatures[:, axis] = interior * (before - 2 * here + after) / 2
    known = np.isfinite(miss + curvatures.sum(axis=1))
    if known.sum() < 100:
        return np.zeros(3)
    miss, curvatures = miss[known], curvatures[known]
    weighted = curvatures.T / (1 + (miss / (6 * np.median(np.abs(miss)) + 1e-3)) ** 2)
    normal = weighted @ curvatures
    return np.linalg.solve(normal + np.eye(3) * (1e-4 * normal.trace() + 1e-9), weighted @ miss) * grid.spacing**2
