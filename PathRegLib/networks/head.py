"""The network that finds a head's tissues in any contrast."""

from enum import IntEnum

import torch

from PathRegLib.geometry.volume import subsample
from PathRegLib.networks.unet import SOLID, Stage, UNet

SPACING_MM = 2.0


class Tissue(IntEnum):
    OUTSIDE = 0
    FLUID = 1  # in the skull, but not in the lateral ventricles
    VENTRICLES = 2
    CORTEX = 3
    WHITE_MATTER = 4
    DEEP_GREY = 5
    INFRATENTORIAL = 6


def head_network() -> UNet:
    """Takes one standardised map on an axial 2 mm grid, and gives a logit for each tissue."""
    stages = [Stage(width, (2, 2, 2), (SOLID,) * depth) for width, depth in ((24, 1), (40, 2), (56, 1), (64, 1))]
    return UNet(1, len(Tissue), stages)


def standardised(scan: torch.Tensor) -> torch.Tensor:
    """From `Anatomy`'s scale to the network's, on which air and missing data are 0."""
    samples = subsample(scan)
    level = samples[samples > 0.4].median().nan_to_num(1)
    return (scan / level).nan_to_num_(0).clamp_(0, 2.5).mul_(2)
