import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from PathRegLib.geometry.bspline import SplineField, knots_covering
from Testing.made_geometry import GRIDS, points_of, points_within, wavy_transform


@given(st.sampled_from(list(GRIDS)), st.floats(0.1, 2))
def test_covering_knots_reproduce_a_linear_field_out_to_the_corners(name, relative_step):
    grid, matrix = GRIDS[name], np.arange(9.0).reshape(3, 3) / 50
    knots = knots_covering(grid, relative_step * grid.extent.max())
    field = SplineField(knots, np.moveaxis(points_of(knots) @ matrix.T, -1, 0))
    points = np.r_[points_within(grid, 5), grid.to_points(np.argwhere(np.ones((2, 2, 2))) * grid.shape - 0.5)]
    assert_allclose(field.at(points), points @ matrix.T, atol=1e-9)
    assert_allclose(field.gradient_at(points) - matrix, 0, atol=1e-9)


def test_the_gradient_agrees_with_finite_differences(grid):
    field, points = wavy_transform(grid).spline, points_within(grid)
    slopes = [(field.at(points + step) - field.at(points - step)) / 2e-4 for step in 1e-4 * np.eye(3)]
    assert_allclose(field.gradient_at(points), np.stack(slopes, axis=-1), atol=1e-6)


def test_extending_keeps_the_field_and_reaches_the_whole_grid(grid):
    part = grid.cropped(np.s_[8:12, 2:9, 5:12])
    field, everywhere = wavy_transform(part).spline, points_within(grid)
    extended = field.extended_over(grid)
    assert_allclose(extended.at(points_within(part)), field.at(points_within(part)), atol=1e-9)
    assert not field.at(everywhere).all()
    assert extended.at(everywhere).all()


def test_coefficients_must_be_finite_and_fit_the_knots(grid):
    for coefficients in (np.full((3, *grid.shape), np.nan), np.zeros((*grid.shape, 3))):
        with pytest.raises(ValueError, match="three finite coefficients"):
            SplineField(grid, coefficients)
