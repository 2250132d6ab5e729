"""Where two scans have no counterpart: the mask half of NCR-Net's objective."""

import torch

from PathRegLib.geometry.separable import smoothing, squared_slope
from PathRegLib.geometry.volume import Volume, subsample

_VOLUME_PRICE = 3.0**2  # in variances of the distance
_PERIMETER_PRICE = 4.0
_SLIP_VOXELS = 0.4  # misalignment that is no reason for a mask
_SHARPNESS = 4.0
_ROUNDS = 3
_WIDENING = 3.0  # a lesion's blurred rim corresponds to nothing either


class NonCorrespondence:
    """Minimises masked distance + mask volume + mask perimeter over the mask, for a given alignment.

    A voxel pays either its distance or the price of volume. The perimeter term is the disagreement with a Gaussian
    neighbourhood (threshold dynamics), which removes the thin shells that mere misalignment leaves.
    """

    def __init__(self, body: Volume, spacing_mm: float) -> None:
        self.in_body, self.spacing_mm = subsample(body.values, 8000) > 0.5, spacing_mm
        self.grid = body.grid
        self.neighbourhood = smoothing(body.grid, spacing_mm, body.device)

    def mask(self, fixed: torch.Tensor, warped: torch.Tensor) -> torch.Tensor:
        """From 0 (corresponds) to 1, given harmonised scans."""
        distance = (fixed - warped).square_()
        noise = 2.2 * subsample(distance, 8000)[self.in_body].nanmedian().nan_to_num(0) + 0.005**2
        shared_edges = torch.minimum(squared_slope(warped, self.grid), squared_slope(fixed, self.grid))
        variance = shared_edges.mul_((_SLIP_VOXELS * self.spacing_mm) ** 2).add_(noise)
        saving = distance.nan_to_num_(0).div_(variance).div_(_VOLUME_PRICE).clamp_(max=2).sub_(1)
        mask = torch.sigmoid(_SHARPNESS * saving)
        for _ in range(_ROUNDS):
            mask = self.neighbourhood(mask).sub(0.5).mul_(_PERIMETER_PRICE).add_(saving).mul_(_SHARPNESS).sigmoid_()
        return self.neighbourhood(mask).mul(_WIDENING).clamp_(max=1)
