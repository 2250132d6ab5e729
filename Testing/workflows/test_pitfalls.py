"""Ordinary inputs that have broken other registration tools."""

from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image as Picture
from scipy import ndimage
from scipy.spatial.transform import Rotation

from PathRegLib import AlignmentError, compare, register
from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.geometry.image import Image
from PathRegLib.simulation.deformation import voxel_points
from Testing.made_pairs import (
    HEAD,
    LESION_OFFSETS,
    SLICE,
    assert_finds_the_lesions,
    cropped_followup,
    dice,
    error_in_voxels,
    head_comparison,
    head_pair,
    moved,
    reordered,
    scans,
    with_arrays,
)

FROM_AXIS_MM = np.linalg.norm((voxel_points(HEAD) - HEAD.centre)[..., :2], axis=-1)
OBLIQUE = Rotation.from_euler("xyz", (20, -35, 50), degrees=True).as_matrix()


def check(pair):
    result = compare(*scans(pair))
    assert_finds_the_lesions(result, pair)
    return result


def test_the_same_run_twice_gives_the_same_result():
    first, second = head_comparison(), compare(*scans(head_pair()), device="cpu")
    for name in ("baseline_warped", "jacobian", "difference", "evidence"):
        np.testing.assert_array_equal(getattr(first, name).array, getattr(second, name).array)


@pytest.mark.parametrize(
    "matrix",
    [
        pytest.param(np.eye(3) * 0.002, id="micrometre voxels"),
        pytest.param(OBLIQUE.round(4), id="oblique with rounded cosines"),
        pytest.param(np.diag([-1, 1, 1]), id="flipped"),
        pytest.param([[1, 0, 0], [0, 1, 0.3], [0, 0, 1]], id="tilted gantry"),
    ],
)
def test_other_headers_give_the_jacobian_of_an_upright_grid(matrix):
    motion = make_affine(matrix, 30)
    result = check(moved(head_pair(), motion, motion))
    in_head = head_pair().followup.array > 100
    assert np.abs(result.jacobian.array - head_comparison().jacobian.array)[in_head].mean() < 0.015


@settings(max_examples=4)
@given(st.permutations(range(3)), st.sets(st.integers(0, 2)), st.floats(-5, 5), st.floats(0, 3), st.floats(-900, 900))
def test_the_result_does_not_depend_on_how_the_scans_are_stored_or_scaled(order, flips, exponent, offset, origin):
    pair, usual = head_pair(), head_comparison()
    scaled = with_arrays(pair, lambda array: (array + 200 * offset) * 10**exponent, lambda array: array / 10**exponent)
    far = moved(scaled, make_affine(np.eye(3), (origin, -origin, 300)), np.eye(4))
    result = compare(reordered(far.baseline, order[::-1]).to_sitk(), reordered(far.followup, order, flips).to_sitk())
    assert len(result.findings) == len(usual.findings)
    assert dice(result.segments.array > 0, reordered(usual.segments, order, flips).array > 0) > 0.97
    points = voxel_points(HEAD)[pair.followup.array > 100][::101]
    shifts = result.transform.map_points(points) - usual.transform.map_points(points)
    assert np.linalg.norm(shifts - (origin, -origin, 300), axis=1).mean() < 0.4


def test_axes_sixty_times_apart_in_spacing_work():
    pair = head_pair(Grid.axial((13, 900, 60), (12, 0.2, 2.7)), degrees=2, shift_mm=3)
    assert_finds_the_lesions(compare(*scans(pair)), pair, most_error_voxels=1.5)


@pytest.mark.parametrize("slices", [16, 8])
def test_few_ten_millimetre_slices_work(slices):
    check(head_pair(Grid.axial((slices, 100, 84), (10, 2, 2)), degrees=2, shift_mm=3))


def test_thicker_baseline_slices_are_not_a_change():
    pair = head_pair(lesions=False)
    assert compare(sitk.BinShrink(pair.baseline.to_sitk(), (1, 1, 2)), pair.followup.to_sitk()).findings == ()


@pytest.mark.parametrize("missing", [np.nan, np.finfo(np.float32).max])
def test_missing_values_outside_a_mask_are_no_data(missing):
    pair = head_pair()
    masked = with_arrays(pair, lambda array: np.where(ndimage.binary_fill_holes(array > 60), array, missing))
    assert_finds_the_lesions(compare(*scans(masked)), pair)


def test_a_slab_at_follow_up_is_aligned_with_the_whole_baseline():
    check(cropped_followup(head_pair(), np.s_[18:34, :, :]))


def test_what_a_slab_at_baseline_lacks_is_noted_and_is_not_a_change():
    pair = head_pair()
    result = check(replace(pair, baseline=pair.baseline.cropped(np.s_[18:34, :, :])))
    assert "was not compared" in result.run.notes[0]


