"""The errors of nodes, against `pathreg tre` on their saved files."""

import numpy as np
import pytest
import slicer
import vtk

from PathRegLib import tre
from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import apply_affine
from PathRegSlicer.check.logic import Logic
from PathRegSlicer.scene.volumes import RAS_LPS
from Testing.module.made_checks import KINDS, TURN, add_case, add_points, itk_transform, load_transform, points_in, save
from Testing.module.made_scenes import put_under

pytestmark = pytest.mark.usefixtures("desktop")


def assert_same(found, expected, before=True):
    assert found.after_mm == pytest.approx(expected.after_mm, abs=1e-5)
    assert not before or found.before_mm == pytest.approx(expected.before_mm, abs=1e-5)
    assert found.outside.tolist() == expected.outside.tolist()


@pytest.mark.parametrize("with_scans", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_errors_equal_those_of_the_saved_files_also_beyond_the_field(tmp_path, kind, with_scans):
    case = add_case(tmp_path, kind, count=60, margin=-0.1)
    suffixes = {"transform": ".h5", "fixed_points": ".mrk.json", "moving_points": ".mrk.json"}
    files = [save(case[role], tmp_path / (role + suffix)) for role, suffix in suffixes.items()]
    scans = {f"{side}_image": save(case[side], tmp_path / f"{side}.nrrd") for side in ("fixed", "moving") if with_scans}
    expected = tre(*files, **scans).tre
    found = Logic().check(**case if with_scans else {role: case[role] for role in suffixes}).tre
    assert_same(found, expected)
    assert found.mapped == pytest.approx(expected.mapped, abs=1e-5)
    assert (found.notes, found.tolerance_mm) == (expected.notes, pytest.approx(expected.tolerance_mm))
    assert found.after.max_mm < 3 and found.outside.any() == (with_scans or kind != "linear")


@pytest.mark.parametrize("applied_to", [("moving",), ("moving_points",), ("moving", "moving_points")])
def test_a_transform_that_is_applied_counts_once(tmp_path, applied_to):
    case = add_case(tmp_path, "composite")
    expected = Logic().check(**case).tre
    for role in applied_to:
        case[role].SetAndObserveTransformNodeID(case["transform"].GetID())
    assert_same(Logic().check(**case).tre, expected)


@pytest.mark.parametrize("side", ["fixed", "moving"])
def test_other_parents_count_as_the_views_show_them(tmp_path, side):
    case = add_case(tmp_path, "bspline")
    expected = Logic().check(**case).tre
    for node in (case[side], case[f"{side}_points"]):
        node.ApplyTransformMatrix(slicer.util.vtkMatrixFromArray(np.linalg.inv(TURN)))
        put_under(node, TURN)
    assert_same(Logic().check(**case).tre, expected)
    if side == "moving":  # as the review's transform is applied: to the outermost parent
        for role in ("moving", "moving_points"):
            case[role].GetParentTransformNode().SetAndObserveTransformNodeID(case["transform"].GetID())
        assert_same(Logic().check(**case).tre, expected)


def test_a_transforms_parents_are_part_of_it_unless_they_carry_the_fixed_side_too(tmp_path):
    case = add_case(tmp_path, "grid")
    expected = Logic().check(**case).tre
    put_under(case["transform"], TURN)
    for role in ("fixed", "fixed_points"):
        case[role].SetAndObserveTransformNodeID(case["transform"].GetTransformNodeID())
    assert_same(Logic().check(**case).tre, expected)
    for role in ("fixed", "fixed_points"):
        case[role].HardenTransform()
    assert_same(Logic().check(**case).tre, expected, before=False)


def test_an_edited_field_is_read_again(tmp_path):
    case, logic = add_case(tmp_path, "grid"), Logic()
    before = logic.check(**case).tre.mapped
    slicer.util.arrayFromGridTransform(case["transform"])[..., 0] += 1
    slicer.util.arrayFromGridTransformModified(case["transform"])
    assert logic.check(**case).tre.mapped - before == pytest.approx(np.tile([-1, 0, 0], (12, 1)))


@pytest.mark.parametrize("kind", ["linear", "bspline"])
def test_an_inverted_transform_gets_the_hint_and_fits_the_swapped_lists(tmp_path, kind):
    case = add_case(tmp_path, kind, miss_mm=0, margin=0.25)
    case["transform"].Inverse()
    assert "direction reversed" in Logic().check(**case, tolerance=0.5).tre.hints[0]
    check = Logic().check(case["transform"], case["moving_points"], case["fixed_points"])
    assert check.tre.after.max_mm < 0.02 and bool(check.run.notes) == (kind == "bspline")


def test_a_thin_plate_is_evaluated_by_slicer():
    fixed, moving = add_points(points_in()), add_points(points_in() + np.random.default_rng(0).normal(0, 2, (12, 3)))
    plate, ends = vtk.vtkThinPlateSplineTransform(), (vtk.vtkPoints(), vtk.vtkPoints())
    for node, points in zip((fixed, moving), ends, strict=True):
        node.GetControlPointPositionsWorld(points)
    plate.SetBasisToR()
    plate.SetSourceLandmarks(ends[0])
    plate.SetTargetLandmarks(ends[1])
    transform = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLTransformNode")
    transform.SetAndObserveTransformFromParent(plate)
    check = Logic().check(transform, fixed, moving)
    assert check.tre.after.max_mm < 1e-3 and "Only Slicer" in check.run.notes[0]


def test_lists_in_the_wrong_axes_get_the_hint(tmp_path):
    case = add_case(tmp_path)
    case["moving_points"].ApplyTransformMatrix(slicer.util.vtkMatrixFromArray(RAS_LPS))
    assert "RAS and LPS flipped in the moving list" in Logic().check(**case).tre.hints[0]


def test_without_a_transform_the_points_are_compared_where_they_lie():
    check = Logic().check(None, add_points(points_in()), add_points(apply_affine(TURN, points_in())))
    assert check.tre.after == check.tre.before and "No transform" in check.run.notes[0]


@pytest.mark.parametrize("kind", ["", "Linear", "BSpline", "Grid"])
def test_a_new_empty_transform_or_scan_moves_nothing(kind):
    empty = [slicer.mrmlScene.AddNewNodeByClass(f"vtkMRML{name}Node") for name in (f"{kind}Transform", "ScalarVolume")]
    errors = Logic().check(empty[0], add_points(points_in()), add_points(points_in() + 1), fixed=empty[1]).tre
    assert errors.after_mm == pytest.approx(errors.before_mm)


def test_what_cannot_be_checked_is_refused_in_a_sentence(tmp_path):
    transform, points = load_transform(itk_transform("linear"), tmp_path), add_points(points_in())
    with pytest.raises(InputError, match="two different point lists"):
        Logic().check(transform, points, points)
    with pytest.raises(InputError, match="“Empty” has no points"):
        Logic().check(transform, points, add_points(np.empty((0, 3)), "Empty"))
    with pytest.raises(InputError, match="positive"):
        Logic().check(transform, points, add_points(points_in()), tolerance=-1)
    points.SetAndObserveTransformNodeID(transform.GetID())
    with pytest.raises(InputError, match="swap the sides"):
        Logic().check(transform, points, add_points(points_in()))
