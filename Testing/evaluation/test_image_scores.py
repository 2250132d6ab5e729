import math
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from PathRegLib.evaluation.image_scores import score_images
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from Testing.made_geometry import GRIDS, seeds


def waves(shape):
    k, j, i = np.indices(shape)
    reference = 100 * np.sin(j / 3) * np.cos(i / 4 + k / 2) + 200
    grid = Grid.axial(shape, (2.5, 0.9, 1.3))
    return Image(reference + 30 * np.sin(j * i / 7 + k), grid), Image(reference, grid)


# From scikit-image 0.26, with gaussian_weights=True and use_sample_covariance=False.
@pytest.mark.parametrize(
    ("shape", "psnr", "ssim"), [((1, 40, 50), 19.762317, 0.765951), ((16, 24, 20), 19.473142, 0.865132)]
)
def test_psnr_and_ssim_are_those_of_scikit_image(shape, psnr, ssim):
    scores = score_images(*waves(shape))
    assert (scores.psnr_db, scores.ssim) == pytest.approx((psnr, ssim), abs=1e-5)


@given(st.sampled_from(list(GRIDS.values())), seeds)
def test_an_image_equals_itself_wherever_it_has_data(grid, seed):
    random = np.random.default_rng(seed)
    whole = Image(random.normal(-900, 50, grid.shape), grid)
    holed = whole.with_array(np.where(random.random(grid.shape) < 0.3, np.nan, whole.array))
    assert astuple(score_images(holed, whole)) == pytest.approx((0, math.inf, 1), abs=1e-4)


def test_bytes_do_not_wrap_around_and_the_range_is_squared(grid):
    dark, bright = (Image(np.full(grid.shape, value, np.uint8), grid) for value in (10, 61))
    scores = score_images(dark, bright, data_range=255)
    assert (scores.mae, scores.psnr_db) == pytest.approx((51, 20 * math.log10(5)))


def test_a_window_in_millimetres_follows_the_spacing():
    images = waves((16, 24, 20))
    even = [Image(image.array, Grid.axial(image.grid.shape, 2.0)) for image in images]
    assert score_images(*even, window_mm=3) == score_images(*images) != score_images(*images, window_mm=3)


def test_images_must_share_a_grid_but_need_not_share_data(grid):
    image, reference = waves(grid.shape)
    assert np.isnan(astuple(score_images(image.with_array(image.array * np.nan), reference))).all()
    with pytest.raises(ValueError, match="different grids"):
        score_images(Image(image.array, grid), reference)
