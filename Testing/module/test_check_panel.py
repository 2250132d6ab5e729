"""PathReg Check's panel and views, clicked through as a user would."""

import gc
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
import slicer

from PathRegLib import load_result, tre
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.landmarks import other_axes
from PathRegSlicer.scene.layout import CHECK_LAYOUT, FIXED_VIEW, MOVING_VIEW, layout_node
from PathRegSlicer.scene.volumes import add_volume
from Testing.made_pairs import HEAD, head_comparison
from Testing.module.made_checks import GRID, add_case, add_points, points_in, save
from Testing.module.made_scenes import add_pair, add_review, data_nodes

CENTRE = (220, 280)


@pytest.fixture
def panel(desktop):
    return desktop.load_module("PathRegCheck").panel


@pytest.fixture
def case(desktop, panel, tmp_path):
    return choose(desktop, panel, add_case(tmp_path, "composite"))


def choose(desktop, panel, nodes):
    for role, node in nodes.items():
        panel.choices.nodes[role].setCurrentNode(node)
    settle(desktop, panel)
    return nodes


def settle(desktop, panel):
    desktop.wait_until(lambda: not any(timer.isActive() for timer in (panel._settle, panel._update, panel._fit)))


def rows(panel, column):
    table = panel.results.list.table
    return [table.item(row, column).text() for row in range(table.rowCount)]


def world(points, row):
    return np.array(points.GetNthControlPointPositionWorld(row))


def shown_in(node):
    names = ("Red", FIXED_VIEW, MOVING_VIEW)
    return [name for name in names if node.GetDisplayNode().IsDisplayableInView(f"vtkMRMLSliceNode{name}")]


def in_plane(view, point, columns):
    node = slicer.app.applicationLogic().GetSliceLogicByLayoutName(view).GetSliceNode()
    return point + columns * slicer.util.arrayFromVTKMatrix(node.GetXYToRAS())[:3, 0]


def red_pixels(desktop):
    picture = desktop.render(MOVING_VIEW).astype(int)
    return np.argwhere((picture[..., 0] > 240) & (picture[..., 1] < 80))


@pytest.mark.parametrize("applied", [False, True])
def test_a_row_centres_both_views_and_a_drag_updates_before_it_ends(desktop, panel, case, applied):
    for role in ("moving", "moving_points") * applied:
        case[role].SetAndObserveTransformNodeID(case["transform"].GetID())
    assert "is within the tolerance of 2.5 mm" in panel.results.summary.verdict.text
    panel.results.list.table.setCurrentCell(3, 0)
    for view, role in ((FIXED_VIEW, "fixed_points"), (MOVING_VIEW, "moving_points")):
        assert desktop.pixel_of(view, world(case[role], 3)) == pytest.approx(CENTRE, abs=1)
    assert not len(red_pixels(desktop))
    before, start, seen = rows(panel, 2), world(case["moving_points"], 3), []

    def look():
        seen.extend([rows(panel, 2), panel.results.summary.cells[2][4].text, red_pixels(desktop)])

    desktop.drag(MOVING_VIEW, start, in_plane(MOVING_VIEW, start, 60), look)
    errors, largest, line = seen
    assert [row for row in range(12) if errors[row] != before[row]] == [3]
    assert largest == errors[3] == f"{panel.logic.check(**case).tre.after_mm[3]:.2f}"
    assert np.ptp(line[:, 1]) == pytest.approx(60, abs=15) and rows(panel, 3)[3] == "above tolerance"
    panel.choices.lines.click()
    settle(desktop, panel)
    assert not len(red_pixels(desktop))


