"""What becomes of a method's kinds, zones, volumes and cautions."""

import csv
import json
import re
import time
from dataclasses import replace
from pathlib import Path

import pytest
import SimpleITK as sitk

from PathRegLib import InputError, compare, load_result
from PathRegLib.change.cutting import Cutter
from PathRegLib.cli.terminal import summary
from PathRegLib.report.page import render_report
from PathRegLib.workflows.catalogue import METHODS, MethodEntry
from Testing.made_lesions import CAUTION, LISTED, VOLUMES, MadeUpMethod, make_lesion_comparison, places
from Testing.made_pairs import head_pair, write_scans
from Testing.made_results import QUALITY, assert_same_result, make_comparison

# Less the files that loading does not read. Never regenerate it.
FORMAT_2 = Path(__file__).with_name("format_2")
KIND_NAMES = ["new", "enlarging", "shrinking", "resolved"]


@pytest.fixture
def scans(monkeypatch, tmp_path):
    monkeypatch.setitem(METHODS, "made-up", MethodEntry("Made up", "Testing.made_lesions:MadeUpMethod", True))
    return write_scans([head_pair().baseline.to_sitk()] * 2, tmp_path)


def record(folder):
    return json.loads((folder / "result.json").read_text())


def words(page):
    return " ".join(re.sub(r"<style.*?</style>|<[^>]+>", " ", page, flags=re.DOTALL).split())


@pytest.mark.parametrize("model", [None, "mine.npz"])
def test_compare_passes_on_what_the_method_found(scans, monkeypatch, model):
    seen = []
    monkeypatch.setattr(MadeUpMethod, "check", lambda self, pair, names: seen.append((self.model, names)))
    result = compare(*scans, method="made-up", model=model, device="cpu")
    assert seen == [(model, (scans[1], scans[0]))]
    assert places(result.findings) == LISTED
    assert (result.volumes, result.run.notes, result.run.model) == (VOLUMES, (CAUTION,), "made-up 1")
    assert result.totals_by_region["periventricular"]["new"] == result.totals["new"]


def test_a_method_refuses_scans_before_they_are_aligned(scans, monkeypatch):
    def refuse(self, pair, names):
        raise InputError(f"{names[0]} is no FLAIR.")

    monkeypatch.setattr(MadeUpMethod, "check", refuse)
    monkeypatch.setattr(MadeUpMethod, "align", lambda *_: pytest.fail("aligned"))
    with pytest.raises(InputError, match=r"second\.nrrd is no FLAIR"):
        compare(*scans, method="made-up", device="cpu")


def test_the_check_is_not_timed_as_registration(scans, monkeypatch):
    clock = time.perf_counter
    monkeypatch.setattr(
        MadeUpMethod, "check", lambda *_: monkeypatch.setattr(time, "perf_counter", lambda: clock() + 1e4)
    )
    seconds = compare(*scans, method="made-up", device="cpu").run.seconds
    assert 0 < seconds["registration"] < 1e4 < seconds["total"]


def test_the_files_list_four_kinds_with_regions_sides_and_volumes(tmp_path):
    make_lesion_comparison().save(tmp_path)
    saved = record(tmp_path)
    assert (saved["format"], list(saved["totals"])) == (2, [*KIND_NAMES, "all"])
    assert len(saved["totals_by_region"]) == 5
    assert saved["totals_by_region"]["periventricular"]["new"] == {"count": 1, "volume_mm3": pytest.approx(64)}
    assert saved["volumes"]["brain"] == {"baseline_ml": 1200, "followup_ml": 1188, "change_percent": pytest.approx(-1)}
    rows = csv.DictReader((tmp_path / "lesions.csv").read_text().splitlines())
    assert [(row["kind"], row["side"], row["region"]) for row in rows] == LISTED
    segmentation = sitk.ReadImage(tmp_path / "changes.seg.nrrd")
    assert [
        segmentation.GetMetaData(key) for key in segmentation.GetMetaDataKeys() if key.endswith("_ID")
    ] == KIND_NAMES
    assert set(sitk.GetArrayFromImage(segmentation).flat) == {0, 3, 4}


def test_a_general_result_gains_nothing_and_replaces_one_of_lesions(grid, tmp_path):
    make_lesion_comparison().save(tmp_path)
    make_comparison(grid).save(tmp_path)
    assert record(tmp_path)["format"] == 1 and not {"volumes", "totals_by_region"} & set(record(tmp_path))
    assert (tmp_path / "lesions.csv").read_text().splitlines()[0].endswith("confidence,region")
    assert not (tmp_path / "kinds.nrrd").exists()


def test_a_result_loads_back_and_is_recut(tmp_path):
    make_lesion_comparison().save(tmp_path)
    for result in map(load_result, (tmp_path, FORMAT_2)):
        assert_same_result(result, make_lesion_comparison())
        findings = Cutter(result.evidence, result.difference, result.kinds, result.zones).findings(0.2)
        assert places(findings) == [*LISTED, ("resolved", "right", "infratentorial")]


@pytest.mark.parametrize("name", ["kinds.nrrd", "zones.nrrd"])
def test_a_missing_image_is_named(tmp_path, name):
    make_lesion_comparison().save(tmp_path)
    (tmp_path / name).unlink()
    with pytest.raises(InputError, match=name):
        load_result(tmp_path)


def test_a_structure_without_volume_has_no_percentage(tmp_path):
    result = replace(make_lesion_comparison(), volumes={"ventricles": (0.0, 2.0)})
    result.save(tmp_path)
    assert record(tmp_path)["volumes"]["ventricles"]["change_percent"] is None
    assert "Ventricles: 0 to 2 ml (unknown)" in summary(load_result(tmp_path), tmp_path)


def test_the_terminal_states_every_kind():
    assert summary(make_lesion_comparison(), Path("out")).splitlines()[1:-1] == [
        CAUTION,
        "New: 1 (64 mm³): 1 periventricular",
        "Enlarging: 1 (32 mm³): 1 deep white matter",
        "Shrinking: 0",
        "Resolved: 0",
        "Brain: 1,200 to 1,188 ml (-1.0%)",
        "Ventricles: 30 to 31.5 ml (+5.0%)",
    ]


def test_the_report_puts_cautions_first_and_counts_by_region():
    text = words(render_report(make_lesion_comparison()))
    assert text.count(CAUTION) == 1 and text.index(CAUTION) < text.index("1 New")
    for part in ("0 Shrinking", "Periventricular 1 (64 mm³) 0 0 0", "left periventricular", "Ventricles 30 31.5 +5.0%"):
        assert part in text
    assert "Turned" not in text


def test_no_lesions_after_a_doubtful_alignment_do_not_read_as_stable():
    quality = replace(QUALITY, verdict="doubtful")
    text = words(render_report(replace(make_lesion_comparison(), findings=(), quality=quality)))
    assert "0 findings" in text and "0 New" in text and "does not show that nothing changed" in text
