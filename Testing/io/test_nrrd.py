import tempfile
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st

from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.geometry.image import Image
from PathRegLib.io.nrrd import read_nrrd, write_nrrd


@given(
    shape=st.tuples(*[st.integers(1, 7)] * 3),
    dtype=st.sampled_from(["u1", "i1", "i2", "u2", ">i4", "i8", "f4", "f8"]),
    scale=st.sampled_from([0.004, 1.0, -3.0]),
    sparse=st.booleans(),
    seed=st.integers(0, 99),
)
def test_itk_and_pathreg_read_back_any_sheared_or_left_handed_image(shape, dtype, scale, sparse, seed):
    random = np.random.default_rng(seed)
    grid = Grid(shape, make_affine(scale * (np.eye(3) + random.uniform(-0.3, 0.3, (3, 3))), random.normal(0, 200, 3)))
    array = random.integers(1, 100, shape[::-1]).astype(dtype).T
    if sparse:
        array.flat[:-1] = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "image.nrrd")
        write_nrrd(path, Image(array, grid))
        for image in (read_nrrd(path), Image.from_sitk(sitk.ReadImage(path))):
            assert image.array.dtype.name == array.dtype.name
            np.testing.assert_array_equal(image.array, array)
            np.testing.assert_allclose(image.grid.affine, grid.affine, atol=1e-12)


def test_only_nearly_empty_images_are_compressed(grid, tmp_path):
    dense = np.ones(grid.shape, np.float32)
    write_nrrd(tmp_path / "dense.nrrd", Image(dense, grid))
    write_nrrd(tmp_path / "empty.nrrd", Image(0 * dense, grid))
    assert (tmp_path / "dense.nrrd").stat().st_size > dense.nbytes > 10 * (tmp_path / "empty.nrrd").stat().st_size
