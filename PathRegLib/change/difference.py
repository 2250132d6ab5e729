"""The difference of two aligned scans, once all that is not change has been taken out."""

from dataclasses import dataclass

import numpy as np
import torch

from PathRegLib.change.core import core_of
from PathRegLib.change.sharpness import as_seen_on, blurred, excess_blur
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.separable import smoothing
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume, presence, subsample
from PathRegLib.geometry.warping import warp
from PathRegLib.similarity.anatomy import Anatomy
from PathRegLib.similarity.harmonisation import flatness, harmonise

_MOST_VOXELS = 8_000_000
_DENOISING_UNITS = 0.7
_SHADING_UNITS = 9.0
_LEAST_NOISE = 0.012  # of typical tissue
_BRIGHT_SHARE = 0.1  # of the excess over typical tissue: fat and flow vary from visit to visit
_SLIP_UNITS, _SLIP_VOXELS = 0.3, 0.18
_UNSEEN_STEP = 0.7  # past the end of the data there may be any edge


@dataclass(frozen=True, eq=False)
class Difference:
    """On the follow-up's `Anatomy` scale. NaN marks what was not compared.

    `expected` is how far `smooth` strays without any change; `core` is 1 in the main organ and 0 around it.
    """

    sharp: Volume
    smooth: Volume
    expected: Volume
    followup: Volume  # as smooth as `smooth`
    core: Volume


def subtract(followup: Anatomy, baseline: Anatomy, transform: Transform, unit_mm: float) -> Difference:
    grid = _working_grid(followup.volume.grid)
    coarse = grid.coarsened(2.5 * unit_mm)
    source = baseline.without_zero_fill().coarsened(grid.spacing.min())
    later = followup.without_zero_fill().resized(grid)
    earlier, earlier_blur = as_seen_on(source, transform, grid)
    body = followup.body.resized(coarse).values * warp(baseline.body, transform, coarse).values.nan_to_num_(0)

    pair = later.resized(coarse), earlier.resized(coarse)
    core = core_of(*pair, unit_mm)
    trust = flatness(pair[1], 2.5 * unit_mm, reach_mm=2 * unit_mm).mul_(core.values + 0.1 * body**4 + 1e-4)
    earlier = harmonise(*pair, trust).applied(earlier)
    later = later.with_values(later.values.add(earlier.values, alpha=0))  # blur both over the same voxels
    inside = Volume(body, coarse).resized(grid).values
    later, earlier = blurred(later, earlier, excess_blur(later, earlier, earlier_blur, inside, unit_mm))

    change = torch.threshold_(inside, 0.25, torch.nan).mul_(0).add_(later.values).sub_(earlier.values)
    shading = leftover_gain(Volume(change, grid).resized(coarse), earlier.resized(coarse), core, unit_mm)
    sharp = Volume(change.addcmul_(shading.resized(grid).values, earlier.values, value=-1), grid)
    smooth, later, earlier = (part.smoothed(_DENOISING_UNITS * unit_mm) for part in (sharp, later, earlier))
    core = core.resized(grid)

    # A new lesion's rim is an edge in one scan only, so in the main organ it earns no allowance.
    allowances = _edge_allowance(later, unit_mm), _edge_allowance(earlier, unit_mm)
    variance = torch.maximum(*allowances).lerp_(torch.minimum(*allowances), core.values * 0.5 + 0.5)
    bright = torch.minimum(later.values, earlier.values).sub_(1).relu_()
    variance.addcmul_(bright, bright, value=_BRIGHT_SHARE**2).add_(_noise(smooth, core) ** 2)
    return Difference(sharp, smooth, Volume(variance.sqrt_(), grid), later, core)


def _noise(difference: Volume, core: Volume) -> float:
    typical = subsample(difference.values)[subsample(core.values) > 0.5].abs().nanmedian().nan_to_num(0)
    return float(np.hypot(1.48 * float(typical), _LEAST_NOISE))


def leftover_gain(difference: Volume, earlier: Volume, core: Volume, unit_mm: float) -> Volume:
    """The gain that is left where coil bias bends faster than the global fit. Whatever stands out has no say."""
    grid, limit = difference.grid, 3 * _noise(difference, core)
    window = smoothing(grid, _SHADING_UNITS * unit_mm, difference.device)
    known = presence(difference.values)
    change, level = difference.values.nan_to_num(0), earlier.values.nan_to_num(0)
    gain = torch.zeros_like(change)
    for _ in range(4):
        weight = (1 - ((change - gain * level) / limit) ** 2).relu_().square_().mul_(known).mul_(level)
        gain = window(weight * change) / (window(weight * level) + 0.05)
    return Volume(gain, grid)


def _working_grid(grid: Grid) -> Grid:
    working, spacing = grid, grid.spacing.min()
    while working.voxel_count > _MOST_VOXELS:
        spacing *= 1.1
        working = grid.coarsened(spacing)
    return working


def _edge_allowance(scan: Volume, unit_mm: float) -> torch.Tensor:
    """The variance that a small slip, or slices cut at other places, would cause at each edge."""
    values, grid = scan.values, scan.grid
    total, steps = torch.zeros_like(values), torch.empty_like(values)
    for axis in grid.spanned_axes:
        slip = _SLIP_UNITS * unit_mm / grid.spacing[axis] + _SLIP_VOXELS
        count = grid.shape[axis] - 1
        step = torch.sub(values.narrow(axis, 1, count), values.narrow(axis, 0, count), out=steps.narrow(axis, 0, count))
        step.nan_to_num_(_UNSEEN_STEP)
        for start, end in ((0, -1), (1, 0)):
            total.narrow(axis, start, count).addcmul_(step, step, value=slip**2 / 2)
            total.select(axis, end).add_((_UNSEEN_STEP * slip) ** 2 / 2)
    return total
