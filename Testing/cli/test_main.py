import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

import PathRegLib
from PathRegLib.change.noncorrespondence_method import NonCorrespondenceMethod
from PathRegLib.cli.main import main
from Testing.made_pairs import head_comparison, head_pair, scans, tagged, with_arrays, write_scans

COMMAND = [sys.executable, "-m", "PathRegLib"]
ROOT = Path(PathRegLib.__file__).parents[1]
PRIVATE = ("Lovelace", "A1815", "1985-12-10", "19851210", "2021-06-07", "20210607")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def paths(tmp_path):
    folder = tmp_path / "Lovelace Zoë 検査"
    folder.mkdir()
    return write_scans(map(tagged, scans(head_pair())), folder)


def test_the_command_writes_every_file_with_no_patient_detail_path_or_nan(paths, tmp_path):
    out = tmp_path / "résultat 1"
    run = subprocess.run([*COMMAND, "compare", *paths, "-o", out], cwd=ROOT, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    assert b"Turned brighter: 1" in run.stdout
    files = contents(out)
    images = {f"{name}.nrrd" for name in ("baseline_warped", "jacobian", "appearance", "evidence", "changes.seg")}
    assert images | {"transform.h5", "lesions.csv", "result.json", "report.html"} <= set(files)
    for name, content in files.items():
        assert not [text for text in (*PRIVATE, tmp_path.name) if text.encode() in content], name
    for name in images:
        assert np.isfinite(sitk.GetArrayFromImage(sitk.ReadImage(out / name))).all()
    assert sorted(row["kind"] for row in csv.DictReader(files["lesions.csv"].decode().splitlines())) == [
        "brighter",
        "darker",
    ]


def test_identifiers_and_a_seed_with_negative_numbers_reach_the_result(paths, tmp_path):
    out = tmp_path / "out"
    assert main(["compare", *paths, "-o", str(out), "--identifiers", "--seed", "-18", "9.5", "91.5"]) == 0
    record = json.loads((out / "result.json").read_text())
    assert (record["totals"]["darker"]["count"], record["totals"]["all"]["count"]) == (1, 1)
    assert record["identifiers"]["Patient ID"] == "A1815"
    assert b"Lovelace" in (out / "report.html").read_bytes()


def test_register_takes_its_options(paths, tmp_path):
    out = tmp_path / "out"
    assert main(["register", *paths, "-o", str(out), "--transform", "Rigid", "--device", "cpu"]) == 0
    assert PathRegLib.load_result(out).transform.spline is None


def test_the_demo_finds_its_three_lesions(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["demo"]) == 0
    totals = PathRegLib.load_result("pathreg-demo").totals
    assert (totals["brighter"].count, totals["darker"].count) == (2, 1)
    assert "simulated" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("", "required: COMMAND"),
        ("compare first.nrrd second.nrrd", "required: -o"),
        ("compare absent.nii second.nrrd -o out", "absent.nii does not exist"),
        ("register first.nrrd cut.nrrd -o out", "cut.nrrd is damaged"),
        ("compare first.nrrd second.nrrd -o cut.nrrd", "is a file, not a folder"),
        ("compare first.nrrd second.nrrd -o out --followup-mask absent.nii", "absent.nii does not exist"),
        ("compare first.nrrd second.nrrd -o out --spacing 1", "no spacing may be given"),
        ("compare first.nrrd second.nrrd -o out --seed 1,2,3", "separate numbers with spaces"),
        ("compare first.nrrd second.nrrd -o out --preset knee", "invalid choice"),
    ],
)
def test_bad_input_exits_with_2_and_one_sentence(arguments, cause, paths, capfd, monkeypatch):
    monkeypatch.chdir(Path(paths[0]).parent)
    Path("cut.nrrd").write_bytes(Path(paths[0]).read_bytes()[:5000])
    assert main(arguments.split()) == 2
    output, errors = capfd.readouterr()
    assert (output, errors.count("\n")) == ("", 1)
    assert cause in errors
    assert len(list(Path().iterdir())) == 3


@pytest.mark.parametrize("command, has_earlier", [("compare", True), ("compare", False), ("register", False)])
def test_a_failed_alignment_exits_with_3_and_leaves_no_findings(command, has_earlier, tmp_path, capsys):
    pair = with_arrays(head_pair(), lambda array: np.random.default_rng(0).random(array.shape), lambda array: array)
    out = tmp_path / "out"
    if has_earlier:
        head_comparison().save(out)
        earlier = contents(out)
    assert main([command, *write_scans(scans(pair), tmp_path), "-o", str(out)]) == 3
    output, errors = capsys.readouterr()
    assert (output, errors.count("\n")) == ("", 1)
    assert "first.nrrd" in errors
    if has_earlier:
        assert "earlier-result-1" in errors
        assert (contents(out), contents(out / "earlier-result-1")) == ({}, earlier)
    else:
        assert not out.exists()


def test_ctrl_c_exits_with_130_and_keeps_the_earlier_result(paths, tmp_path, capsys, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    out = tmp_path / "out"
    head_comparison().save(out)
    earlier = contents(out)
    monkeypatch.setattr(NonCorrespondenceMethod, "align", interrupt)
    assert main(["compare", *paths, "-o", str(out)]) == 130
    assert capsys.readouterr() == ("", "pathreg: Interrupted.\n")
    assert contents(out) == earlier


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe differently")
def test_a_closed_pipe_is_not_an_error(paths, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "register", *paths, "-o", tmp_path / "out", "--transform", "rigid"]
    run = subprocess.run(command, cwd=ROOT, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (0, b"")
