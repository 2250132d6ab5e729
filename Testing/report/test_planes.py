import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.report.planes import Plane, acquired_axis


@given(st.permutations(range(3)), st.tuples(*[st.sampled_from([-1, 1])] * 3), st.integers(0, 2))
def test_any_storage_order_is_shown_radiologically(order, senses, across):
    tilted = np.eye(3) + 0.15 * np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0]])
    grid = Grid((3, 4, 5), make_affine(tilted[:, order] * senses * (1, 2, 3), 0))
    plane = Plane.of(grid, across)
    positions = grid.to_points(np.moveaxis(np.indices(grid.shape), 0, -1))
    page = np.dstack([plane.cut(positions[..., axis], 1) for axis in range(3)])
    down, right = page[1, 0] - page[0, 0], page[0, 1] - page[0, 0]
    name, letters, wanted_down, wanted_right = [
        ("sagittal", "SAP", (0, 0, -1), (0, 1, 0)),
        ("coronal", "SRL", (0, 0, -1), (1, 0, 0)),
        ("axial", "ARL", (0, 1, 0), (1, 0, 0)),
    ][order[across]]
    assert (plane.name, "".join(plane.side_letters.values())) == (name, letters)
    assert [down @ wanted_down, right @ wanted_right] == pytest.approx(plane.spacing, rel=0.05)


@pytest.mark.parametrize(
    ("shape", "spacing", "axis"),
    [((9, 9, 9), (1, 1, 1.05), 0), ((9, 9, 9), (1, 1, 4), 2), ((9, 9, 9), (0.5, 1, 1), 0), ((9, 1, 9), (3, 1, 1), 1)],
)
def test_the_acquired_plane_lies_across_thick_slices(shape, spacing, axis):
    assert acquired_axis(Grid.axial(shape, spacing)) == axis


def test_a_plain_picture_has_no_sides():
    assert Plane.of(Grid.axial((1, 5, 5)), 0).side_letters == {}
