import gzip
import struct

import numpy as np
import pytest
import SimpleITK as sitk

from PathRegLib import InputError
from PathRegLib.io.point_maps import read_point_map

ITK = "#Insight Transform File V1.0\n"
SHIFT = "Transform: TranslationTransform_double_3_3\nParameters: 1 2 3\nFixedParameters:\n"
POINT = np.array([[3.0, 3, 3]])


def field_bytes(path, vector=(1, 2, 3)):
    sitk.WriteImage(sitk.GetImageFromArray(np.full((8, 8, 8, 3), vector, np.float32)), str(path))
    return bytearray(path.read_bytes())


@pytest.mark.parametrize("intent", [1006, 1007])
def test_a_nifti_field_has_the_axes_that_itk_gives_it(tmp_path, intent):
    content = field_bytes(path := tmp_path / "t.nii")
    struct.pack_into("h", content, 68, intent)
    path.write_bytes(content)
    assert np.allclose(read_point_map(path).map_points(POINT) - POINT, sitk.ReadImage(str(path))[3, 3, 3])


def test_a_2d_nifti_field_lies_where_itk_puts_it(tmp_path):
    field = sitk.GetImageFromArray(np.random.default_rng(0).normal(size=(9, 7, 2)), isVector=True)
    field.SetDirection((0.8, -0.6, 0.6, 0.8))
    field.SetOrigin((1, -2))
    sitk.WriteImage(field, str(path := tmp_path / "t.nii.gz"))
    expected = sitk.DisplacementFieldTransform(field).TransformPoint((2, 3))
    assert np.allclose(read_point_map(path).map_points([[2, 3, 0]]), [*expected, 0], atol=1e-5)


def test_missing_displacements_in_a_nifti_field_do_not_become_zero(tmp_path):
    field_bytes(path := tmp_path / "t.nii", np.nan)
    assert np.isnan(read_point_map(path).map_points(POINT)).all()


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("t.nii", lambda content: content[:-100], "cut short"),
        ("t.nii", lambda content: gzip.compress(content)[:-20], "cut short"),
        ("t.nii", lambda content: content[:328] + b"NREG_TRANS" + content[338:], "NiftyReg"),
        ("t.nii", lambda content: content[:328] + b"Mapping" + content[335:], "SPM"),
        (
            "t.nii",
            lambda content: content[:40] + struct.pack("8h", 4, 8, 8, 8, 3, 1, 1, 1) + content[56:],
            "not an ITK",
        ),
        ("t.nrrd", lambda content: content.replace(b"left-posterior", b"right-anterior"), "not in LPS"),
    ],
)
def test_a_field_that_itk_would_misread_is_refused(tmp_path, name, spoil, cause):
    (tmp_path / name).write_bytes(spoil(field_bytes(tmp_path / name)))
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_point_map(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.xfm", "MNI Transform File\nTransform_Type = Linear;\nLinear_Transform = 1 0 0 1 0 1 0 2 0 0 1 3;", "RAS"),
        ("t.mat", "1 0 0 1\n0 1 0 2\n0 0 1 3\n0 0 0 1\n", "bare matrix"),
        ("t.tfm", ITK + SHIFT * 2, "2 separate transforms"),
        ("t.tfm", ITK + SHIFT.removesuffix("FixedParameters:\n"), "cut short"),
        ("t.tfm", ITK + SHIFT.replace("2 3", "2 3,5"), "commas"),
    ],
)
def test_a_transform_that_itk_would_misread_is_refused(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_point_map(tmp_path / name)


def test_a_result_folder_is_no_transform(tmp_path):
    with pytest.raises(InputError, match=r"is a folder; .* transform\.h5"):
        read_point_map(tmp_path)
