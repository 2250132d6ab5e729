import numpy as np
import pytest
import torch
from scipy import ndimage

from PathRegLib.geometry.grid import Grid
from PathRegLib.similarity.local_contrast import correlation, local_contrast
from Testing.made_geometry import volume

GRID = Grid.axial((1, 80, 120))
TEXTURE = 8 * ndimage.gaussian_filter(np.random.default_rng(0).normal(size=GRID.shape), 1.2)


def test_detail_has_unit_variance_whatever_the_gain_and_offset():
    gain = np.linspace(0.5, 2, 120)
    plain, shaded = (local_contrast(volume(values, GRID), 1).values for values in (TEXTURE, gain * (TEXTURE + 2) + 5))
    assert float(plain.std()) == pytest.approx(1, abs=0.15)
    assert (plain - shaded).abs().mean() < 0.05


def test_faint_noise_is_not_amplified_into_structure():
    assert local_contrast(volume(1 + 0.002 * TEXTURE, GRID), 1).values.std() < 0.1


def test_correlation_is_pearsons_over_the_shared_data():
    first, second = np.random.default_rng(0).normal(size=(2, 100))
    first, second = first - first.mean(), first + second - (first + second).mean()
    gapped = torch.tensor(np.r_[first, 50, np.nan]), torch.tensor(np.r_[second, np.nan, 50])
    assert correlation(*gapped) == pytest.approx(np.corrcoef(first, second)[0, 1])
    assert correlation(gapped[0][-2:], gapped[1][-2:]) == 0
