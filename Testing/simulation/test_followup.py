from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.simulation.followup import Lesion, Visit, simulate_followup
from Testing.made_geometry import points_of

STILL = Visit(degrees=0, shift_mm=0, warp_rms_mm=0, bias=0, gamma=1, scale=1, noise=0, interpolation_order=1)


def test_the_true_points_say_where_each_voxel_came_from(grid):
    def ramp(points):
        return 100 + (points - grid.centre) @ (1, -2, 1.5)

    visit = replace(STILL, degrees=8, shift_mm=2, warp_rms_mm=1, scale=2)
    pair = simulate_followup(Image(ramp(points_of(grid)), grid), [], visit, 0)
    indices = grid.to_indices(pair.true_points)
    inside = np.all((indices >= 0) & (indices <= np.array(grid.shape) - 1), axis=-1)
    assert np.linalg.norm(pair.true_points - points_of(grid), axis=-1).mean() > 1
    assert_allclose(pair.followup.array[inside], 2 * ramp(pair.true_points[inside]), rtol=1e-5)
    assert pair.followup.array[~grid.contains(pair.true_points)].max() == 0


def test_lesions_have_their_place_size_and_contrast():
    grid = Grid.axial((30, 40, 70), (1.5, 1, 1))
    scan = Image(np.where(np.indices(grid.shape)[0] > 0, 100.0, 0), grid)
    lesions = [Lesion((18, 20, 22), 20, 0.5, push_mm=2), Lesion((52, 20, 22), 14, -0.6)]
    pair, points = simulate_followup(scan, lesions, STILL, 0), points_of(grid)
    for number, lesion in enumerate(lesions, 1):
        mask = pair.lesions == number
        assert np.cbrt(6 / np.pi * mask.sum() * 1.5) == pytest.approx(lesion.diameter_mm, rel=0.1)
        assert points[mask].mean(axis=0) == pytest.approx(lesion.centre, abs=1.5)
        assert np.median(pair.followup.array[mask]) == pytest.approx(100 * (1 + lesion.contrast), rel=0.06)
        assert_allclose(pair.baseline.array[mask], 100)
    assert np.linalg.norm(pair.true_points - points, axis=-1).max() == pytest.approx(2, abs=0.01)


def test_each_scan_gets_its_own_noise_which_a_seed_repeats(grid):
    scan = Image(np.where(np.indices(grid.shape)[0] > 0, 100.0, 0), grid)
    first, again, other = (simulate_followup(scan, [], replace(STILL, noise=0.05), seed) for seed in (1, 1, 2))
    assert (first.followup.array - first.baseline.array)[1:].std() == pytest.approx(5 * np.sqrt(2), rel=0.05)
    assert np.array_equal(first.followup.array, again.followup.array)
    assert not np.allclose(first.followup.array, other.followup.array)
