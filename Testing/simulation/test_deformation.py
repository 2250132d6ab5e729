import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from PathRegLib.geometry.grid import Grid, apply_affine
from PathRegLib.simulation.deformation import mass_effect, random_pose, smooth_displacement, smooth_noise
from Testing.made_geometry import GRIDS, seeds


def test_smooth_noise_has_unit_variance_and_a_length_in_millimetres():
    grid = Grid.axial((20, 40, 80), (4, 2, 1))
    noise = np.stack([smooth_noise(grid, 4, np.random.default_rng(seed)) for seed in range(8)])
    assert noise.var() == pytest.approx(1, abs=0.05)
    for axis, lag in ((1, 1), (2, 2), (3, 4)):
        along = np.moveaxis(noise, axis, 0)
        assert (along[lag:] * along[:-lag]).mean() == pytest.approx(np.exp(-0.5), abs=0.06)


@pytest.mark.parametrize("name", ["oblique", "2d"])
def test_a_displacement_has_the_size_asked_for_and_keeps_a_slice_in_its_plane(name):
    grid = GRIDS[name]
    field = smooth_displacement(grid, 3, 1, np.random.default_rng(0))
    assert np.sqrt((field**2).sum(-1).mean()) == pytest.approx(3, rel=0.1)
    assert np.allclose(field @ grid.direction[:, 0], 0, atol=1e-5) == grid.is_2d


@pytest.mark.parametrize(("far_reaching", "far_push"), [(False, 0), (True, 3 * 2 / 10**2)])
def test_mass_effect_pushes_hardest_at_its_radius(far_reaching, far_push):
    distances, direction = np.arange(0, 100.5, 0.5), np.array([0.6, 0, 0.8])
    push = -mass_effect(np.outer(distances, direction), 10, 2, far_reaching) @ direction
    assert (distances[push.argmax()], push.max(), push[0], push[-1]) == pytest.approx((10, 2, 0, far_push), abs=1e-3)


@given(st.sampled_from(["flipped", "2d"]), st.floats(1, 170), st.floats(0, 50), seeds)
def test_a_random_pose_has_the_angle_and_shift_asked_for(name, degrees, shift, seed):
    grid = GRIDS[name]
    pose = random_pose(grid, degrees, shift, np.random.default_rng(seed))
    assert np.degrees(Rotation.from_matrix(pose[:3, :3]).magnitude()) == pytest.approx(degrees)
    assert np.linalg.norm(apply_affine(pose, grid.centre) - grid.centre) == pytest.approx(shift, abs=1e-9)
    if grid.is_2d:
        assert_allclose(grid.to_indices(apply_affine(pose, grid.to_points(np.eye(3)[1:])))[:, 0], 0, atol=1e-9)
