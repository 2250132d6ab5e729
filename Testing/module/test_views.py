"""What real slice views show."""

from dataclasses import replace

import numpy as np
import pytest
import slicer
from scipy.spatial.transform import Rotation

from PathRegLib.geometry.grid import Grid, make_affine
from PathRegSlicer.logic import Logic
from PathRegSlicer.scene.layout import BASELINE_VIEW, FOLLOWUP_VIEW
from PathRegSlicer.scene.views import Views
from Testing.made_pairs import head_comparison
from Testing.made_results import make_comparison
from Testing.module.made_scenes import BRIGHT_RAS, DARK_RAS, add_review

HEALTHY_RAS = BRIGHT_RAS + np.array([0, -45, 0])


def shown(review):
    views = Views(review)
    views.fit()
    views.centre_on(1)
    return views


def colour(desktop, view, ras):
    row, column = desktop.pixel_of(view, ras)
    return desktop.render(view)[row - 2 : row + 3, column - 2 : column + 3].mean(axis=(0, 1))


def warmth(pixel):
    return pixel[0] - pixel[2]


def test_healthy_tissue_looks_alike_in_both_views_and_the_lesion_does_not(desktop):
    shown(add_review()).set_overlay("none")
    left, right = (desktop.render(view)[..., 0].astype(float) for view in (BASELINE_VIEW, FOLLOWUP_VIEW))
    assert np.median(np.abs(left - right)[left > 40]) < 10
    assert (right - left)[220, 280] > 50  # the view's centre


def test_dragging_one_window_moves_the_other_and_leaves_an_overlays_alone(desktop):
    review = add_review()
    views = shown(review)
    baseline, followup, overlay = (
        review.data(r).GetDisplayNode() for r in ("baseline_warped", "followup", "difference")
    )
    widths = baseline.GetWindow(), overlay.GetWindow()
    followup.SetWindow(followup.GetWindow() / 2)
    overlay.SetWindow(1)
    assert (2 * baseline.GetWindow(), overlay.GetWindow()) == pytest.approx(widths)
    views.close()


@pytest.mark.parametrize("overlay", ["segments", "appearance", "subtraction"])
def test_overlays_are_warm_where_brighter_cool_where_darker_and_clear_elsewhere(desktop, overlay):
    views = shown(add_review())
    views.set_overlay("none")
    plain = colour(desktop, FOLLOWUP_VIEW, HEALTHY_RAS)
    views.set_overlay(overlay)
    assert warmth(colour(desktop, FOLLOWUP_VIEW, BRIGHT_RAS)) > 15
    assert warmth(colour(desktop, FOLLOWUP_VIEW, DARK_RAS)) < -15
    np.testing.assert_allclose(colour(desktop, FOLLOWUP_VIEW, HEALTHY_RAS), plain, atol=1)


@pytest.mark.parametrize(("ratio", "sign"), [(0.8, -1), (0.96, 0), (1.04, 0), (1.06, 1), (5, 1)])
def test_the_jacobian_is_clear_around_no_change_and_in_air(desktop, ratio, sign):
    found = head_comparison()
    even = found.jacobian.with_array(np.full_like(found.jacobian.array, ratio))
    shown(Logic().add(replace(found, jacobian=even))).set_overlay("jacobian")
    assert np.sign(round(warmth(colour(desktop, FOLLOWUP_VIEW, HEALTHY_RAS)))) == sign
    assert warmth(colour(desktop, FOLLOWUP_VIEW, BRIGHT_RAS + np.array([-40, 65, 0]))) == 0


def test_an_overlay_brings_its_legend_in_words_also_after_reopening(desktop, tmp_path):
    add_review()
    desktop.save_bundle(tmp_path / "scene.mrb")
    desktop.open_bundle(tmp_path / "scene.mrb")
    [review] = Logic().reviews()
    views = shown(review)
    colours = review.data("tissue_jacobian").GetDisplayNode().GetColorNode()
    assert [colours.GetColorName(index) for index in (2, 4, 6)] == ["shrank 20%", "no change", "grew 20%"]
    margin = np.s_[:, -40:]
    assert not desktop.render(FOLLOWUP_VIEW)[margin].any()
    views.set_overlay("jacobian")
    assert desktop.render(FOLLOWUP_VIEW)[margin].any()


def test_fading_turns_the_left_view_into_the_follow_up_and_the_grid_can_be_drawn(desktop):
    views = shown(add_review())
    views.set_overlay("none")
    views.set_fade(1)
    np.testing.assert_allclose(desktop.render(BASELINE_VIEW), desktop.render(FOLLOWUP_VIEW), atol=2)
    views.show_grid(True)
    picture = desktop.render(BASELINE_VIEW).astype(int)
    assert 0.02 < (picture[..., 1] - picture[..., 0] > 50).mean() < 0.4


def test_the_views_scroll_together(desktop):
    shown(add_review())
    left, right = map(slicer.app.applicationLogic().GetSliceLogicByLayoutName, (BASELINE_VIEW, FOLLOWUP_VIEW))
    left.StartSliceOffsetInteraction()
    left.SetSliceOffset(50)
    left.EndSliceOffsetInteraction()
    assert right.GetSliceOffset() == pytest.approx(50)


def test_oblique_sagittal_slices_are_shown_in_their_own_plane(desktop):
    tilt = make_affine(Rotation.from_euler("yz", (10, 15), degrees=True).as_matrix(), 0)
    grid = Grid.axial((30, 30, 8), (1, 1, 4)).moved(tilt)
    shown(Logic().add(make_comparison(grid)))
    node = slicer.app.applicationLogic().GetSliceLogicByLayoutName(FOLLOWUP_VIEW).GetSliceNode()
    normal = slicer.util.arrayFromVTKMatrix(node.GetSliceToRAS())[:3, 2] * (-1, -1, 1)
    assert abs(normal @ grid.direction[:, 2]) == pytest.approx(1)


def test_only_the_shown_reviews_segments_are_drawn(desktop):
    first = add_review()
    shown(first).close()
    second = add_review()
    second.reject(1)
    shown(second)
    assert warmth(colour(desktop, FOLLOWUP_VIEW, BRIGHT_RAS)) == 0
