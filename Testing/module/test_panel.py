"""The panel, clicked through as a user would."""

import importlib.util
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import slicer

from PathRegLib import load_result
from PathRegLib.simulation.phantom import head_phantom
from PathRegSlicer import requirements
from PathRegSlicer.scene import roles
from PathRegSlicer.scene.layout import BASELINE_VIEW, FOLLOWUP_VIEW
from Testing.made_pairs import HEAD, head_comparison, head_pair
from Testing.module.made_scenes import DARK_RAS, add_pair, data_nodes, decisions, paint, segment


@pytest.fixture
def panel(desktop):
    return desktop.load_module("PathReg").panel


@pytest.fixture
def reviewing(desktop, panel, tmp_path):
    head_comparison().save(tmp_path / "result")
    desktop.folders.append(tmp_path / "result")
    panel.reviews.open.click()
    desktop.process_events()
    return panel


def choose(panel, volumes):
    for name, volume in zip(("baseline", "followup"), volumes, strict=True):
        panel.choices.nodes[name].setCurrentNode(volume)
    return volumes


def rows(panel, column):
    table = panel.findings.list.table
    return [table.item(row, column).text() for row in range(table.rowCount)]


def test_from_choosing_volumes_to_export(desktop, panel, tmp_path):
    assert not panel.running.compare.enabled
    for volume in choose(panel, add_pair()):
        volume.SetAttribute("DICOM.instanceUIDs", "1.2.3")
    desktop.dicom_instances["1.2.3"] = {"0010,0010": "Secret^Name"}
    panel.running.compare.click()
    desktop.wait_until(lambda: panel.running.bar.value > 0)
    desktop.wait_until(lambda: panel.running.job is None)
    assert rows(panel, 1) == ["Turned brighter", "Turned darker"]
    assert "good" in panel.reviews.verdict.text

    desktop.press("X")
    assert desktop.pixel_of(BASELINE_VIEW, DARK_RAS) == pytest.approx((220, 280), abs=8)
    desktop.press("A")
    assert rows(panel, 4) == ["rejected", "accepted"]
    assert "brighter" not in panel.findings.list.totals.text

    for name in ("", "pathreg-review-1"):  # the second export must not replace the first
        desktop.folders.append(tmp_path)
        panel.reviews.export.click()
        assert [finding.decision for finding in load_result(tmp_path / name).findings] == ["accepted"]
    assert not any(b"Secret" in path.read_bytes() for path in tmp_path.glob("*.*"))
    assert len(desktop.opened_urls) == 2 and not desktop.errors


@pytest.mark.parametrize("how", ["cancel", "close the scene"])
def test_a_stopped_job_leaves_no_process_file_or_node(desktop, panel, how):
    choose(panel, add_pair())
    before = data_nodes()
    panel.running.compare.click()
    job = panel.running.job
    if how == "cancel":
        panel.running.cancel.click()
        assert data_nodes() == before and "Cancelled" in panel.running.status.text
    else:
        desktop.scene.Clear(False)
    assert job.finished and not job.folder.exists()
    assert panel.running.job is None and not desktop.errors


def test_a_failed_alignment_is_a_plain_message_with_names_as_text(desktop, panel):
    baseline, _ = choose(panel, add_pair(replace(head_pair(), baseline=head_phantom(HEAD, seed=2))))
    baseline.SetName("<b>scan")
    panel.running.compare.click()
    desktop.wait_until(lambda: desktop.errors)
    assert "&lt;b&gt;scan” could not be aligned" in desktop.errors[0]
    assert panel.views is None and panel.running.compare.visible


@pytest.mark.parametrize("meant", [False, True])
def test_two_patients_are_compared_only_with_consent(desktop, panel, meant):
    for volume in choose(panel, add_pair()):
        volume.SetAttribute("DICOM.instanceUIDs", volume.GetName())
        desktop.dicom_instances[volume.GetName()] = {"0010,0020": volume.GetName()}
    desktop.answers.append(meant)
    panel.running.compare.click()
    assert "different patient IDs" in desktop.questions[0]
    assert (panel.running.job is not None) == meant


@pytest.mark.parametrize("consent", [False, True])
def test_torch_is_installed_only_with_consent(desktop, panel, monkeypatch, consent):
    choose(panel, add_pair())
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name, *rest: None if name == "torch" else find(name, *rest))
    desktop.answers.append(consent)
    panel.running.compare.click()
    assert bool(desktop.installed_packages) == (panel.running.job is not None) == consent


