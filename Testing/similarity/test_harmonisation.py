import numpy as np
import pytest
import torch
from scipy import ndimage

from PathRegLib.geometry.grid import Grid
from PathRegLib.similarity.harmonisation import harmonise
from Testing.made_geometry import volume


@pytest.fixture(params=[(24, 36, 30), (1, 140, 120)], ids=["3d", "2d"])
def scans(request):
    """A texture, the same under another coil and contrast, and a ball in it."""
    random, shape = np.random.default_rng(0), request.param
    texture = ndimage.gaussian_filter(random.normal(size=shape), 1.5)
    moving = 0.9 + 0.6 * np.tanh(texture / texture.std())
    z, y, x = (2 * np.indices(shape) + 1) / np.reshape(shape, (3, 1, 1, 1)) - 1
    fixed = 1.1 * moving**1.3 * np.exp(0.12 * x - 0.1 * y**2 + 0.08 * x * z)
    return Grid.axial(shape, (2, 1, 1.5)), fixed, moving, (x - 0.3) ** 2 + y**2 + z**2 < 0.4**2


def predicted(grid, fixed, moving, trust):
    noisy = fixed + np.random.default_rng(1).normal(0, 0.02, grid.shape)
    fit = harmonise(volume(noisy, grid), volume(moving, grid), volume(trust, grid).values)
    return (fit.gain(grid) * fit.recontrast(volume(moving, grid).values)).numpy()


@pytest.mark.parametrize("lesion", [0, 0.7, -0.5, np.nan])
def test_bias_and_curve_are_recovered_even_under_a_lesion_or_a_gap(scans, lesion):
    grid, fixed, moving, ball = scans
    miss = np.abs(predicted(grid, np.where(ball, fixed + lesion, fixed), moving, np.ones(grid.shape)) - fixed)
    assert max(miss.mean(), miss[ball].mean()) < 0.01


def test_what_is_not_trusted_has_no_say_even_as_the_majority(scans):
    grid, fixed, moving, ball = scans
    miss = np.abs(predicted(grid, np.where(ball, fixed, 0.5 * fixed), moving, ball) - fixed)
    assert miss[ball].mean() < 0.01


def test_with_nothing_to_trust_nothing_is_changed(scans):
    grid, fixed, moving, _ = scans
    assert np.allclose(predicted(grid, fixed, moving, np.zeros(grid.shape)), moving)


def test_the_curve_never_goes_flat_and_hides_a_change(scans):
    grid, _, moving, _ = scans
    fit = harmonise(volume(moving.clip(max=0.9), grid), volume(moving, grid), torch.ones(grid.shape))
    assert fit.recontrast(torch.arange(0, 3, 0.1)).diff().min() > 0.02
