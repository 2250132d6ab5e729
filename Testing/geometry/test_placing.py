"""Reordering axes, and moving between a grid and its parts."""

import itertools

import numpy as np
import pytest
import torch

from PathRegLib.geometry.image import Image
from PathRegLib.geometry.warping import displaced, warp
from PathRegLib.registration.pair import Pair
from Testing.made_geometry import CPU, points_of, points_within, volume, wavy_transform


def numbered(grid):
    return Image(np.arange(grid.voxel_count, dtype=np.float32).reshape(grid.shape), grid)


@pytest.mark.parametrize("axes", list(itertools.permutations(range(3))), ids=str)
def test_permuting_changes_only_the_order_of_storage(grid, axes):
    scan, transform, points = volume(points_of(grid)[..., 0], grid), wavy_transform(grid), points_within(grid)
    assert np.allclose(points_of(grid.permuted(axes)), points_of(grid).transpose(*axes, 3))
    assert np.allclose(transform.permuted(axes).map_points(points), transform.map_points(points))
    warped = warp(scan.permuted(axes), transform.permuted(axes), grid.permuted(axes)).values
    assert (warped - warp(scan, transform, grid).values.permute(axes)).nan_to_num().abs().max() < 1e-3


def test_the_corners_bound_the_field_of_view(grid):
    indices = grid.to_indices(grid.corners)
    assert np.allclose(indices.min(0), -0.5) and np.allclose(indices.max(0) + 0.5, grid.shape)
    assert grid.cropped(grid.box_around(grid.corners)).matches(grid)


def test_a_box_holds_its_points_neighbours_or_nothing(grid):
    assert grid.box_around(grid.to_points([(2.2, 5.7, -4), (4.1, 30, 3.5)])) == np.s_[2:6, 5:22, 0:5]
    for far in (-9, 40):
        assert not np.ones(grid.shape)[grid.box_around(grid.to_points([(3, far, 3)]))].size


def test_placing_undoes_cropping(grid):
    image, box = numbered(grid), np.s_[3:4, 5:22, 2:9]
    placed = image.cropped(box).placed_in(grid).array
    assert np.array_equal(placed[box], image.array[box]) and np.count_nonzero(placed) == placed[box].size


def test_nearest_repeats_voxels_on_a_finer_grid(grid):
    image = numbered(grid)
    assert np.array_equal(image.nearest_on(grid.resized((28, 22, 54))).array, image.array.repeat(2, 0).repeat(3, 2))


def test_displacing_reads_further_along_each_axis(grid):
    maps = torch.rand(2, 3, *grid.shape, generator=torch.Generator().manual_seed(0))
    voxels = torch.tensor([1.0, -2, 3]).view(1, 3, 1, 1, 1).expand(2, 3, *grid.shape)
    assert torch.allclose(displaced(maps, voxels)[..., :-1, 2:, :-3], maps[..., 1:, :-2, 3:], atol=1e-4)


def test_a_swapped_pair_keeps_each_mask_with_its_scan(grid):
    image = numbered(grid)
    pair = Pair.of(image, image.cropped(np.s_[2:, :, :]), CPU, fixed_mask=image.with_array(image.array > 2000))
    swapped = pair.swapped()
    assert swapped.moving is pair.fixed and swapped.whole_moving is pair.whole_fixed and swapped.fixed is pair.moving
    assert swapped.is_masked and swapped.grid.matches(pair.moving.volume.grid)
