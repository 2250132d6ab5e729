import gzip
import struct

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.itk import grid_from_itk
from PathRegLib.io.scan import read_scan

VALUES = np.arange(4 * 5 * 6, dtype=np.float32).reshape(4, 5, 6)
DIM, PIXDIM, RESCALE, UNITS, CODES, SFORM = 40, 76, 112, 123, 252, 280


def write(path, grid, *patches):
    """A file written by ITK, then changed by (offset, format, values) patches."""
    sitk.WriteImage(Image(VALUES, Grid(VALUES.shape, grid.affine)).to_sitk(), path)
    content = bytearray(path.read_bytes())
    for offset, layout, values in patches:
        struct.pack_into("<" + layout, content, offset, *values)
    path.write_bytes(content)
    return path


def sform_of(affine):
    return SFORM, "12f", (np.diag([-1, -1, 1]) @ affine[:3, [2, 1, 0, 3]]).ravel()


def assert_same_grid_as_itk(path):
    expected = grid_from_itk(sitk.ReadImage(path))
    np.testing.assert_allclose(read_scan(path).image.grid.affine, expected.affine, rtol=1e-5, atol=1e-5)


@given(
    angles=st.tuples(*[st.sampled_from([0, 17, 90, 180, -123])] * 3),
    flip=st.sampled_from([1, -1]),
    codes=st.tuples(st.integers(0, 2), st.integers(0, 4)),
)
def test_disagreeing_qform_and_sform_give_the_grid_that_itk_gives_slicer(tmp_path_factory, angles, flip, codes):
    rotation = Rotation.from_euler("xyz", angles, degrees=True).as_matrix() * (1, flip, 1)
    upright = Grid.axial(VALUES.shape, (2.5, 0.9, 1.3), (5, 6, 7))
    grid = upright.moved(make_affine(rotation, (-41, 87, 260)))
    path = tmp_path_factory.mktemp("forms") / "scan.nii"
    assert_same_grid_as_itk(write(path, grid, sform_of(upright.affine), (CODES, "2h", codes)))


@pytest.mark.parametrize(
    "patch",
    [(UNITS, "B", [1]), (UNITS, "B", [3]), (PIXDIM + 4, "f", [2.0]), (PIXDIM + 4, "f", [-1.3])],
    ids=["metres", "micrometres", "pixdim unlike sform", "negative pixdim"],
)
@pytest.mark.parametrize("codes", [(1, 0), (0, 1)])
def test_odd_voxel_sizes_are_read_as_itk_reads_them(tmp_path, grid, patch, codes):
    assert_same_grid_as_itk(write(tmp_path / "scan.nii", grid, patch, (CODES, "2h", codes)))


@pytest.mark.parametrize("shear, decimals", [(0, 2), (0.01, 9), (0.35, 9)], ids=["rounded", "sheared", "tilted"])
def test_a_skewed_sform_keeps_its_positions(tmp_path, grid, shear, decimals):
    affine = (grid.affine @ make_affine([[1, 0, 0], [shear, 1, 0], [0, 0, 1]], 0)).round(decimals)
    path = write(tmp_path / "scan.nii", grid, sform_of(affine), (CODES, "2h", (0, 1)))
    np.testing.assert_allclose(read_scan(path).image.grid.affine, affine, atol=1e-5)
    assert_same_grid_as_itk(write(path, grid, sform_of(affine), (CODES, "2h", (1, 1))))


@pytest.mark.parametrize("rescale, slope, intercept", [((2, 7), 2, 7), ((0, 7), 1, 0), ((np.nan, np.nan), 1, 0)])
def test_values_are_rescaled(tmp_path, grid, rescale, slope, intercept):
    path = write(tmp_path / "scan.nii", grid, (RESCALE, "2f", rescale))
    np.testing.assert_array_equal(read_scan(path).image.array, VALUES * slope + intercept)


def test_big_endian_nifti_2_in_several_gzip_members(tmp_path, grid):
    header = bytearray(544)
    struct.pack_into(">i8s2h8q", header, 0, 540, b"n+2\0\r\n\x1a\n", 4, 16, 3, 6, 5, 4, 1, 1, 1, 1)
    struct.pack_into(">8dq", header, 104, 1, *grid.spacing[::-1], 0, 0, 0, 0, 544)
    struct.pack_into(">i48x12d", header, 348, 1, *sform_of(grid.affine)[2])
    path = tmp_path / "scan.nii.gz"
    path.write_bytes(gzip.compress(header) + gzip.compress(VALUES.astype(">i2").tobytes()))
    image = read_scan(path).image
    np.testing.assert_array_equal(image.array, VALUES)
    np.testing.assert_allclose(image.grid.affine, grid.affine)


@pytest.mark.parametrize(
    "patch, cause",
    [((DIM, "4h", (3, 2048, 2048, 2048)), "over the limit"), ((SFORM, "12f", [0] * 12), "unusable header")],
)
def test_an_impossible_header_is_refused(tmp_path, grid, patch, cause):
    with pytest.raises(InputError, match=cause):
        read_scan(write(tmp_path / "scan.nii", grid, patch, (CODES, "2h", (0, 1))))
