import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from PathRegLib.change.findings import BRIGHTER
from PathRegLib.change.measuring import measure_finding
from PathRegLib.geometry.image import bounding_box
from Testing.made_geometry import GRIDS, points_of, seeds


def measure(grid, mask):
    box = bounding_box(mask)
    return measure_finding(grid, BRIGHTER, box, mask[box], 1.0)


@pytest.mark.parametrize(("name", "size"), [("flipped", 4 / 3 * np.pi * 8**3), ("2d", np.pi * 8**2)])
def test_a_ball_has_its_size_diameter_and_centre(name, size):
    grid = GRIDS[name].resized([1 if count == 1 else 3 * count for count in GRIDS[name].shape])
    centre = grid.centre + 2 * grid.direction[:, 2]
    finding = measure(grid, np.linalg.norm(points_of(grid) - centre, axis=-1) < 8)
    assert finding.size == pytest.approx(size, rel=0.02)
    assert finding.diameter_mm == pytest.approx(16, abs=0.4)
    assert finding.centre_lps == pytest.approx(centre, abs=0.1)


def test_one_voxel_is_as_wide_as_the_finest_spacing(grid):
    finding = measure(grid, np.arange(grid.voxel_count).reshape(grid.shape) == 0)
    assert (finding.size, finding.diameter_mm) == pytest.approx((2.5 * 0.9 * 1.3, 0.9))


@given(st.sampled_from(list(GRIDS)), seeds)
def test_a_scattered_region_measures_as_by_brute_force(name, seed):
    grid = GRIDS[name]
    mask = np.zeros(grid.shape, bool)
    mask.flat[np.random.default_rng(seed).integers(0, grid.voxel_count, 40)] = True
    finding, points = measure(grid, mask), points_of(grid)[mask]
    assert finding.centre_lps == pytest.approx(points.mean(axis=0))
    assert finding.diameter_mm == pytest.approx(pdist(points).max() + grid.spacing.min(), rel=0.005)
