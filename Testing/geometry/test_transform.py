import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from PathRegLib.geometry.bspline import SplineField, knots_covering
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.transform import Transform
from Testing.made_geometry import GRIDS, points_within, seeds, wavy_transform


def mapped_by_itk(transform, points):
    return [transform.TransformPoint(point) for point in points.tolist()]


@pytest.mark.parametrize("name", GRIDS)
def test_points_go_where_itk_sends_them_inside_and_outside_the_knots(name):
    transform = wavy_transform(GRIDS[name])
    points = np.r_[points_within(GRIDS[name]), points_within(transform.spline.knots)]
    wanted = mapped_by_itk(transform.to_sitk(), points)
    assert_allclose(transform.map_points(points), wanted, atol=1e-9)
    assert_allclose(Transform.from_sitk(transform.to_sitk()).map_points(points), wanted, atol=1e-9)


@given(st.sampled_from(list(GRIDS)), seeds)
def test_unmapping_undoes_mapping(name, seed):
    grid = GRIDS[name]
    transform, points = wavy_transform(grid, seed, strength=0.39), points_within(grid, 30, seed)
    assert_allclose(
        grid.to_indices(transform.unmap_points(transform.map_points(points)) - points + grid.origin), 0, atol=1e-4
    )


def test_unmapping_copes_with_strong_compression_and_a_shift_of_several_knots():
    grid = Grid.axial((8, 8, 60))
    knots = knots_covering(grid, 4)
    coefficients = np.zeros((3, *knots.shape))
    coefficients[0] = 10 - 3.8 * np.clip(np.arange(knots.shape[2]) - 7, 0, 3)
    transform, points = Transform(spline=SplineField(knots, coefficients)), points_within(grid)
    assert_allclose(transform.unmap_points(transform.map_points(points)), points, atol=1e-4)


def test_far_from_the_knots_only_the_linear_part_is_undone(grid):
    transform, point = wavy_transform(grid), grid.centre + 500
    for each in (transform, Transform(transform.linear)):
        assert_allclose(each.unmap_points(transform.linear[:3] @ [*point, 1]), point)


def test_an_itk_rotation_about_a_centre_is_understood(grid):
    rigid, points = sitk.Euler3DTransform((10, -20, 30), 0.1, -0.2, 0.3, (4, 5, 6)), points_within(grid)
    assert_allclose(Transform.from_sitk(rigid).map_points(points), mapped_by_itk(rigid, points))


@pytest.mark.parametrize(
    "foreign",
    [
        sitk.Euler2DTransform(),
        sitk.DisplacementFieldTransform(3),
        sitk.CompositeTransform([sitk.BSplineTransform(3), sitk.AffineTransform(3)]),
        sitk.CompositeTransform([sitk.AffineTransform(3), sitk.BSplineTransform(3, 2)]),
        sitk.CompositeTransform([sitk.AffineTransform(2), sitk.BSplineTransform(2)]),
    ],
)
def test_other_itk_transforms_are_refused(foreign):
    with pytest.raises(ValueError, match="not a 3D linear part"):
        Transform.from_sitk(foreign)
