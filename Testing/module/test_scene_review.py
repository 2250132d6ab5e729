"""A review on real MRML: its nodes, edits, export and saved scenes."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import slicer

from PathRegLib import InputError, load_result
from PathRegLib.geometry.grid import Grid, make_affine
from PathRegSlicer.logic import Logic
from PathRegSlicer.scene import building, roles
from PathRegSlicer.scene.volumes import swap_ras_lps
from Testing.made_pairs import head_comparison, head_pair
from Testing.made_results import assert_same_result, make_comparison, make_registration
from Testing.module.made_scenes import DARK_RAS, add_review, data_nodes, decisions, paint, segment, to_world

SHAPES = {
    "oblique": np.eye(3),
    "left-handed": np.diag([-1, 1, 1]),
    "sheared": [[1, 0, 0], [0, 1, 0.2], [0, 0, 1]],
}


@pytest.fixture(params=[*SHAPES, "one slice"])
def made(request, grid):
    if request.param == "one slice":
        return make_comparison(Grid.axial((1, 22, 18), (0.004, 0.004, 0.011)))
    return make_comparison(grid.moved(make_affine(SHAPES[request.param], 0)))


def assert_the_transform_node_agrees(review, comparison):
    grid = comparison.followup.grid
    fixed = grid.to_points(np.argwhere(np.ones(grid.shape))[::37])
    placed = to_world(review.data("transform"), swap_ras_lps(comparison.transform.map_points(fixed)))
    assert np.linalg.norm(placed - swap_ras_lps(fixed), axis=1).max() < 0.01


def test_the_transform_node_puts_the_baseline_where_the_library_did(desktop):
    assert_the_transform_node_agrees(add_review(), head_comparison())


def test_a_saved_scene_reopens_whole_on_any_grid(desktop, made, tmp_path):
    if made.followup.grid.is_2d:  # the made displacements are of a millimetre, and would fold so small a picture
        made = replace(made, transform=replace(made.transform, spline=None))
    review = Logic().add(made)
    assert_the_transform_node_agrees(review, made)
    review.reject(7)
    expected, before = review.stored.comparison(), decisions(review)
    desktop.save_bundle(tmp_path / "Zoë's scene.mrb")
    desktop.open_bundle(tmp_path / "Zoë's scene.mrb")
    [review] = Logic().reviews()
    assert decisions(review) == before
    assert_the_transform_node_agrees(review, made)
    assert_same_result(replace(review.stored.comparison(), review=None), replace(expected, review=None))
    review.accept(7)
    np.testing.assert_array_equal(review.stored.image("appearance").array, made.appearance.array)


def test_a_scene_of_format_1_opens(desktop):
    desktop.open_bundle(Path(__file__).with_name("format_1.mrb"))
    [review] = Logic().reviews()
    assert [decision for _, decision, _ in decisions(review)] == ["accepted", "", "rejected"]
    assert review.stored.comparison().totals["all"].count == 2


def test_a_scene_of_a_later_format_is_refused(desktop):
    add_review().node.SetAttribute(roles.MARK, str(roles.FORMAT + 1))
    with pytest.raises(InputError, match="later PathReg"):
        Logic().reviews()


def test_each_run_has_its_own_folder_and_keeps_its_review(desktop):
    first = add_review()
    first.reject(1)
    second, hierarchy = add_review(), desktop.scene.GetSubjectHierarchyNode()
    for review, name in ((first, "Comparison 1"), (second, "Comparison 2")):
        items = (hierarchy.GetItemByDataNode(review.data(role)) for role in roles.ROLES)
        assert {hierarchy.GetItemName(hierarchy.GetItemParent(item)) for item in items} == {name}
    assert (first.totals["all"].count, second.totals["all"].count) == (1, 2)


def test_a_failure_while_adding_leaves_the_scene_as_it_was(desktop, monkeypatch):
    def fail(*arguments):
        raise MemoryError

    before = data_nodes()
    monkeypatch.setattr(building, "colour_volumes", fail)
    with pytest.raises(MemoryError):
        add_review()
    assert data_nodes() == before and not slicer.util.getNodesByClass("vtkMRMLScriptedModuleNode")


def test_segments_appearance_and_table_follow_a_rejection(desktop):
    review, labels = add_review(), head_comparison().segments.array
    np.testing.assert_array_equal(segment(review, "darker"), labels == 2)
    review.reject(2)
    np.testing.assert_array_equal(segment(review, "rejected"), labels == 2)
    np.testing.assert_array_equal(slicer.util.arrayFromVolume(review.data("appearance")) != 0, labels == 1)
    assert not segment(review, "darker").any()
    assert [review.data("table").GetCellText(row, 5) for row in (0, 1)] == ["undecided", "rejected"]


def test_edits_and_the_users_own_segment_survive_recutting_and_saving(desktop, tmp_path):
    review = add_review()
    half = segment(review, "brighter")
    half[26:] = False
    paint(review, "brighter", half)
    review.data("segmentation").GetSegmentation().AddEmptySegment("mine")
    paint(review, "mine", head_pair().lesions == 2)
    desktop.save_bundle(tmp_path / "scene.mrb")
    desktop.open_bundle(tmp_path / "scene.mrb")
    [review] = Logic().reviews()
    for threshold in (1, 0.05):
        review.set_threshold(threshold)
    assert review.totals["brighter"].size == pytest.approx(half.sum() * review.stored.grid.voxel_size)
    assert segment(review, "brighter").sum() == half.sum()
    assert segment(review, "mine").sum() == (head_pair().lesions == 2).sum()


def test_two_logic_objects_see_each_others_decisions(desktop):
    panel = add_review()
    [console] = Logic().reviews()
    console.reject(1)
    panel.accept(2)
    assert [decision for _, decision, _ in decisions(console)] == ["rejected", "accepted"]


def test_a_missed_finding_grows_from_a_point(desktop):
    found = head_comparison()
    evidence = found.evidence.with_array(found.evidence.array * (found.segments.array != 2))
    review = Logic().add(replace(found, evidence=evidence, findings=found.findings[:1]))
    assert review.add_finding(DARK_RAS).decision == "added"
    grown, truth = segment(review, "darker"), head_pair().lesions == 2
    assert 2 * (grown & truth).sum() / (grown.sum() + truth.sum()) > 0.85


def test_an_export_holds_the_reviewed_state_and_opens_again(desktop, tmp_path):
    review = add_review()
    review.reject(1)
    review.export(tmp_path / "out")
    [row] = csv.DictReader((tmp_path / "out/lesions.csv").read_text().splitlines())
    assert (row["id"], row["decision"]) == ("2", "undecided")
    assert "1 rejected and left out" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert load_result(tmp_path / "out").totals["brighter"].count == 0
    assert decisions(Logic().open_folder(tmp_path / "out")) == decisions(review)


def test_a_registration_folder_is_refused(desktop, grid, tmp_path):
    make_registration(grid).save(tmp_path / "out")
    with pytest.raises(InputError, match="not a comparison"):
        Logic().open_folder(tmp_path / "out")


def test_a_moved_result_volume_is_not_exported_in_the_wrong_place(desktop, tmp_path):
    review = add_review()
    review.data("jacobian").SetOrigin(1, 2, 3)
    with pytest.raises(InputError, match="Jacobian 1” has been moved"):
        review.export(tmp_path / "out")


def test_a_refused_decision_is_not_half_made(desktop):
    review = add_review()
    review.data("appearance").SetOrigin(1, 2, 3)
    with pytest.raises(InputError, match="has been moved"):
        review.reject(1)
    assert review.totals["all"].count == 2


def test_findings_survive_being_turned_into_surfaces(desktop):
    review = add_review()
    size = review.totals["all"].size
    review.data("segmentation").CreateClosedSurfaceRepresentation()
    review.data("segmentation").SetSourceRepresentationToClosedSurface()
    review.data("segmentation").RemoveBinaryLabelmapRepresentation()
    assert (review.totals["all"].count, review.totals["all"].size) == (2, pytest.approx(size, rel=0.1))
