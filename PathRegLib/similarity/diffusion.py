"""The roughness of a dense field, as a loss."""

import torch


def diffusion_loss(voxels: torch.Tensor, spacing: torch.Tensor) -> torch.Tensor:
    """The mean squared gradient, in mm per mm, of fields (batch, 3, *shape) with voxel sizes (batch, 3)."""
    sizes = spacing[..., None, None, None]
    field = voxels * sizes
    slopes = [field.diff(dim=2 + axis) / sizes[:, axis, None] for axis in range(3) if field.shape[2 + axis] > 1]
    return sum((slope.square().sum(1).mean() for slope in slopes), field.new_zeros(()))