@pytest.mark.parametrize("applied", [False, True])
def test_pairs_are_placed_in_turn_and_their_files_give_the_same_errors(desktop, panel, tmp_path, applied):
    case = add_case(tmp_path)
    if applied:
        case["moving"].SetAndObserveTransformNodeID(case["transform"].GetID())
    choose(desktop, panel, {role: case[role] for role in ("fixed", "moving", "transform")})
    panel.placing.button.click()
    for row in range(2):
        assert f"L{row + 1} on the fixed scan" in panel.placing.prompt.text
        desktop.click(MOVING_VIEW, other_axes(GRID.centre))  # the wrong view takes no click
        desktop.click(FIXED_VIEW, world(case["fixed_points"], row))
        desktop.wait_until(lambda: "moving scan" in panel.placing.prompt.text, 5)
        desktop.click(MOVING_VIEW, world(case["fixed_points" if applied else "moving_points"], row))
        desktop.wait_until(lambda: "fixed scan" in panel.placing.prompt.text, 5)
    desktop.click(FIXED_VIEW, world(case["fixed_points"], 2))
    desktop.wait_until(lambda: "moving scan" in panel.placing.prompt.text, 5)
    desktop.click(
        MOVING_VIEW, world(case["fixed_points" if applied else "moving_points"], 2), "Right"
    )  # takes the half pair back
    desktop.wait_until(lambda: not panel.placing.button.checked, 5)
    settle(desktop, panel)

    lists = panel.choices.selection.lists
    files = [save(node, tmp_path / f"{side}.mrk.json") for side, node in enumerate(lists)]
    errors = tre(tmp_path / "loaded.h5", *files).tre
    assert rows(panel, 0) == ["L1", "L2"] and not errors.notes and errors.after.max_mm < 3
    assert rows(panel, 2) == [f"{error:.2f}" for error in errors.after_mm]
    assert [len(slicer.util.getNodesByClass(f"vtkMRMLMarkups{kind}Node")) for kind in ("", "Display")] == [4, 4]
    assert not desktop.errors


def test_an_unplaced_point_is_named_and_asked_for_first(desktop, panel, case):
    place = world(case["moving_points"], 4)
    case["moving_points"].UnsetNthControlPointPosition(4)
    settle(desktop, panel)
    assert "not placed on both scans: 'P5'" in panel.results.summary.notes.text and "P5" not in rows(panel, 0)
    panel.placing.button.click()
    assert "P5 on the moving scan" in panel.placing.prompt.text
    desktop.click(MOVING_VIEW, place)
    desktop.wait_until(lambda: "P5" in rows(panel, 0), 5)
    slicer.util.selectModule("Welcome")
    assert not panel.placing.button.checked and case["fixed_points"].GetNumberOfControlPoints() == 12


def test_unequal_lists_and_duplicates_are_explained_in_the_panel(desktop, panel, case):
    case["moving_points"].RemoveNthControlPoint(2)
    settle(desktop, panel)
    notes = panel.results.summary.notes
    assert "without a partner: 'P3' (“Pair by: Name”" in notes.text
    assert not rows(panel, 0) and not panel.results.export.enabled
    panel.choices.lists["pair_by"].currentIndex = 1
    case["fixed_points"].SetNthControlPointPosition(0, *world(case["fixed_points"], 1))
    settle(desktop, panel)
    assert len(rows(panel, 0)) == 11 and "Duplicate positions" in notes.text and not desktop.errors


def test_the_worst_pair_is_deleted_from_its_own_row_of_each_list_unless_locked(desktop, panel, case):
    case["moving_points"].SetNthControlPointPosition(5, *world(case["moving_points"], 5) + 9)
    case["moving_points"].SwapControlPoints(5, 8)
    case["fixed_points"].SetLocked(True)
    settle(desktop, panel)
    for _ in range(2):
        panel.results.worst.click()
        panel.results.delete.click()
        case["fixed_points"].SetLocked(False)
        settle(desktop, panel)
    assert len(desktop.errors) == 1 and "is locked" in desktop.errors[0]
    assert len(rows(panel, 0)) == 11 and "P6" not in rows(panel, 0) and not any(rows(panel, 3))
    assert not panel.results.delete.enabled


def test_points_that_are_shown_apart_from_their_scan_can_be_joined(desktop, panel, case):
    before = rows(panel, 2)
    case["moving"].SetAndObserveTransformNodeID(case["transform"].GetID())
    settle(desktop, panel)
    assert "shows them apart" in panel.results.summary.notes.text
    panel.placing.button.click()
    assert "put them on it first" in desktop.errors[0] and not panel.placing.button.checked
    panel.results.join.click()
    settle(desktop, panel)
    assert not panel.results.summary.notes.text and rows(panel, 2) == before


