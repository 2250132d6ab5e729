import numpy as np
import pytest
from numpy.testing import assert_allclose

from PathRegLib.geometry.bspline import SplineField, knots_covering
from PathRegLib.geometry.grid import make_affine
from PathRegLib.geometry.jacobian import determinant
from PathRegLib.geometry.transform import Transform
from Testing.made_geometry import CPU, GRIDS, points_of


@pytest.mark.parametrize("name", GRIDS)
def test_an_analytic_field_has_its_determinant_on_any_grid(name):
    grid, size = GRIDS[name], GRIDS[name].extent.max()
    knots = knots_covering(grid, size / 5)
    # Cubic B-splines reproduce a quadratic field up to a constant, which has no slope.
    x, y, z = np.moveaxis(points_of(knots) - grid.centre, -1, 0) / size
    spline = SplineField(knots, size * np.stack([x * x + y * z, 0.4 * z - x * y, 0.5 * x + y * y]))
    x, y, z = np.moveaxis(points_of(grid) - grid.centre, -1, 0) / size
    one = np.ones_like(x)
    slopes = np.array([[1 + 2 * x, z, y], [-y, 1 - x, 0.4 * one], [0.5 * one, 2 * y, one]])
    found = determinant(Transform(np.diag([1.2, 1, 1, 1]), spline), grid, CPU)
    assert_allclose(found.values, 1.2 * np.linalg.det(np.moveaxis(slopes, (0, 1), (-2, -1))), atol=1e-4)


def test_a_mirroring_linear_transform_has_a_negative_determinant(grid):
    mirror = Transform(make_affine(np.diag([-2, 1.5, 1]), (5, 6, 7)))
    assert_allclose(determinant(mirror, grid, CPU).values, np.full(grid.shape, -3))
