import json
from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk

from PathRegLib import AlignmentError, Cancelled, InputError, compare, load_result
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.simulation.deformation import voxel_points
from PathRegLib.simulation.phantom import head_phantom
from Testing.made_pairs import (
    HEAD,
    LESION_OFFSETS,
    assert_finds_the_lesions,
    head_comparison,
    head_pair,
    scans,
    tagged,
    with_arrays,
)

LEFT_HALF = Image(voxel_points(HEAD)[..., 0] > HEAD.centre[0], HEAD).to_sitk()


def test_a_bright_and_a_dark_lesion_are_found_and_measured():
    pair, result = head_pair(), head_comparison()
    assert_finds_the_lesions(result, pair, least_dice=0.9)
    assert (result.quality.verdict, result.quality.folded_voxels, result.run.notes) == ("good", 0, ())
    for finding in result.findings:
        truth = pair.lesions == finding.kind.label
        assert finding.size == pytest.approx(truth.sum() * HEAD.voxel_size, rel=0.15)
        np.testing.assert_allclose(finding.centre_lps, voxel_points(HEAD)[truth].mean(axis=0), atol=1)
    contrast = np.median(pair.followup.array[pair.lesions == 1]) * 0.4  # about 0.7 in 1.7
    assert np.median(result.appearance.array[pair.lesions == 1]) == pytest.approx(contrast, rel=0.3)


def test_the_saved_transform_reproduces_the_warped_baseline(tmp_path):
    head_comparison().save(tmp_path)
    baseline, followup = scans(head_pair())
    transform = sitk.ReadTransform(str(tmp_path / "transform.h5"))
    expected = sitk.GetArrayFromImage(sitk.Resample(baseline, followup, transform))
    warped = Image.from_sitk(sitk.ReadImage(tmp_path / "baseline_warped.nrrd"))
    assert warped.grid.matches(HEAD)
    assert np.mean(np.abs(warped.array - expected) > 0.05) < 1e-4  # a voxel on the very edge may fall either way
    assert load_result(tmp_path).totals == head_comparison().totals
    seconds = json.loads((tmp_path / "result.json").read_text())["seconds"]
    assert 0 < seconds["registration"] < seconds["total"]


def test_a_scan_compared_with_itself_stays_in_place():
    scan = head_pair().followup.to_sitk()
    result = compare(scan, scan)
    points = voxel_points(HEAD)[::5, ::5, ::5]
    assert result.findings == ()
    drift = np.linalg.norm(result.transform.map_points(points) - points, axis=-1)
    assert drift.mean() < 0.01 and drift.max() < 0.25  # a tenth of a voxel; rounding differs with the thread count
    assert np.abs(result.jacobian.array - 1).mean() < 0.002


@pytest.mark.parametrize(
    "visit",
    [
        pytest.param({"degrees": 15, "shift_mm": 10, "warp_rms_mm": 0}, id="moved"),
        pytest.param({"scale": 40, "gamma": 0.8, "bias": 0.2}, id="rescaled"),
        pytest.param({"noise": 0.07, "degrees": 0, "shift_mm": 0, "warp_rms_mm": 0}, id="re-noised"),
    ],
)
def test_an_unchanged_head_gives_no_findings(visit):
    result = compare(*scans(head_pair(lesions=False, **visit)))
    assert (result.quality.verdict, result.findings) == ("good", ())


def test_another_patients_head_is_refused():
    pair = replace(head_pair(), baseline=head_phantom(HEAD, seed=2))
    with pytest.raises(AlignmentError, match="baseline could not be aligned with follow-up"):
        compare(*scans(pair))


@pytest.mark.parametrize("role", ["baseline_mask", "followup_mask"])
def test_a_mask_hides_the_changes_outside_it(role):
    result = compare(*scans(head_pair()), **{role: LEFT_HALF})
    assert [finding.kind.label for finding in result.findings] == [1]
    assert not any("not in the baseline" in note for note in result.run.notes)


def test_a_mask_beside_the_scan_is_refused():
    mask = Image(np.ones((4, 4, 4), bool), Grid.axial((4, 4, 4), 1.0, 900.0)).to_sitk()
    with pytest.raises(InputError, match="follow-up mask lies outside"):
        compare(*scans(head_pair()), followup_mask=mask)


def test_a_seed_keeps_only_the_change_under_it():
    result = compare(*scans(head_pair()), seed=HEAD.centre + LESION_OFFSETS[1])
    np.testing.assert_array_equal(result.segments.array > 0, head_comparison().segments.array == 2)


def test_a_seed_on_healthy_tissue_does_not_read_as_no_change_anywhere(tmp_path):
    result = compare(*scans(head_pair()), seed=HEAD.centre)
    result.save(tmp_path)
    assert result.findings == ()
    assert "others may lie elsewhere" in result.run.notes[0]
    assert "where both scans have data" not in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"seed": (0, 0)}, "three numbers"),
        ({"seed": (np.inf, 0, 0)}, "three numbers"),
        ({"seed": (900, 0, 0)}, "lies outside"),
        ({"preset": "knee"}, "no preset called 'knee'"),
        ({"method": "magic"}, "no method called 'magic'"),
        ({"device": "tpu"}, "no device called 'tpu'"),
        ({"model": "weights.npz"}, "takes no model"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        compare(*scans(head_pair()), **options)


def test_a_slice_is_not_compared_with_a_volume():
    pair = head_pair()
    with pytest.raises(InputError, match="must both be volumes"):
        compare(*scans(replace(pair, baseline=pair.baseline.cropped(np.s_[26:27, :, :]))))


def test_a_scan_of_nearly_all_nan_does_not_read_as_no_change():
    pair = with_arrays(
        head_pair(), lambda array: array, lambda array: np.where(array > array.max() - 20, array, np.nan)
    )
    with pytest.raises(InputError, match="follow-up holds almost no data"):
        compare(*scans(pair))


@pytest.mark.parametrize(
    "followup_tags, override",
    [({"id": "B2"}, "allow_different_patients"), ({"date": "20190304"}, "allow_reversed_dates")],
)
def test_a_mix_up_is_refused_unless_it_is_meant(followup_tags, override):
    baseline, followup = scans(head_pair())
    pair = tagged(baseline), tagged(followup, **followup_tags)
    with pytest.raises(InputError, match=override):
        compare(*pair)
    assert len(compare(*pair, **{override: True}).findings) == 2


def test_progress_rises_from_nothing_to_done():
    reports = []
    compare(*scans(head_pair()), progress=lambda fraction, message: reports.append((fraction, message)))
    fractions, messages = zip(*reports, strict=True)
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert -1e-9 < np.diff(fractions).min() <= np.diff(fractions).max() < 0.3
    assert all(messages)


@pytest.mark.parametrize("after", [0, 0.4, 0.7])
def test_cancelling_stops_the_work_at_the_next_report(after):
    fractions = []
    with pytest.raises(Cancelled):
        compare(
            *scans(head_pair()),
            progress=lambda fraction, _: fractions.append(fraction),
            cancel=lambda: any(fraction >= after for fraction in fractions),
        )
    assert fractions[-1] < 1
    assert sum(fraction >= after for fraction in fractions) == 1
