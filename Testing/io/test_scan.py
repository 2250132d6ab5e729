import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.io.scan import read_mask, read_scan

EXTENSIONS = [".nii", ".nii.gz", ".nrrd", ".mha"]


@pytest.fixture
def image(grid):
    return Image(np.random.default_rng(0).uniform(0, 900, grid.shape).astype(np.float32), grid)


def save(image, path):
    sitk.WriteImage(image.to_sitk() if isinstance(image, Image) else image, path)
    return path


def assert_refused(path, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read_scan(path)
    assert str(path) in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_volume_is_read_under_any_name(tmp_path, image, extension, case):
    path = save(image, tmp_path / f"scan{extension}").rename(tmp_path / f"Schädel 頭 1.5{case(extension)}")
    scan = read_scan(path)
    np.testing.assert_array_equal(scan.image.array, image.array)
    assert scan.image.grid.matches(image.grid)
    assert (scan.name, scan.fill, scan.image.array.dtype) == (str(path), 0, np.float32)
    assert scan.image.array.flags.writeable and scan.image.array.flags.c_contiguous


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_nan_and_infinity_are_no_data(tmp_path, image, extension):
    image.array[3, 4, :3] = np.nan, np.inf, -np.inf
    array = read_scan(save(image, tmp_path / f"scan{extension}")).image.array
    np.testing.assert_array_equal(np.isnan(array), ~np.isfinite(image.array))


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_micrometre_voxels_keep_their_size(tmp_path, image, extension):
    grid = Grid.axial(image.grid.shape, (0.24, 0.004, 0.011))
    assert read_scan(save(Image(image.array, grid), tmp_path / f"scan{extension}")).image.grid.matches(grid)


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_4d_is_read_with_one_frame_and_refused_with_several(tmp_path, image, extension):
    path = tmp_path / f"scan{extension}"
    scan = read_scan(save(sitk.JoinSeries([image.to_sitk()]), path))
    np.testing.assert_array_equal(scan.image.array, image.array)
    assert scan.image.grid.matches(image.grid)
    assert_refused(save(sitk.JoinSeries([image.to_sitk()] * 3), path), "4D image of 3 frames")


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_2d_becomes_one_slice(tmp_path, image, extension):
    plane = sitk.GetImageFromArray(image.array[0])
    plane.SetSpacing((0.5, 0.25))
    grid = read_scan(save(plane, tmp_path / f"scan{extension}")).image.grid
    assert (grid.shape, grid.spacing[1:].tolist()) == ((1, 22, 18), [0.25, 0.5])


@pytest.mark.parametrize("kept", [0, 0.005, 0.5, 0.99])
@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_file_cut_short_is_refused_without_noise(tmp_path, image, extension, kept, capfd):
    path = save(image, tmp_path / f"scan{extension}")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert_refused(path, "cut short|whole NIfTI header")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_voxels_that_are_not_intensities_are_refused(tmp_path, image, extension):
    path, volume = tmp_path / f"scan{extension}", image.to_sitk()
    assert_refused(save(sitk.Compose([volume] * 3), path), "vector")
    assert_refused(save(sitk.RealAndImaginaryToComplex(volume, volume), path), "complex")
    assert_refused(save(volume * 0 + 5, path), "blank")
    assert_refused(save(image.with_array(image.array * np.nan), path), "blank")


def test_what_is_no_scan_is_refused(tmp_path):
    assert_refused(tmp_path / "missing.nii", "does not exist")
    (tmp_path / "notes.txt").write_text("not an image")
    assert_refused(tmp_path / "notes.txt", "is not a NIfTI")
    assert_refused(tmp_path, "no DICOM images")
    with pytest.raises(InputError, match="baseline must be a path"):
        read_scan(np.ones((3, 3, 3)), "baseline")


def test_a_huge_volume_is_refused_from_its_header(tmp_path):
    path = tmp_path / "huge.nrrd"
    path.write_text("NRRD0004\ntype: short\ndimension: 3\nsizes: 2048 2048 2048\nendian: little\nencoding: raw\n\n")
    assert_refused(path, "over the limit")


def test_a_volume_takes_no_spacing(tmp_path, image):
    with pytest.raises(InputError, match="its own voxel size"):
        read_scan(save(image, tmp_path / "scan.nrrd"), spacing=(1, 1))


def test_an_image_in_memory_is_copied_and_named_by_its_role(image):
    volume = image.to_sitk()
    volume.SetMetaData("0010|0020", "P17 ")
    scan = read_scan(volume, "baseline")
    scan.image.array[:] = 0
    np.testing.assert_array_equal(sitk.GetArrayViewFromImage(volume), image.array)
    assert (scan.name, scan.identity.patient_id) == ("baseline", "P17")
    assert read_scan(scan) is scan


def test_a_mask_is_the_union_of_its_layers(tmp_path, image):
    layers = [image.with_array(part * np.uint8(7)).to_sitk() for part in (image.array < 99, image.array > 800)]
    mask = read_mask(save(sitk.Compose(layers), tmp_path / "mask.seg.nrrd"), "mask")
    np.testing.assert_array_equal(mask.array, (image.array < 99) | (image.array > 800), strict=True)
    assert mask.grid.matches(image.grid)


def test_a_mask_may_be_full_but_not_empty(image):
    assert read_mask(image.to_sitk() * 0 - 1, "mask").array.all()
    for nothing in (0, np.nan):
        with pytest.raises(InputError, match="fixed mask is an empty mask"):
            read_mask(image.with_array(image.array * nothing).to_sitk(), "fixed mask")


def test_reading_a_volume_loads_no_slow_library(tmp_path, image):
    script = "import sys; from PathRegLib.io.scan import read_scan; read_scan(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", script, save(image, tmp_path / "scan.nii.gz")]
    modules = subprocess.check_output(command, text=True, cwd=Path(__file__).parents[2]).split()
    assert not {"torch", "pydicom", "PIL", "scipy"} & set(modules)
