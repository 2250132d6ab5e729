import numpy as np
import pytest
import torch
from scipy import ndimage

from PathRegLib.change.sharpness import blurred, excess_blur
from PathRegLib.geometry.grid import Grid
from Testing.made_geometry import volume


def equally_sharp(later, earlier, *rest):
    return blurred(later, earlier, excess_blur(later, earlier, *rest))


@pytest.mark.parametrize("sigmas", [((0, 0, 0), (1.2, 0, 0)), ((0, 0, 1.2), (0, 1, 0))], ids=str)
def test_blur_that_no_header_states_is_matched_and_no_more_is_added(sigmas):
    grid = Grid.axial((36, 36, 36), (1.2, 1, 0.9))
    texture = 5 * ndimage.gaussian_filter(np.random.default_rng(0).normal(size=grid.shape), 1)
    scans = [volume(ndimage.gaussian_filter(texture, sigma), grid) for sigma in sigmas]
    wanted, inner = ndimage.gaussian_filter(texture, np.hypot(*sigmas)), np.s_[4:-4, 4:-4, 4:-4]
    for scan in equally_sharp(*scans, grid.spacing**2 / 12, torch.ones(grid.shape), 1):
        assert (scan.values.numpy() - wanted)[inner].std() < 0.2 * (texture - wanted).std()
