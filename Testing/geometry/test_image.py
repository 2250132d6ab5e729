import numpy as np
import pytest
import SimpleITK as sitk
from numpy.testing import assert_allclose

from PathRegLib.geometry.image import Image, bounding_box
from Testing.made_geometry import GRIDS


@pytest.mark.parametrize("name", GRIDS)
def test_itk_finds_each_voxel_at_the_same_place(name):
    grid = GRIDS[name]
    image = Image(np.arange(grid.voxel_count, dtype=np.uint16).reshape(grid.shape), grid)
    converted, index = image.to_sitk(), (grid.shape[0] - 1, 7, 4)
    assert converted[converted.TransformPhysicalPointToIndex(grid.to_points(index).tolist())] == image.array[index]
    back = Image.from_sitk(converted)
    assert_allclose(back.grid.affine, grid.affine, atol=1e-12)
    assert back.array.dtype == np.uint16
    assert np.array_equal(back.array, image.array)


def test_a_picture_becomes_one_axial_slice():
    picture = sitk.GetImageFromArray(np.arange(12.0).reshape(3, 4))
    picture.SetSpacing((0.5, 0.2))
    picture.SetOrigin((7, -3))
    picture.SetDirection((0.6, -0.8, 0.8, 0.6))
    image = Image.from_sitk(picture)
    assert image.array[0, 2, 1] == picture[1, 2]
    assert_allclose(image.grid.to_points((0, 2, 1)), (*picture.TransformIndexToPhysicalPoint((1, 2)), 0))
    assert_allclose(image.grid.spacing, (0.2, 0.2, 0.5))


def test_an_array_must_fit_its_grid(grid):
    with pytest.raises(ValueError, match="does not fit"):
        Image(np.zeros(grid.shape[::-1]), grid)


def test_a_bounding_box_takes_its_margin_within_the_array():
    mask = np.zeros((6, 7, 8), bool)
    assert bounding_box(mask) == np.s_[0:6, 0:7, 0:8]
    mask[1, 2, 7] = mask[3, 4, 5] = True
    assert bounding_box(mask) == np.s_[1:4, 2:5, 5:8]
    assert bounding_box(mask, np.array([2, 0, 1])) == np.s_[0:6, 2:5, 4:8]
