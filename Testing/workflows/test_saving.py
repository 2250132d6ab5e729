import csv
import json
import math
from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk

from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.workflows.layout import check_output_folder
from PathRegLib.workflows.results import load_result
from Testing.made_results import QUALITY, RUN, contents, make_comparison, make_registration


def record(folder):
    return json.loads((folder / "result.json").read_text(), parse_constant=pytest.fail)


def rows(folder):
    with (folder / "lesions.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_segments_appearance_and_totals_follow_the_findings(grid):
    comparison = make_comparison(grid)
    labels = comparison.segments.array
    assert labels.dtype == np.uint8
    assert np.bincount(labels.ravel())[1:].tolist() == [10, 5]
    np.testing.assert_array_equal(comparison.appearance.array, comparison.difference.array * (labels > 0))
    assert {name: total.count for name, total in comparison.totals.items()} == {"brighter": 2, "darker": 1, "all": 3}
    assert comparison.totals["all"].size == pytest.approx(15 * grid.voxel_size)


@pytest.mark.parametrize(("make", "command"), [(make_comparison, "compare"), (make_registration, "register")])
def test_the_check_knows_every_file_that_is_saved(grid, tmp_path, make, command):
    make(grid).save(tmp_path / "saved")
    for name, data in contents(tmp_path / "saved").items():
        assert tmp_path.name.encode() not in data
        (tmp_path / name).touch()
        with pytest.raises(InputError, match=name):
            check_output_folder(tmp_path, command)
        (tmp_path / name).unlink()


def test_a_registration_leaves_nothing_of_an_earlier_comparison(grid, tmp_path):
    make_comparison(grid).save(tmp_path)
    make_registration(grid).save(tmp_path)
    assert set(contents(tmp_path)) == {"transform.h5", "moving_warped.nrrd", "jacobian.nrrd", "result.json"}


def test_itk_maps_points_as_pathreg_does(grid, tmp_path):
    registration = make_registration(grid)
    registration.save(tmp_path)
    mapped = sitk.ReadTransform(str(tmp_path / "transform.h5")).TransformPoint(grid.centre.tolist())
    np.testing.assert_allclose(mapped, registration.transform.map_points(grid.centre))


@pytest.mark.parametrize("count", [0, 3])
def test_the_segmentation_lists_both_kinds_over_the_whole_layer(grid, tmp_path, count):
    comparison = make_comparison(grid)
    comparison = replace(comparison, findings=comparison.findings[:count])
    comparison.save(tmp_path)
    image = sitk.ReadImage(tmp_path / "changes.seg.nrrd")
    np.testing.assert_array_equal(Image.from_sitk(image).array, comparison.segments.array)
    keys = "ID", "Name", "LabelValue", "Layer", "Color", "Extent"
    assert [[image.GetMetaData(f"Segment{number}_{key}") for key in keys] for number in (0, 1)] == [
        ["brighter", "Turned brighter", "1", "0", "1.0 0.55 0.1", "0 17 0 21 0 13"],
        ["darker", "Turned darker", "2", "0", "0.2 0.7 1.0", "0 17 0 21 0 13"],
    ]
    assert len(rows(tmp_path)) == record(tmp_path)["totals"]["all"]["count"] == count


@pytest.mark.parametrize(("slices", "size"), [(1, "area_mm2"), (3, "volume_mm3")])
def test_the_table_keeps_micrometre_findings(tmp_path, slices, size):
    comparison = make_comparison(Grid.axial((slices, 6, 8), (0.011, 0.0039, 0.0057), (250, -120, 3)))
    comparison.save(tmp_path)
    row, finding = rows(tmp_path)[0], comparison.findings[0]
    centre = ["centre_l_mm", "centre_p_mm", "centre_s_mm"]
    assert list(row) == ["id", "kind", size, "longest_diameter_mm", *centre, "confidence", "region"]
    assert float(row[size]) == pytest.approx(finding.size, rel=1e-6)
    assert [float(row[name]) for name in centre] == pytest.approx(finding.centre_lps, abs=1e-4)
    assert record(tmp_path)["totals"]["brighter"] == {"count": 2, size: pytest.approx(2 * finding.size)}


def test_formulas_stay_text(grid, tmp_path):
    comparison, regions = make_comparison(grid), ["=1+1", "\t@left", 'côté, "gauche"']
    findings = tuple(replace(found, region=text) for found, text in zip(comparison.findings, regions, strict=True))
    replace(comparison, findings=findings).save(tmp_path)
    assert [row["region"] for row in rows(tmp_path)] == ["'=1+1", "'\t@left", 'côté, "gauche"']
    assert [finding.region for finding in load_result(tmp_path).findings] == regions


def test_identifiers_appear_only_when_given(grid, tmp_path):
    make_comparison(grid).save(tmp_path)
    assert "identifiers" not in record(tmp_path)
    replace(make_comparison(grid), identifiers={"patient": "Example Name"}).save(tmp_path)
    holders = {name for name, data in contents(tmp_path).items() if b"Example Name" in data}
    assert holders == {"report.html", "result.json"}
    assert load_result(tmp_path).identifiers == {"patient": "Example Name"}


def test_the_total_time_counts_from_the_given_start(grid, tmp_path, monkeypatch):
    monkeypatch.setattr("PathRegLib.workflows.saving.time.perf_counter", lambda: 12.0)
    make_registration(grid).save(tmp_path, started=8.0)
    assert record(tmp_path)["seconds"] == {"registration": 1.5, "total": 4.0}


def test_numpy_numbers_and_nan_become_strict_json(grid, tmp_path):
    quality = replace(QUALITY, correlation=np.float32("nan"), folded_voxels=np.int64(2))
    replace(make_comparison(grid), quality=quality, run=replace(RUN, settings={"step": np.float32(2)})).save(tmp_path)
    assert record(tmp_path)["quality"]["correlation"] is None
    assert record(tmp_path)["settings"] == {"step": 2}
    assert math.isnan(load_result(tmp_path).quality.correlation)
