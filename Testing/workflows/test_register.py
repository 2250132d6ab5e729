import numpy as np
import pytest
import SimpleITK as sitk

from PathRegLib import Cancelled, InputError, load_result, register
from PathRegLib.geometry.image import Image
from Testing.made_pairs import HEAD, error_in_voxels, head_pair, moved, scans, tagged


def register_pair(pair, **options):
    return register(*scans(pair)[::-1], **options)


def test_a_rigid_transform_only_turns_and_shifts():
    pair = head_pair(warp_rms_mm=0)
    result = register_pair(pair, transform="rigid")
    rotation = result.transform.linear[:3, :3]
    assert result.transform.spline is None
    np.testing.assert_allclose(rotation @ rotation.T, np.eye(3), atol=1e-6)
    assert error_in_voxels(result.transform, pair) < 0.1


def test_an_affine_transform_recovers_a_stretch_and_the_jacobian_reads_it_as_growth():
    pair = moved(head_pair(warp_rms_mm=0), np.eye(4), np.diag([1.06, 1.0, 1.04, 1]))
    result = register_pair(pair, transform="affine")
    assert result.transform.spline is None
    assert error_in_voxels(result.transform, pair) < 0.1
    np.testing.assert_allclose(result.jacobian.array, 1.06 * 1.04, atol=0.01)


def test_a_deformable_result_is_saved_on_the_fixed_grid_and_loads_back(tmp_path):
    pair = head_pair()
    moving = sitk.Cast(pair.baseline.to_sitk(), sitk.sitkUInt16)[2:, 3:, 1:]
    register(pair.followup.to_sitk(), moving).save(tmp_path)
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"transform.h5", "moving_warped.nrrd", "jacobian.nrrd", "result.json"}
    assert error_in_voxels(load_result(tmp_path).transform, pair) < 0.3

    transform = sitk.ReadTransform(str(tmp_path / "transform.h5"))
    expected = sitk.Resample(moving, pair.followup.to_sitk(), transform, outputPixelType=sitk.sitkFloat32)
    warped = Image.from_sitk(sitk.ReadImage(tmp_path / "moving_warped.nrrd"))
    assert warped.grid.matches(HEAD)
    assert np.mean(np.abs(warped.array - sitk.GetArrayFromImage(expected)) > 0.05) < 1e-4
    assert 0 <= warped.array.min() < warped.array.max() <= pair.baseline.array.max()  # no wrap-around


def test_two_patients_are_refused_unless_meant_but_dates_may_run_either_way():
    moving, fixed = scans(head_pair())
    pair = tagged(fixed, date="20190304"), tagged(moving, id="B2")
    with pytest.raises(InputError, match="different patient IDs"):
        register(*pair)
    assert register(*pair, transform="rigid", allow_different_patients=True).quality.verdict != "failed"


@pytest.mark.parametrize("option", ["transform", "metric", "preset", "device"])
def test_an_unknown_choice_is_refused(option):
    with pytest.raises(InputError, match=f"no {option} called 'other'; choose from"):
        register_pair(head_pair(), **{option: "other"})


def test_a_registration_can_be_cancelled():
    with pytest.raises(Cancelled):
        register_pair(head_pair(), cancel=lambda: True)
