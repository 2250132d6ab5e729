"""Invertible deformations as the flow of a stationary velocity field."""

import torch

from PathRegLib.geometry.warping import displaced

_SQUARINGS = 7


def integrated(velocity: torch.Tensor) -> torch.Tensor:
    """The displacement after unit time, by scaling and squaring. Both are (batch, 3, *shape), in voxels."""
    voxels = velocity / 2**_SQUARINGS
    for _ in range(_SQUARINGS):
        voxels = voxels + displaced(voxels, voxels)
    return voxels
