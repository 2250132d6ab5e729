import numpy as np
import pytest
import torch

from PathRegLib.geometry.grid import Grid
from PathRegLib.similarity.local_correlation import LocalCorrelation
from Testing.made_geometry import CPU, points_of, volume

GRID = Grid.axial((24, 40, 36), (1.25, 0.8, 1))


def waves(shift_mm=(0, 0, 0)):
    along_axes = points_of(GRID) @ GRID.direction + shift_mm
    return volume(1 + 0.2 * np.sin(along_axes * (0.9, 1.2, 1.0)).sum(-1), GRID).values


def best_shift(fixed, warped, trust):
    cost = LocalCorrelation(GRID, 1, CPU)(fixed, warped, trust)
    slopes = torch.stack(list(cost.slopes)).flatten(1)
    weighted = slopes * cost.weight.flatten()
    return torch.linalg.solve(weighted @ slopes.T, weighted @ cost.residual.flatten()).tolist()


def test_one_step_finds_a_small_shift_despite_an_offset():
    found = best_shift(waves((0.3, -0.2, 0.1)) + 0.3, waves(), torch.ones(GRID.shape))
    assert found == pytest.approx((0.3, -0.2, 0.1), abs=0.04)


@pytest.mark.parametrize("excuse", ["distrust", "gap"])
def test_distrusted_and_missing_voxels_do_not_pull(excuse):
    fixed, warped, trust = waves((0.3, -0.2, 0.1)), waves(), torch.ones(GRID.shape)
    fixed[:, 15:] = waves((-0.3, 0.2, -0.1))[:, 15:]
    if excuse == "gap":
        fixed[:, 15:] = torch.nan
    else:
        trust[:, 15:] = 0
    found = best_shift(fixed, warped, trust)
    assert found == pytest.approx((0.3, -0.2, 0.1), abs=0.06)
