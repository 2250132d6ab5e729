"""How well two scans agree once they are aligned, judged without landmarks."""

from dataclasses import dataclass

import torch

from PathRegLib.geometry.separable import smoothing
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import presence
from PathRegLib.geometry.warping import warp
from PathRegLib.registration.pair import Pair
from PathRegLib.similarity.local_contrast import correlation, local_contrast

_DETAIL_UNITS = 2.5
_WINDOW_UNITS = 8.0
_INTERIOR_UNITS = 9.0
_MATCHED = 0.5  # local correlation
_STRUCTURED = 0.05  # energy of detail, below which a place says nothing


@dataclass(frozen=True)
class Agreement:
    """The measures of `Quality` that come from the images, and the overlap as a share of the moving anatomy."""

    correlation: float
    matched_fraction: float
    overlap_fraction: float
    moving_overlap_fraction: float


def measure_agreement(pair: Pair, transform: Transform) -> Agreement:
    spacing = _DETAIL_UNITS * pair.unit_mm
    fixed, moving = pair.fixed.volume.coarsened(spacing), pair.moving.volume.coarsened(spacing / 2)
    grid = fixed.grid
    warped = warp(moving, pair.to_working(transform), grid).values
    body = pair.fixed.body.resized(grid).values * presence(fixed.values)
    shared = body * presence(warped)
    # Any two heads have much the same outline, so it is the interior that tells.
    depth = pair.fixed.body.smoothed(_INTERIOR_UNITS * pair.unit_mm).resized(grid).values
    weight = shared * (0.02 + torch.sigmoid((depth - 0.9) / 0.02))

    first, second = (
        local_contrast(fixed.with_values(scan), spacing).values.nan_to_num(0) * weight.sqrt()
        for scan in (fixed.values + 0 * warped, warped + 0 * fixed.values)
    )
    window = smoothing(grid, _WINDOW_UNITS * pair.unit_mm, fixed.device, grid.coarsened(_WINDOW_UNITS * pair.unit_mm))
    mass, together, first_energy, second_energy = window(torch.stack([weight, first * second, first**2, second**2]))
    telling = mass * (torch.maximum(first_energy, second_energy) > _STRUCTURED * mass)
    matched = together > _MATCHED * (first_energy * second_energy).sqrt()

    moving_body = (pair.moving.body.resized(moving.grid).values * presence(moving.values)).sum()
    return Agreement(
        float(correlation(first.flatten(), second.flatten())),
        _share((telling * matched).sum(), telling.sum()),
        _share(shared.sum(), body.sum()),
        _share(shared.sum() * grid.voxel_size, moving_body * moving.grid.voxel_size),
    )


def _share(part: torch.Tensor, whole: torch.Tensor) -> float:
    return min(float(part / whole), 1.0) if whole > 0 else 0.0