@pytest.mark.parametrize("applied", [False, True])
def test_the_checkerboard_is_seamless_only_where_the_transform_aligns(desktop, panel, tmp_path, applied):
    case = add_case(tmp_path)
    if applied:
        case["moving"].SetAndObserveTransformNodeID(case["transform"].GetID())
    choose(desktop, panel, {role: case[role] for role in ("fixed", "moving", "transform")})

    def middle(checkerboard):
        panel.choices.checkerboard.checked = checkerboard
        settle(desktop, panel)
        for role in ("fixed", "moving"):
            case[role].GetDisplayNode().SetAutoWindowLevel(False)
            case[role].GetDisplayNode().SetWindowLevel(600, 400)
        return desktop.render(FIXED_VIEW)[140:300, 200:360, 0].astype(int)

    assert abs(middle(True) - middle(False)).max() < 8
    middle(True)
    panel.views.node(0).SetSliceOffset(panel.views.node(0).GetSliceOffset() + 10)
    case["transform"].Inverse()
    differs = abs(middle(True) - middle(False)) > 2
    assert 0.35 < differs.mean() < 0.6


def test_a_picture_of_one_slice_takes_pairs_and_the_checkerboard(desktop, panel):
    grid = Grid.axial((1, 80, 100), 0.01)
    pixels = np.indices(grid.shape, np.float32)[2]
    scans = {side: add_volume(Image(sign * pixels, grid), side) for side, sign in (("fixed", 1), ("moving", -1))}
    choose(desktop, panel, scans)
    panel.placing.button.click()
    for view, prompt, column in ((FIXED_VIEW, "moving scan", 30), (MOVING_VIEW, "fixed scan", 50)):
        desktop.click(view, other_axes(grid.to_points((0, 40, column))))
        desktop.wait_until(lambda prompt=prompt: prompt in panel.placing.prompt.text, 5)
    panel.placing.button.click()
    plain = desktop.render(FIXED_VIEW)
    panel.choices.checkerboard.click()
    settle(desktop, panel)
    assert float(rows(panel, 2)[0]) == pytest.approx(0.2, abs=0.005) and rows(panel, 3) == ["above tolerance"]
    assert len(red_pixels(desktop)) and (desktop.render(FIXED_VIEW) != plain).mean() > 0.3


def test_the_plots_are_drawn_once_their_section_is_open(desktop, panel, case):
    assert all(picture.pixmap.isNull() for picture in panel.plots.pictures)
    panel.plots.box.collapsed = False
    desktop.wait_until(lambda: not panel.plots.timer.isActive())
    assert all(picture.pixmap.height() > 150 for picture in panel.plots.pictures)


def test_export_writes_the_table_and_report_without_node_names(desktop, panel, case, tmp_path):
    desktop.folders.append(tmp_path)
    panel.results.export.click()
    folder = tmp_path / "pathreg-check-1"
    assert [f"{error:.2f}" for error in load_result(folder).tre.after_mm] == rows(panel, 2)
    assert (folder / "landmarks.csv").is_file() and desktop.opened_urls[0].endswith("report.html")
    assert not any(b"Secret" in path.read_bytes() for path in folder.iterdir())


def test_a_scene_reopens_in_a_new_slicer_as_it_was_left(desktop, panel, case, tmp_path):
    panel.choices.tolerance.value, panel.choices.checkerboard.checked, panel.choices.squares.value = 0.75, True, 9
    panel.results.worst.click()
    settle(desktop, panel)
    before, pictures = [rows(panel, column) for column in range(4)], list(map(desktop.render, CHECK_LAYOUT.names))
    desktop.save_bundle(tmp_path / "scene.mrb")
    assert shown_in(case["moving_points"]) == ["Red", MOVING_VIEW]
    desktop.restart()
    desktop.open_bundle(tmp_path / "scene.mrb")  # without the module, the points show in the usual views
    assert "Red" in shown_in(slicer.util.getNode("Secret fixed"))
    desktop.restart()
    panel = desktop.load_module("PathRegCheck").panel
    desktop.open_bundle(tmp_path / "scene.mrb")
    settle(desktop, panel)
    assert [rows(panel, column) for column in range(4)] == before
    for name, picture in zip(CHECK_LAYOUT.names, pictures, strict=True):
        assert abs(desktop.render(name).astype(int) - picture).mean() < 0.5
    CHECK_LAYOUT.leave()
    settle(desktop, panel)
    assert len(slicer.util.getNodesByClass("vtkMRMLVolumeNode")) == 2
    assert not any(node.GetDisplayNode().GetViewNodeIDs() for node in panel.choices.selection.lists)


