import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from PathRegLib.geometry.grid import Grid, make_affine
from Testing.made_geometry import GRIDS, points_of, turn

grids = st.sampled_from(list(GRIDS)).map(GRIDS.get)


def test_an_axial_grid_advances_along_s_p_and_l():
    grid = Grid.axial((4, 5, 6), (3, 2, 1), origin=(10, 20, 30))
    assert_allclose(grid.to_points((1, 2, 5)), (15, 24, 33))
    assert_allclose(grid.to_indices((15, 24, 33)), (1, 2, 5))
    assert_allclose(grid.centre, (12.5, 24, 34.5))


@given(grids, st.tuples(*[st.slices(14)] * 3))
def test_cropping_leaves_each_voxel_where_it_was(grid, box):
    wanted = points_of(grid)[box]
    if wanted.size:
        assert_allclose(points_of(grid.cropped(box)), wanted, atol=1e-9)
    else:
        with pytest.raises(ValueError, match="at least one voxel"):
            grid.cropped(box)


@given(grids, st.tuples(*[st.integers(1, 50)] * 3))
def test_resizing_keeps_the_field_of_view(grid, shape):
    corners = np.argwhere(np.ones((2, 2, 2)))
    assert_allclose(grid.resized(shape).to_points(corners * shape - 0.5), grid.to_points(corners * grid.shape - 0.5))


@pytest.mark.parametrize(
    ("shape", "spacing", "wanted"),
    [((20, 100, 60), (5, 0.5, 1.8), (20, 25, 60)), ((1, 40, 4), 0.5, (1, 10, 3))],
)
def test_coarsening_spares_thick_and_short_axes(shape, spacing, wanted):
    assert Grid.axial(shape, spacing).coarsened(2).shape == wanted


def test_a_voxel_has_a_volume_that_shear_keeps_and_a_pixel_has_an_area():
    sizes = [GRIDS[name].voxel_size for name in ("oblique", "flipped", "sheared", "2d")]
    assert sizes == pytest.approx([2.5 * 0.9 * 1.3] * 3 + [0.9 * 1.3])


def test_a_grid_ends_half_a_voxel_past_its_outer_centres(grid):
    indices = [(-0.49, 0, 0), (13.49, 21.49, 17.49), (0, -0.51, 0), (0, 0, 17.51)]
    assert grid.contains(grid.to_points(indices)).tolist() == [True, True, False, False]


def test_grids_match_despite_rounding_but_not_after_a_slight_turn(grid):
    assert grid.matches(Grid(grid.shape, grid.affine.round(4)))
    assert not grid.matches(grid.moved(turn((0, 0, 0.5), about=grid.origin)))
    assert not grid.matches(grid.cropped(np.s_[:-1, :, :]))


def test_positions_along_axes_exist_only_for_parallel_grids(grid):
    positions = grid.axis_positions(grid.cropped(np.s_[2:8:3, 5:2:-1, 7:8]))
    assert_allclose(np.concatenate(positions), [2, 5, 5, 4, 3, 7])
    with pytest.raises(ValueError, match="not parallel"):
        grid.axis_positions(grid.moved(turn((0, 0, 1))))


@pytest.mark.parametrize(
    "affine",
    [
        np.eye(3),
        np.diag([1, 0, 1, 1]),
        np.ones((4, 4)),
        make_affine(np.ones((3, 3)), 0),
        make_affine(np.eye(3), np.nan),
    ],
)
def test_impossible_geometry_is_refused(affine):
    with pytest.raises(ValueError, match="geometry"):
        Grid((2, 2, 2), affine)
