"""One number for two volumes on one grid and on `Anatomy`'s scale. Voxels that either lacks (NaN) do not count."""

import torch

from PathRegLib.geometry.volume import Volume, presence
from PathRegLib.similarity import mutual_information as information
from PathRegLib.similarity.correlation import correlation_loss
from PathRegLib.similarity.local_contrast import correlation, local_contrast
from PathRegLib.similarity.local_correlation import LocalCorrelation


def mean_squared_difference(fixed: Volume, warped: Volume) -> torch.Tensor:
    first, second = _paired(fixed, warped)
    return (first - second).square().mean()


def cross_correlation(fixed: Volume, warped: Volume) -> torch.Tensor:
    first, second = (samples[None] for samples in _paired(fixed, warped))
    return 1 - correlation_loss(first, second, torch.ones_like(first))


def mutual_information(fixed: Volume, warped: Volume) -> torch.Tensor:
    return information.mutual_information(*_paired(fixed, warped))


def normalised_mutual_information(fixed: Volume, warped: Volume) -> torch.Tensor:
    return information.normalised_mutual_information(*_paired(fixed, warped))


def local_correlation(fixed: Volume, warped: Volume) -> torch.Tensor:
    """The cost that the deformable stage lowers: its weights are precisions, so this is a log of local variance."""
    metric = LocalCorrelation(fixed.grid, _finest_mm(fixed), fixed.device)
    shared = presence(fixed.values + warped.values)
    return -metric(fixed.values, warped.values.clone(), shared).weight[shared > 0].log().mean()


def detail_correlation(fixed: Volume, warped: Volume) -> torch.Tensor:
    """What the pose search ranks by."""
    gaps = 0 * (fixed.values + warped.values)
    details = (local_contrast(scan.with_values(scan.values + gaps), _finest_mm(fixed)) for scan in (fixed, warped))
    return torch.as_tensor(correlation(*(detail.values.flatten() for detail in details)))


def _paired(fixed: Volume, warped: Volume) -> tuple[torch.Tensor, torch.Tensor]:
    places = (fixed.values + warped.values).isnan().logical_not_().flatten().nonzero()[:, 0]
    return fixed.values.flatten()[places], warped.values.flatten()[places]


def _finest_mm(volume: Volume) -> float:
    return float(volume.grid.spacing[volume.grid.spanned_axes].min())
