import numpy as np
import pytest
import torch
from scipy.stats import entropy

from PathRegLib.geometry.grid import Grid
from PathRegLib.similarity import measures
from Testing.made_geometry import volume

GRID = Grid.axial((12, 20, 16))


def test_difference_and_correlation_agree_with_numpy_and_skip_gaps():
    first, noise = np.random.default_rng(0).random((2, *GRID.shape))
    second = first + noise
    first[:2], second[-3:] = np.nan, np.nan
    a, b, scans = first[2:-3].ravel(), second[2:-3].ravel(), (volume(first, GRID), volume(second, GRID))
    assert measures.mean_squared_difference(*scans) == pytest.approx(np.mean((a - b) ** 2), rel=1e-4)
    assert measures.cross_correlation(*scans) == pytest.approx(np.corrcoef(a, b)[0, 1], abs=2e-3)


def test_mutual_information_agrees_with_counting_on_values_at_bin_centres():
    random = np.random.default_rng(0)
    first = random.integers(0, 6, GRID.shape)
    second = (first * 5 + random.integers(0, 2, GRID.shape)) % 7
    joint = np.histogram2d(first.ravel(), second.ravel(), (6, 7))[0]
    apart, together = entropy(joint.sum(0)) + entropy(joint.sum(1)), entropy(joint.ravel())
    scans = [volume(labels * 2.5 / 31 * 3, GRID) for labels in (first, second)]
    assert measures.mutual_information(*scans) == pytest.approx(apart - together, abs=1e-3)
    assert measures.normalised_mutual_information(*scans) == pytest.approx(apart / together, abs=1e-3)


@pytest.mark.parametrize("name", ["mean_squared_difference", "cross_correlation", "mutual_information"])
def test_a_measure_can_drive_an_optimiser(name):
    fixed, warped = (volume(array, GRID) for array in np.random.default_rng(0).random((2, *GRID.shape)))
    fixed.values[0] = torch.nan
    warped.values.requires_grad_()
    getattr(measures, name)(fixed, warped).backward()
    assert warped.values.grad.isfinite().all() and warped.values.grad[1:].any() and not warped.values.grad[0].any()
