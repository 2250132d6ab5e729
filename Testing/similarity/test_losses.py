import pytest
import torch

from PathRegLib.similarity.correlation import correlation_loss
from PathRegLib.similarity.diffusion import diffusion_loss


def test_correlation_ignores_gain_offset_and_what_has_no_weight():
    fixed = torch.randn(2, 1, 4, 8, 8, generator=torch.Generator().manual_seed(0))
    warped, weight = 3 * fixed + 1, torch.ones_like(fixed)
    warped[..., 0], weight[..., 0] = 50, 0
    assert correlation_loss(fixed, warped, weight) == pytest.approx(0, abs=1e-3)
    assert correlation_loss(fixed, -warped, weight) == pytest.approx(2, abs=1e-3)
    assert correlation_loss(fixed, warped, 0 * weight).isfinite()


def test_roughness_is_in_millimetres():
    voxels = torch.zeros(1, 3, 1, 4, 6)
    voxels[:, 0] = 0.1 * torch.arange(6)
    assert diffusion_loss(voxels, torch.tensor([[5.0, 1, 2]])) == pytest.approx(0.25**2)
