"""Agreement of masks, as a loss."""

import torch

_SLACK_VOXELS = 20.0  # keeps a batch without any lesion from costing as much as a miss


def dice_loss(belief: torch.Tensor, truth: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """One minus the soft Dice overlap of a whole batch."""
    shared, total = (weight * belief * truth).sum(), (weight * (belief + truth)).sum()
    return 1 - (2 * shared + _SLACK_VOXELS) / (total + _SLACK_VOXELS)
