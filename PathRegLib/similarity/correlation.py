"""Normalised cross-correlation of whole patches, as a loss."""

import torch

_LEAST_VARIANCE = 1e-4  # a flat or empty patch has nothing to align


def correlation_loss(fixed: torch.Tensor, warped: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """One minus the weighted correlation of each example in a batch, averaged."""
    fixed, warped, weight = (part.flatten(1) for part in (fixed, warped, weight))
    share = weight / weight.sum(1, keepdim=True).clamp(min=1)
    fixed, warped = (part - (share * part).sum(1, keepdim=True) for part in (fixed, warped))
    first, second = ((share * part**2).sum(1) + _LEAST_VARIANCE for part in (fixed, warped))
    return 1 - ((share * fixed * warped).sum(1) * (first * second).rsqrt()).mean()