@pytest.mark.parametrize("outside", [np.nan, 0])
@pytest.mark.parametrize("role", ["baseline", "followup"])
def test_a_cylindrical_field_of_view_is_not_a_change(role, outside):
    scan = getattr(head_pair(), role)
    check(replace(head_pair(), **{role: scan.with_array(np.where(FROM_AXIS_MM < 56, scan.array, outside))}))


def test_a_patient_who_lay_the_other_way_up_is_aligned():
    check(moved(head_pair(), np.diag([-1.0, -1, 1, 1]), np.eye(4)))


@pytest.mark.parametrize("padding", [-3024, -2048, 0])
def test_ct_padding_is_ignored_and_filled_with_air(padding):
    def as_ct(radius_mm):
        levels, units = (0, 20, 60, 600), (-1010, -990, -500, 900)
        return lambda array: np.where(radius_mm > FROM_AXIS_MM, np.interp(array, levels, units), padding)

    pair = head_pair(scale=1, gamma=1, bias=0)
    result = compare(*scans(with_arrays(pair, as_ct(84), as_ct(76))))
    assert_finds_the_lesions(result, pair, most_error_voxels=0.7)
    assert result.baseline_warped.array[26, 0, 0] == result.followup.array[26, 0, 0] == -1000
    assert result.baseline_warped.array.min() > -1024


def test_all_negative_values_work():
    check(with_arrays(head_pair(), lambda array: array - 5000))


@pytest.mark.parametrize("scales", [(1, 0.001), (0.001, 1)])
def test_a_header_in_metres_is_refused_before_it_exhausts_memory(scales):
    pair = moved(head_pair(), *(make_affine(np.eye(3) * scale, 0) for scale in scales))
    with pytest.raises(AlignmentError, match="1000 times as wide"):
        compare(*scans(pair))


def test_pictures_with_a_spacing_give_areas_and_one_slice_volumes(tmp_path):
    pair, paths = head_pair(SLICE), [tmp_path / "first.png", tmp_path / "second.png"]
    for image, path in zip((pair.baseline, pair.followup), paths, strict=True):
        Picture.fromarray((image.array[0] * 50).astype(np.uint16)).save(path)
    result = compare(*paths, spacing=(0.011, 0.01), seed=(1.26, 0.775))
    result.save(tmp_path / "out")
    assert result.findings[0].size == pytest.approx((pair.lesions == 1).sum() * 0.011 * 0.01, rel=0.15)
    assert "area_mm2" in (tmp_path / "out/lesions.csv").read_text()
    assert Image.from_sitk(sitk.ReadImage(tmp_path / "out/evidence.nrrd")).grid.shape == SLICE.shape
    assert sitk.ReadTransform(str(tmp_path / "out/transform.h5")).GetDimension() == 3


def test_an_unchanged_slice_gives_no_findings():
    assert compare(*scans(head_pair(SLICE, lesions=False))).findings == ()


def test_a_small_box_at_follow_up_is_found_in_the_whole_baseline():
    check(cropped_followup(head_pair(), np.s_[14:38, 14:46, 28:60]))


def test_the_zeros_that_resampling_leaves_are_not_a_change():
    slab = head_pair(lesions=False).baseline.cropped(np.s_[14:38, :, :])
    tilt = sitk.Euler3DTransform(slab.grid.centre.tolist(), 0.15, 0.1, 0)
    assert compare(sitk.Resample(slab.to_sitk(), tilt), slab.to_sitk()).findings == ()


def test_anatomy_that_is_sixty_times_longer_than_wide_is_aligned_and_the_file_reproduces_it():
    stretch = make_affine(np.diag([0.003, 0.001, 0.06]), 0)
    pair = moved(head_pair(), stretch, stretch)
    result = check(pair)
    again = sitk.GetArrayFromImage(sitk.Resample(*scans(pair), result.transform.to_sitk()))
    np.testing.assert_allclose(again[pair.lesions > 0], result.baseline_warped.array[pair.lesions > 0], atol=0.1)
    rotation = register(*scans(pair)[::-1], transform="rigid").transform.linear[:3, :3]
    np.testing.assert_allclose(rotation @ rotation.T, np.eye(3), atol=1e-9)


def test_a_mask_that_a_lesion_nearly_fills_is_not_taken_for_another_patient():
    near = np.linalg.norm(voxel_points(HEAD) - HEAD.centre - LESION_OFFSETS[0], axis=-1) < 30
    result = compare(*scans(head_pair()), followup_mask=Image(near, HEAD).to_sitk())
    assert dice(result.segments.array == 1, head_pair().lesions == 1) > 0.85


def test_two_skull_strippings_that_end_at_different_places_do_not_bend_the_brain():
    still = head_pair(lesions=False, warp_rms_mm=0, degrees=0, shift_mm=0)
    depth = ndimage.distance_transform_edt(ndimage.binary_fill_holes(still.baseline.array > 60), HEAD.spacing)
    pair = with_arrays(still, lambda array: array * (depth > 14), lambda array: array * (depth > 12))
    result = compare(*scans(pair))
    assert result.findings == () and error_in_voxels(result.transform, pair) < 0.15
