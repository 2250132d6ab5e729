import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.geometry.transform import Transform
from PathRegLib.workflows.results import load_result
from Testing.made_results import assert_same_result, make_comparison, make_registration

# Saved by the first release, less the files that loading does not read. Never regenerate it.
FORMAT_1 = Path(__file__).with_name("format_1")
SHEARED_LEFT_HANDED = Grid((3, 5, 4), make_affine([[0, 0, 0.5], [0.75, -1, 0], [-3, 0, 0]], (10, -20, 30)))


@pytest.fixture
def saved(grid, tmp_path):
    make_comparison(grid).save(tmp_path)
    return tmp_path


def edit_record(folder, **changes):
    path = folder / "result.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("make", [make_comparison, make_registration])
def test_results_load_back_exactly(grid, tmp_path, make):
    for each in (grid, SHEARED_LEFT_HANDED, Grid.axial((1, 6, 8), 0.004)):
        make(each).save(tmp_path / "suivi été 検査")
        assert_same_result(load_result(tmp_path / "suivi été 検査"), make(each))


def test_overlapping_findings_missing_data_and_a_linear_transform_load_back(grid, tmp_path):
    comparison = make_comparison(grid)
    comparison.followup.array[0] = np.nan
    twin = replace(comparison.findings[0], id=70_000)
    comparison = replace(comparison, findings=(twin, *comparison.findings), transform=Transform())
    comparison.save(str(tmp_path))
    assert_same_result(load_result(str(tmp_path)), comparison)


def test_format_1_still_opens():
    assert_same_result(load_result(FORMAT_1), make_comparison(SHEARED_LEFT_HANDED))


def test_a_newer_format_asks_for_an_update(saved):
    edit_record(saved, format=99, command="unheard of")
    with pytest.raises(InputError, match=r"format 99.*update PathReg"):
        load_result(saved)


def test_added_keys_and_edited_outputs_do_not_stop_loading(grid, saved):
    edit_record(saved, later=1, quality=vars(make_comparison(grid).quality) | {"later": 1})
    (saved / "lesions.csv").write_text("annotated")
    (saved / "changes.seg.nrrd").unlink()
    assert_same_result(load_result(saved), make_comparison(grid))


@pytest.mark.parametrize("name", ["result.json", "transform.h5", "followup.nrrd", "findings.json"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-9] + bytes(9))])
def test_a_damaged_file_is_named(saved, name, damage):
    damage(saved / name)
    with pytest.raises(InputError, match=name):
        load_result(saved)


@pytest.mark.parametrize("changes", [{"format": "one"}, {"command": []}, {"quality": {}}, {"files": None}])
def test_a_malformed_record_is_named(saved, changes):
    edit_record(saved, **changes)
    with pytest.raises(InputError, match=r"result\.json is damaged"):
        load_result(saved)


def test_loading_and_saving_need_neither_torch_nor_scipy(tmp_path):
    script = (
        "import sys; from PathRegLib.workflows.results import load_result;"
        "load_result(sys.argv[1]).save(sys.argv[2]); sys.exit(bool({'torch', 'scipy'} & set(sys.modules)))"
    )
    finished = subprocess.run([sys.executable, "-c", script, FORMAT_1, tmp_path], cwd=Path(__file__).parents[2])
    assert finished.returncode == 0
