import numpy as np
import pytest
import SimpleITK as sitk
from numpy.testing import assert_allclose

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.warping import warp
from Testing.made_geometry import GRIDS, turn, volume, wavy_transform


def noise_on(grid):
    return volume(np.random.default_rng(0).random(grid.shape), grid)


def assert_warps_like_itk(moving, transform, grid):
    reference = Image(np.zeros(grid.shape, np.uint8), grid).to_sitk()
    resampled = sitk.Resample(moving.to_image().to_sitk(), reference, transform.to_sitk(), sitk.sitkLinear, np.nan)
    wanted, found = sitk.GetArrayFromImage(resampled), warp(moving, transform, grid).values.numpy()
    assert 0.02 < np.isnan(wanted).mean() < 0.8
    assert (np.isnan(found) != np.isnan(wanted)).mean() < 1e-4  # rounding decides on the very edge
    assert np.nanmax(np.abs(found - wanted)) < 1e-3


@pytest.mark.parametrize("deformable", [False, True])
@pytest.mark.parametrize("name", GRIDS)
def test_a_warp_reproduces_itk_between_unlike_grids(name, deformable):
    grid = GRIDS[name]
    transform = wavy_transform(grid)
    moving = noise_on(Grid.axial((13, 17, 11), grid.extent.max() / 20).moved(np.diag([-1, 1, 1, 1])))
    moving = noise_on(moving.grid.moved(turn((30, 0, 10), moving.grid.centre, grid.centre - moving.grid.centre)))
    assert_warps_like_itk(moving, transform if deformable else Transform(transform.linear), grid)


def test_a_single_slice_is_warped_within_its_plane():
    grid = GRIDS["2d"]
    assert_warps_like_itk(noise_on(grid), Transform(turn(25 * grid.direction[:, 0], grid.centre)), grid)


def test_a_large_grid_has_no_seams_between_slabs():
    grid = Grid.axial((35, 150, 160), (4, 1, 1))
    assert_warps_like_itk(noise_on(grid.coarsened(6)), wavy_transform(grid), grid)


@pytest.mark.parametrize(("rim", "missing"), [(0.5, 0), (0.1, 1)])
def test_the_rim_sets_how_far_values_are_extrapolated(grid, rim, missing):
    shift = Transform(turn((0, 0, 0), shift=0.3 * grid.affine[:3, 0]))
    warped = warp(volume(np.ones(grid.shape), grid), shift, grid, rim).values
    assert_allclose(warped.mean((1, 2)), [1] * (14 - missing) + [np.nan] * missing, atol=1e-5)
