import csv
import json

import numpy as np
import pytest
import SimpleITK as sitk

from PathRegLib import Cancelled, InputError
from PathRegLib.cli.main import main
from PathRegLib.geometry.grid import make_affine
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform
from PathRegLib.workflows.experiments.capture import capture
from Testing.made_geometry import turn
from Testing.made_heads import HEAD, SLICE, head

ASIDE = turn((20, -10, 30), HEAD.centre, (40, 0, -300))


def scan(grid=HEAD, motion=None):
    return Image(head(grid).array, grid if motion is None else grid.moved(motion)).to_sitk()


def idle(fixed, moving):
    return sitk.Transform()


def from_headers(fixed, moving):
    first, second = (Image.from_sitk(image).grid for image in (fixed, moving))
    return Transform(second.affine @ np.linalg.inv(first.affine))


@pytest.mark.parametrize("grid", [HEAD, SLICE], ids=["volume", "slice"])
def test_pathreg_finds_its_way_back(grid):
    result = capture(scan(grid, turn((12, -20, 31))), trials=3, device="cpu")
    assert result.summary.successes == 3 and result.summary.successes_by_headers == 0
    assert max(trial.before_mm for trial in result.trials) > 15


@pytest.mark.parametrize("grid", [HEAD, SLICE], ids=["volume", "slice"])
def test_a_known_deformation_is_recovered_but_not_by_a_rigid_transform(grid):
    mask = head(grid).with_array(head(grid).array > 10).to_sitk()
    options = {"deform": True, "trials": 1, "warp_mm": 15, "device": "cpu", "fixed_mask": mask}
    bent, stiff = (capture(scan(grid), transform=kind, **options).trials[0] for kind in ("auto", "rigid"))
    assert bent.before_mm > 1.5 and bent.after_mm < 0.6 * stiff.after_mm


def test_a_miss_carries_pathreg_s_own_verdict():
    result = capture(scan(), trials=1, threshold_mm=1e-6, device="cpu")
    assert result.trials[0].remark == "verdict: good"


def test_reading_the_headers_wins_plain_trials_and_no_others():
    plain, hard = (capture(scan(), function=from_headers, trials=30, plain=plain) for plain in (True, False))
    assert plain.summary.successes == plain.summary.successes_by_headers == 30 and "Lining up" in plain.run.notes[0]
    assert hard.summary.successes == hard.summary.successes_by_headers == 0 and not hard.run.notes


def test_plain_trials_move_the_header_and_no_voxel():
    def spy(fixed, moving):
        assert np.array_equal(sitk.GetArrayFromImage(moving), head(HEAD).array)
        return idle(fixed, moving)

    result = capture(scan(), function=spy, plain=True)
    assert len(result.trials) == 450 and result.summary.successes == 15
    for trial in result.trials:
        assert trial.after_mm == pytest.approx(trial.before_mm)
        assert trial.displacement["degrees"] or trial.before_mm == pytest.approx(trial.displacement["shift_mm"])


def test_a_trial_depends_on_the_seed_and_not_on_the_subset():
    few, more, other = (
        {(trial.number, trial.headers_mm) for trial in capture(scan(), function=idle, trials=count, seed=seed).trials}
        for count, seed in ((3, 0), (9, 0), (9, 1))
    )
    assert few < more and not few & other


def test_the_true_transform_aligns_a_pair():
    options = {"function": from_headers, "trials": 4, "plain": True}
    result = capture(scan(), scan(motion=ASIDE), truth=Transform(ASIDE).to_sitk(), **options)
    assert result.summary.max_after_mm < 1e-6
    with pytest.raises(InputError, match="do not overlap"):
        capture(scan(), scan(motion=ASIDE), **options)


def test_a_pair_that_was_never_aligned_gets_a_caution():
    result = capture(
        scan(), scan(motion=make_affine(np.eye(3), (4, 0, 0))), function=from_headers, trials=4, plain=True
    )
    assert "the same 4 mm" in result.run.notes[0]


def test_errors_are_measured_in_the_region():
    near_axis = np.zeros(HEAD.shape, bool)
    near_axis[:, 32:34, 27:29] = True
    options = {"function": idle, "trials": 9, "plain": True, "shift_mm": 1e-6}
    whole, core = (capture(scan(), region=region, **options) for region in (None, Image(near_axis, HEAD).to_sitk()))
    assert core.summary.max_after_mm < whole.summary.max_after_mm / 4


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"trials": 451}, "from 1 to 450"),
        ({"threshold_mm": np.nan}, "threshold"),
        ({"seed": -1}, "seed"),
        ({"transform": "bent"}, "no transform called"),
        ({"truth": Transform()}, "second scan"),
        ({"function": idle, "transform": "affine"}, "does not reach your function"),
        ({"function": lambda fixed, moving: None}, "returned NoneType"),
        ({"function": lambda fixed: None}, "raised TypeError"),
        ({"function": "missing.py:f"}, "does not exist"),
        ({"function": "math:f"}, "no function called f"),
        ({"function": "f"}, "does not name a function"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(InputError, match=words):
        capture(scan(), **options)


def test_it_can_be_cancelled_between_trials():
    calls = []
    with pytest.raises(Cancelled):
        capture(scan(), function=lambda *images: calls.append(1) or idle(*images), cancel=lambda: len(calls) == 2)
    assert len(calls) == 2


def test_the_command_counts_giving_up_as_a_miss(tmp_path, capsys):
    sitk.WriteImage(scan(), tmp_path / "head.nrrd")
    (tmp_path / "own.py").write_text("def quits(fixed, moving):\n    raise RuntimeError('too <few> samples')\n")
    out, function = tmp_path / "out", f"{tmp_path / 'own.py'}:quits"
    assert main(["capture", str(tmp_path / "head.nrrd"), "-o", str(out), "--trials", "3", "--function", function]) == 0
    assert "0 of 3 trials ended under 1 mm" in capsys.readouterr().out
    record, page = json.loads((out / "result.json").read_text()), (out / "report.html").read_text(encoding="utf-8")
    assert record["capture"]["success_rate"] == 0 and record["capture"]["median_after_mm"] is None
    assert len(list(csv.DictReader((out / "trials.csv").read_text().splitlines()))) == 3
    assert page.count("<svg") == 2 and "too &lt;few&gt; samples" in page and tmp_path.name not in page


def test_the_command_refuses_a_foreign_file_before_any_trial(tmp_path, capsys):
    (tmp_path / "trials.csv").write_text("mine")
    assert main(["capture", "unread.nrrd", "-o", str(tmp_path)]) == 2
    assert "trials.csv" in capsys.readouterr().err


def test_a_2d_truth_is_refused_for_volumes():
    with pytest.raises(InputError, match="is 2D"):
        capture(scan(), scan(), truth=sitk.TranslationTransform(2, (5, 0)), function=idle, trials=1)