def test_an_old_torch_gets_the_numpy_it_needs(desktop, monkeypatch):
    monkeypatch.setattr(requirements, "_release", {"torch": (2, 2), "numpy": (2, 4)}.get)
    desktop.answers.append(True)
    requirements.ensure_torch()
    assert "<2" in desktop.installed_packages[0]


def test_the_slider_recuts_and_a_click_adds_what_it_dropped(desktop, panel):
    found = head_comparison()
    faint = found.evidence.with_array(found.evidence.array * (1 - 0.7 * (found.segments.array == 2)))
    panel.begin(panel.logic.add(replace(found, evidence=faint, findings=found.findings[:1])))
    for position, expected in ((80, ["1", "2"]), (50, ["1"])):
        panel.findings.sensitivity.value = position
        assert rows(panel, 0) == expected
    before = data_nodes()
    panel.findings.add.click()
    desktop.click(FOLLOWUP_VIEW, DARK_RAS)
    desktop.wait_until(lambda: not panel.findings.add.checked)
    panel.findings.sensitivity.value = 80
    assert rows(panel, 4) == ["undecided", "added"]
    assert data_nodes() == before


def test_leaving_place_mode_adds_nothing(desktop, reviewing):
    reviewing.findings.add.click()
    slicer.app.applicationLogic().GetInteractionNode().SwitchToViewTransformMode()
    desktop.wait_until(lambda: not reviewing.findings.add.checked)
    assert len(rows(reviewing, 0)) == 2 and not slicer.util.getNodesByClass("vtkMRMLMarkupsNode")


def test_edits_in_segment_editor_are_listed_on_return_and_keys_rest_meanwhile(desktop, reviewing):
    review = reviewing.views.review
    reviewing.findings.edit.click()
    assert slicer.util.getModuleWidget("SegmentEditor").editor.segmentationNode() is review.data("segmentation")
    assert not desktop.press("X")
    half = segment(review, "brighter")
    half[26:] = False
    paint(review, "brighter", half)
    slicer.util.selectModule("PathReg")
    assert sorted(rows(reviewing, 4)) == ["edited", "undecided"]


@pytest.mark.parametrize(("keys", "expected"), [("", ["", "edited"]), ("X", ["rejected", "rejected"])])
def test_undo_in_segment_editor_reaches_back_to_the_last_decision_only(desktop, reviewing, keys, expected):
    review = reviewing.views.review
    reviewing.findings.edit.click()
    editor = slicer.util.getModuleWidget("SegmentEditor").editor
    editor.saveStateForUndo()
    paint(review, "darker", segment(review, "rejected"))
    slicer.util.selectModule("PathReg")
    for key in keys:
        desktop.press(key)
    editor.undo()
    assert [finding.decision for finding in review.findings] == expected


def test_flicker_alternates_and_ends_on_the_baseline(desktop, reviewing):
    layers = slicer.app.applicationLogic().GetSliceLogicByLayoutName(BASELINE_VIEW).GetSliceCompositeNode()
    reviewing.display.flicker.click()
    desktop.wait_until(lambda: layers.GetForegroundOpacity() == 1)
    reviewing.display.flicker.click()
    assert layers.GetForegroundOpacity() == 0


def test_a_scene_reopens_in_a_new_slicer_as_it_was_left(desktop, reviewing, tmp_path):
    choose(reviewing, add_pair())
    desktop.press("X")
    reviewing.findings.sensitivity.value = 30
    reviewing.display.overlay.currentIndex = 3
    before, picture = decisions(reviewing.views.review), desktop.render(FOLLOWUP_VIEW)
    desktop.save_bundle(tmp_path / "scene.mrb")
    desktop.restart()
    panel = desktop.load_module("PathReg").panel
    desktop.open_bundle(tmp_path / "scene.mrb")
    assert decisions(panel.views.review) == before
    assert (panel.findings.sensitivity.value, panel.findings.list.current) == (30, 2)
    assert panel.choices.nodes["followup"].currentNode().GetName() == "Later"
    assert abs(desktop.render(FOLLOWUP_VIEW).astype(int) - picture).mean() < 0.5


