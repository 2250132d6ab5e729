import numpy as np
import pytest
import torch
from hypothesis import given

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.simulation.ms.lesions import lifted_lesion, random_lesions
from PathRegLib.simulation.ms.shapes import drawn, random_shape, random_turn, shapes_in
from Testing.made_geometry import points_of, seeds

GRID = Grid.axial((24, 40, 44), (1.6, 1, 1))
CENTRE = np.array([11.3, 21, 19.6])


def ovoid():
    """Twice as long from front to back as across, and as large as a ball of 10 mm."""
    radii = 5 * np.array([1, 2, 1]) / 2 ** (1 / 3)
    return Image(np.linalg.norm((points_of(GRID) - GRID.centre) / radii, axis=-1) < 1, GRID)


@given(seeds)
def test_a_real_shape_is_drawn_with_its_size_at_its_place(seed):
    [shape] = shapes_in(ovoid())
    inside = drawn(shape, GRID, CENTRE, 12, random_turn(np.random.default_rng(seed))).numpy() > 0.5
    assert inside.sum() * GRID.voxel_size == pytest.approx(np.pi / 6 * 12**3, rel=0.2)
    assert np.argwhere(inside).mean(0) == pytest.approx(CENTRE, abs=0.5)


def test_an_unturned_shape_keeps_its_long_axis():
    [shape] = shapes_in(ovoid())
    spread = np.argwhere(drawn(shape, GRID, CENTRE, 12, np.eye(3)).numpy() > 0.5).std(0) * GRID.spacing
    assert spread / spread[2] == pytest.approx((1, 2, 1), rel=0.15)


@given(seeds)
def test_a_made_up_shape_has_about_the_diameter_asked_for(seed):
    random = np.random.default_rng(seed)
    share = drawn(random_shape([], random), GRID, CENTRE, 10, random_turn(random))
    assert share.min() >= 0 and 7.5 < np.cbrt(6 / np.pi * int((share > 0.5).sum()) * GRID.voxel_size) < 13


def test_masks_without_a_usable_lesion_give_no_shapes():
    speck = np.zeros(GRID.shape, bool)
    assert not shapes_in(Image(speck, GRID))
    speck[3, 3, 3] = True
    assert not shapes_in(Image(speck, GRID)) and not shapes_in(ovoid(), np.full(GRID.shape, np.nan, np.float32))


@given(seeds)
def test_lesions_only_brighten_and_spare_fluid(seed):
    tissue = torch.ones(GRID.shape)
    tissue[:, :, :15] = 0.2
    for history in random_lesions(tissue, (tissue > 0.8).float(), GRID, [], np.random.default_rng(seed)):
        both = torch.stack([history.own, history.other])
        assert both.min() >= 0 and not both[..., :15].any()
        assert not history.has_grown or history.own.sum() >= history.other.sum()


def test_no_lesion_is_placed_where_none_is_plausible_or_lifted_where_there_is_none():
    ones, random = torch.ones(GRID.shape), np.random.default_rng(0)
    assert not list(random_lesions(ones, 0 * ones, GRID, [], random))
    assert lifted_lesion(ones, 0 * ones, GRID, random) is None


@given(seeds)
def test_lifting_takes_one_lesion_down_to_white_matter(seed):
    numbers = torch.zeros(GRID.shape)
    numbers[4:9, 5:13, 5:13], numbers[14:19, 25:33, 25:33] = 1, 2
    tissue = 1 + 0.5 * (numbers > 0)
    history = lifted_lesion(tissue, numbers, GRID, np.random.default_rng(seed))
    lifted, kept = sorted(float((tissue - history.own)[numbers == number].mean()) for number in (1, 2))
    assert 0.99 < lifted < 1.1 and kept == 1.5 and (history.other <= history.own).all()