def test_another_layout_takes_back_all_that_the_views_added(desktop, panel, tmp_path):
    case = add_case(tmp_path)
    case["fixed_points"].GetDisplayNode().AddViewNodeID("vtkMRMLSliceNodeRed")
    before = data_nodes()
    panel.choices.checkerboard.checked = True
    choose(desktop, panel, case)
    layout_node().SetViewArrangement(layout_node().SlicerLayoutOneUpRedSliceView)
    settle(desktop, panel)
    assert panel.views is None and len(rows(panel, 0)) == 12
    assert not [node for node in map(desktop.scene.GetNodeByID, data_nodes() - before) if "Slice" not in node.GetName()]
    assert case["fixed_points"].GetDisplayNode().GetViewNodeIDs() == ("vtkMRMLSliceNodeRed",)
    panel.show.click()
    assert CHECK_LAYOUT.is_shown


def test_closing_the_scene_while_placing_leaves_no_observer(desktop, panel, case):
    panel.placing.button.click()
    panel.choices.checkerboard.checked = True
    settle(desktop, panel)
    parts = [weakref.ref(part) for part in (panel.views, panel.views.lines, panel.views._board, panel.placing._picker)]
    desktop.scene.Clear(False)
    settle(desktop, panel)
    gc.collect()
    assert not any(part() for part in parts)  # an observer would keep its owner alive
    for node in (*case.values(), layout_node()):
        node.Modified()
    assert not panel._update.isActive() and not rows(panel, 0) and not CHECK_LAYOUT.is_shown


@pytest.mark.parametrize("role", ["fixed", "moving", "transform", "moving_points"])
def test_a_deleted_node_is_not_replaced_by_its_neighbour(desktop, panel, case, role):
    panel.placing.button.click()
    panel.choices.checkerboard.checked = True
    settle(desktop, panel)
    desktop.scene.RemoveNode(case[role])
    settle(desktop, panel)
    assert panel.choices.nodes[role].currentNode() is None and not panel.placing.button.checked
    assert len(rows(panel, 0)) == 12 * (role != "moving_points") and not desktop.errors


def test_a_review_is_preselected_and_keeps_its_own_views(desktop):
    reviewing = desktop.load_module("PathReg").panel
    review, scans = add_review(), add_pair()
    for scan in scans:
        review.node.AddNodeReferenceID("scans", scan.GetID())
    reviewing.begin(review)
    panel = desktop.load_module("PathRegCheck", at_startup=False).panel
    settle(desktop, panel)
    chosen = panel.choices.selection
    assert (chosen.moving, chosen.fixed, chosen.transform) == (*scans, review.data("transform"))
    assert CHECK_LAYOUT.is_shown and MOVING_VIEW not in shown_in(review.data("segmentation"))
    lists = add_points(points_in(HEAD)), add_points(head_comparison().transform.map_points(points_in(HEAD)))
    assert panel.logic.check(chosen.transform, *lists).tre.after.max_mm < 1e-4
    panel.choices.swap.click()
    assert panel.choices.selection.fixed is scans[0]
    slicer.util.selectModule("PathReg")
    settle(desktop, panel)
    assert panel.views is None and desktop.render("PathRegFollowup").any()


def test_the_self_test_passes_without_torch_and_leaves_the_scene_as_it_was():
    script = """
import sys
from Testing.desktop import start
desktop = start()
import PathRegCheck, slicer
assert not {"SimpleITK", "scipy"} & set(sys.modules)
sys.modules["torch"] = None
desktop.load_module("PathRegCheck")
assert "jinja2" not in sys.modules
slicer.selfTests["PathRegCheck"]()
assert not slicer.util.getNodesByClass("vtkMRMLMarkupsNode") and not desktop.errors
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