def test_switching_between_comparisons_shows_each_ones_decisions(desktop, reviewing):
    desktop.press("X")
    reviewing.begin(reviewing.logic.add(head_comparison()))
    assert rows(reviewing, 4) == ["undecided", "undecided"]
    reviewing.reviews.selector.currentIndex = 0
    assert rows(reviewing, 4) == ["rejected", "undecided"]


def test_after_importing_a_scene_the_list_and_the_views_show_one_review(desktop, reviewing, tmp_path):
    desktop.press("X")
    desktop.save_bundle(tmp_path / "scene.mrb")
    reviewing.views.review.accept(1)
    desktop.scene.ReadFromMRB(str(tmp_path / "scene.mrb"), False)
    desktop.wait_until(lambda: reviewing.views)
    layers = slicer.app.applicationLogic().GetSliceLogicByLayoutName(FOLLOWUP_VIEW).GetSliceCompositeNode()
    assert layers.GetBackgroundVolumeID() == reviewing.views.review.data("followup").GetID()
    assert rows(reviewing, 4)[0] == "rejected"
    assert [
        (review.findings[0].decision, review.data("segmentation").GetDisplayVisibility())
        for review in reviewing.logic.reviews()
    ] == [("accepted", 0), ("rejected", 1)]


def test_a_result_names_its_scans_and_is_not_covered_by_the_region_box(desktop, panel):
    baseline, _ = choose(panel, add_pair())
    box = desktop.scene.AddNewNodeByClass("vtkMRMLMarkupsROINode")
    box.CreateDefaultDisplayNodes()
    box.SetCenter(DARK_RAS)
    box.SetSize(400, 400, 400)
    panel.choices.nodes["region"].setCurrentNode(box)
    panel.running.compare.click()
    desktop.wait_until(lambda: panel.running.job is None)
    assert not box.GetDisplayVisibility() and "Only the inside" in panel.reviews.verdict.text
    assert panel.reviews.selector.currentText == "Comparison 1: Earlier → Later"
    desktop.scene.RemoveNode(baseline)
    desktop.wait_until(lambda: panel.reviews.selector.currentText == "Comparison 1")


def test_deleting_a_reviews_nodes_empties_the_panel_and_leaves_nothing_hidden(desktop, reviewing):
    review = reviewing.views.review
    for node in [review.data(role) for role in roles.ROLES]:
        desktop.scene.RemoveNode(node)
    desktop.process_events()
    assert reviewing.views is None and not reviewing.reviews.export.enabled
    assert not desktop.scene.IsNodePresent(review.node)
    assert desktop.render("Red").size  # the usual views are back


def test_a_deleted_input_is_not_replaced_by_its_neighbour(desktop, panel):
    desktop.scene.RemoveNode(choose(panel, add_pair())[1])
    assert panel.choices.nodes["followup"].currentNode() is None and not panel.running.compare.enabled


def test_a_folder_without_a_result_is_a_message(desktop, panel, tmp_path):
    desktop.folders.append(tmp_path)
    panel.reviews.open.click()
    assert "not a PathReg result folder" in desktop.errors[0]


def test_samples_fill_the_selectors_also_when_the_module_was_dragged_in(desktop):
    panel = desktop.load_module("PathReg", at_startup=False).panel
    assert "PathRegSimulatedPair" in desktop.samples
    panel.choices.samples[0].click()
    assert panel.choices.nodes["followup"].currentNode().GetName() == "Simulated follow-up"
    desktop.downloads |= {"MRBrainTumor1": lambda: add_pair()[0], "MRBrainTumor2": lambda: add_pair()[1]}
    panel.choices.samples[1].click()
    assert panel.choices.nodes["baseline"].currentNode().GetName() == "Earlier"


def test_the_self_test_passes(desktop, panel):
    slicer.selfTests["PathReg"]()
    assert len(roles.review_nodes()) == 1


def test_opening_the_module_loads_no_slow_library_and_a_review_needs_no_torch(tmp_path):
    head_comparison().save(tmp_path / "result")
    script = """
import sys
from Testing.desktop import start
panel = start().load_module("PathReg").panel
assert not {"torch", "SimpleITK", "scipy", "jinja2"} & set(sys.modules)
panel.begin(panel.logic.open_folder(sys.argv[1]))
panel.findings.sensitivity.value = 80
assert "torch" not in sys.modules and panel.findings.list.numbers
"""
    command = [sys.executable, "-c", script, tmp_path / "result"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
