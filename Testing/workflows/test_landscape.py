import json

import numpy as np
import pytest
import SimpleITK as sitk

from PathRegLib import InputError
from PathRegLib.cli.main import main
from PathRegLib.geometry.image import Image
from PathRegLib.similarity.catalogue import MEASURES
from PathRegLib.workflows.experiments.landscape import landscape
from Testing.made_geometry import turn
from Testing.made_heads import HEAD, SLICE, head

QUICK = {"steps": 2, "shift_mm": 8, "degrees": 10, "voxel_mm": 7}
OBLIQUE = Image(head(HEAD).array, HEAD.moved(turn((12, -20, 31))))


@pytest.mark.parametrize(("image", "motions"), [(OBLIQUE, 6), (head(SLICE), 3)], ids=["volume", "slice"])
def test_every_measure_is_best_at_the_true_alignment(image, motions):
    result = landscape(image.to_sitk(), measures=list(MEASURES), **QUICK)
    assert len(result.curves) == len(MEASURES) * 5 * motions
    assert all(curve.best_offset == 0 for curve in result.curves if not curve.case.endswith("1"))


def test_the_cases_differ_in_overlap_and_in_what_counts():
    result = landscape(head(HEAD).to_sitk(), measures=lambda fixed, moving, mask: mask.sum(), **QUICK)
    a1, a2, b1, b2, c = (result.curve("lambda", case, "along L") for case in ("A1", "A2", "B1", "B2", "C"))
    assert a2.overlap[2] == 1 > a2.overlap[0] and b2.overlap.argmax() != 2
    assert np.ptp(a1.values) == np.ptp(b1.values) == np.ptp(c.values) == 0 < min(np.ptp(a2.values), np.ptp(b2.values))
    assert all((curve.overlap == 1).all() for curve in result.curves if curve.case == "C")


def test_a_misplaced_scan_shows_in_the_best_offset_until_the_truth_is_given():
    shift = turn((0, 0, 0), shift=(0, 4, 0))
    scans = OBLIQUE.to_sitk(), Image(OBLIQUE.array, OBLIQUE.grid.moved(shift)).to_sitk()
    for truth, expected in (None, 4), (sitk.TranslationTransform(3, (0, 4, 0)), 0):
        result = landscape(*scans, truth=truth, measures="ncc", cases="A2", direction=(0, 2, 0), **QUICK)
        assert result.curve("ncc", "A2", "along 0, 2, 0").best_offset == expected


def test_mutual_information_survives_another_contrast_and_correlation_does_not():
    other = head(HEAD).with_array(np.abs(head(HEAD).array - 230))
    result = landscape(head(HEAD).to_sitk(), other.to_sitk(), measures=["mi", "ncc"], cases="C", **QUICK)
    assert [result.curve(name, "C", "along L").best_offset == 0 for name in ("mi", "ncc")] == [True, False]


def test_a_function_sees_the_scans_own_units():
    ct = head(HEAD).with_array(4 * head(HEAD).array - 1000).to_sitk()
    result = landscape(ct, measures=lambda fixed, moving, mask: moving.min(), cases="A1", **QUICK)
    assert result.curves[0].values == pytest.approx(-1000, abs=1)


def test_a_slab_leaves_no_room_for_case_c():
    slab = head(HEAD).cropped(np.s_[18:26, :, :]).to_sitk()
    result = landscape(slab, measures="msd", steps=1)
    assert "C" not in {curve.case for curve in result.curves} and "no room for case C" in result.run.notes[0]
    with pytest.raises(InputError, match="no room for case C"):
        landscape(slab, cases="C")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"measures": "sad"}, "no measure called"),
        ({"measures": []}, "at least one"),
        ({"measures": lambda fixed, moving, mask: "low"}, "lambda raised ValueError"),
        ({"cases": "D"}, "no case called"),
        ({"steps": 0}, "steps"),
        ({"direction": (0, 0, 0)}, "not all zero"),
        ({"direction": (0, 0, 1)}, "plane of the slice"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(InputError, match=words):
        landscape(head(SLICE).to_sitk(), **options)


def test_the_command_writes_curves_and_plots(tmp_path, capsys):
    sitk.WriteImage(head(SLICE).to_sitk(), tmp_path / "slice.nrrd")
    (tmp_path / "own.py").write_text("def sad(fixed, moving, mask):\n    return abs(fixed - moving)[mask].mean()\n")
    out, options = tmp_path / "out", ["--steps", "2", "--cases", "a", "--measures", "MI", f"{tmp_path / 'own.py'}:sad"]
    assert main(["landscape", str(tmp_path / "slice.nrrd"), "-o", str(out), *options]) == 0
    assert "sad, case A2: best value off by 0 mm" in capsys.readouterr().out
    assert len(json.loads((out / "result.json").read_text())["landscape"]) == 2 * 2 * 3
    assert len((out / "landscape.csv").read_text().splitlines()) == 1 + 12 * 5
    assert (out / "report.html").read_text(encoding="utf-8").count("<svg") == 8
