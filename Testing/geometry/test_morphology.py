import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.morphology import closed, connected_parts, local_maximum, reach_in_voxels, widened_box
from Testing.made_geometry import seeds


@given(st.tuples(*[st.integers(1, 12)] * 3), st.tuples(*[st.integers(0, 9)] * 3).map(np.array), seeds)
def test_the_local_maximum_agrees_with_scipy(shape, reach, seed):
    values = np.random.default_rng(seed).normal(size=shape)
    wanted = ndimage.maximum_filter(values, 2 * reach + 1, mode="nearest")
    assert np.array_equal(local_maximum(values, reach), wanted)


def test_closing_fills_only_narrow_gaps():
    before, after = (np.array([[[mark == "#" for mark in row]]]) for row in ("#..#...#..", "####...#.."))
    assert np.array_equal(closed(before, np.array([0, 0, 1])), after)


def test_voxels_that_share_a_corner_are_one_part():
    mask = np.zeros((4, 4, 4), bool)
    mask[0, 0, 0] = mask[1, 1, 1] = mask[3, 1, 1] = True
    parts = [(box, part.sum()) for box, part in connected_parts(mask)]
    assert parts == [(np.s_[0:2, 0:2, 0:2], 2), (np.s_[3:4, 1:2, 1:2], 1)]


def test_a_margin_follows_the_spacing_and_stays_inside_the_grid():
    grid = Grid.axial((1, 9, 20), (1, 10, 0.5))
    reach = reach_in_voxels(grid, 2)
    assert reach.tolist() == [0, 1, 4]
    assert widened_box(np.s_[0:1, 4:9, 2:5], reach, grid.shape) == np.s_[0:1, 3:9, 0:9]
