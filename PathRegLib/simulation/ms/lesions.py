"""Lesions that appear, grow, shrink, vanish or stay."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.separable import smoothing
from PathRegLib.simulation.fields import log_uniform
from PathRegLib.simulation.ms.shapes import Shape, drawn, random_shape, random_turn

_FATES = {"new": 0.3, "growing": 0.13, "stable": 0.37, "shrinking": 0.09, "resolved": 0.11}
_FADING_SHARE = 0.25  # of the lesions that grow or shrink, those that only change in brightness
_MEAN_COUNT = 3.6
_LARGE_MM = 10
_CANDIDATES = 300


@dataclass(frozen=True, eq=False)
class History:
    """The brightness that one lesion adds at each visit, in thin layers."""

    own: torch.Tensor
    other: torch.Tensor
    has_grown: bool


def random_lesions(
    tissue: torch.Tensor, plausible: torch.Tensor, grid: Grid, shapes: Sequence[Shape], random: np.random.Generator
) -> Iterator[History]:
    """Lesions gather in proportion to `plausible`. They brighten `tissue`, but neither fluid nor what is brighter."""
    places = random.integers(grid.voxel_count, size=_CANDIDATES)
    chances = plausible.flatten().numpy()[places].astype(float).clip(min=0) + 1e-9
    solid = ((tissue - 0.55) / 0.3).clamp_(0, 1)
    for _ in range(random.poisson(_MEAN_COUNT * min(1, 4 * chances.mean()))):
        centre = np.unravel_index(random.choice(places, p=chances / chances.sum()), grid.shape) + random.random(3) - 0.5
        fate = random.choice(list(_FATES), p=list(_FATES.values()))
        shape, turn = random_shape(shapes, random), random_turn(random)
        diameter = log_uniform(2.8, 9, random) if random.random() < 0.85 else log_uniform(8, 26, random)
        contrast = random.uniform(0.15, 0.65) + 0.025 * diameter * random.random() ** 2
        room = (1 + contrast - tissue).clamp_(0.2 * contrast, contrast).mul_(solid)
        if diameter > _LARGE_MM:
            room *= (plausible * 4).clamp_(0.25, 1)  # a large lesion spares the cortex
        large = drawn(shape, grid, centre, diameter, turn).mul_(room)
        if fate in ("new", "resolved"):
            small = torch.zeros_like(large)
        elif fate == "stable":
            small = large * random.uniform(0.86, 1.16)
        elif random.random() < _FADING_SHARE:
            small = large * random.uniform(0.2, 0.5)
        else:
            ratio = random.uniform(0.35, 0.75)
            shift = random.uniform(-0.4, 0.4, 3) * (1 - ratio) * diameter / grid.spacing
            small = drawn(shape, grid, centre + shift, diameter * ratio, turn).mul_(room) * random.uniform(0.5, 1.1)
        has_grown = fate in ("new", "growing")
        yield History(large, small, has_grown) if has_grown else History(small, large, False)


def lifted_lesion(
    tissue: torch.Tensor, numbers: torch.Tensor, grid: Grid, random: np.random.Generator
) -> History | None:
    """One of the scan's own lesions, which the other visit lacks wholly or at its rim. Take `own` from the tissue."""
    present = np.unique(numbers.numpy()[numbers.numpy() > 0])
    if not len(present):
        return None
    soften = smoothing(grid, 1.0, tissue.device)
    near = soften((numbers == random.choice(present)).float())
    excess = (tissue - random.uniform(1.0, 1.08)).relu_().mul_((4 * near).clamp_(max=1))
    core = ((soften(near) / near.max() - random.uniform(0.4, 0.7)) * 5).clamp_(0, 1) * (random.random() < 0.4)
    return History(excess, excess * core, True)
