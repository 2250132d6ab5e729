import base64
import io
import re
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

from PathRegLib.change.findings import BRIGHTER
from PathRegLib.geometry.grid import Grid
from PathRegLib.report.closeups import draw_closeup
from PathRegLib.report.overviews import Overviews
from PathRegLib.report.pictures import Picture, outline_path
from Testing.made_results import make_comparison, make_finding


def pixels(picture):
    return np.asarray(PIL.Image.open(io.BytesIO(base64.b64decode(picture.uri.split(",")[1]))), float)


@pytest.fixture
def lesion():
    """A bright block on texture, in thick sagittal slices with flipped axes. The baseline has other units."""
    grid = Grid.axial((40, 60, 5), (1.5, -1, 5))
    finding = make_finding(grid, 1, BRIGHTER, (8, 40, 3), (4, 6, 1))
    tissue = np.random.default_rng(0).uniform(80, 120, grid.shape)
    tissue[-1] = 0
    change = np.zeros(grid.shape)
    change[finding.box] = 90 * finding.mask
    comparison = make_comparison(grid)
    image = comparison.followup.with_array
    scans = {"followup": tissue + change, "baseline_warped": 7 * tissue - 1000, "difference": change}
    return replace(comparison, findings=(finding,), **{name: image(array) for name, array in scans.items()})


def test_the_outline_surrounds_the_lesion_and_windows_match(lesion):
    overviews = Overviews(lesion)
    closeup = draw_closeup(lesion, lesion.findings[0], overviews.plane, overviews.window)
    baseline, followup, difference = map(pixels, closeup.panels)
    assert closeup.caption == "sagittal slice 4 of 5"

    shown = closeup.panels[2]
    corners = np.array(re.findall(r"M(\d+) (\d+)", shown.outline), int)[:, ::-1]
    corners = corners * difference.shape / (shown.rows, shown.columns)
    bright = np.argwhere(difference > 190)
    np.testing.assert_allclose([bright.min(0), bright.max(0)], [corners.min(0), corners.max(0)], atol=5)
    assert np.ptp(bright[:, 0]) == pytest.approx(np.ptp(bright[:, 1]), abs=5)  # 6 mm each way
    assert np.median(difference) == pytest.approx(128, abs=1)
    assert np.median(np.abs(followup - baseline)) < 2


def test_the_jacobian_is_clear_at_one_red_above_and_blue_below(lesion):
    def redness(ratio):
        lesion.jacobian.array[:] = ratio
        colours = pixels(Overviews(lesion).jacobians()[0])
        return np.median(colours[..., 0] - colours[..., 2])

    assert redness(0.8) < -50 < redness(1) == 0 < 50 < redness(1.2)


def test_the_checkerboard_takes_half_its_tiles_from_each_scan(lesion):
    aligned = pixels(Overviews(lesion).checkerboards()[0])
    overviews = Overviews(lesion)
    lesion.baseline_warped.array[:] = -1000
    assert pixels(overviews.checkerboards()[0]).mean() == pytest.approx(aligned.mean() / 2, rel=0.05)


def test_an_outline_follows_voxel_edges():
    assert outline_path(np.array([[0, 1, 1], [0, 0, 0]], bool)) == "M1 0H3M1 1H3M1 0V1M3 0V1"


@pytest.mark.parametrize(("spacing", "percent", "label"), [(1, 20, "20 mm"), (0.004, 25, "100 µm")])
def test_the_scale_bar_is_a_round_length(spacing, percent, label):
    picture = Picture.of(np.zeros((10, 100), np.uint8), np.array([3, spacing]), 64)
    assert picture.scale_bar == (pytest.approx(percent), label)


def test_soft_tissue_change_is_visible_on_ct(lesion):
    lesion.followup.array[-2:], lesion.followup.array[-5:-2] = -1000, 1500
    overviews = Overviews(lesion)
    followup = pixels(draw_closeup(lesion, lesion.findings[0], overviews.plane, overviews.window).panels[1])
    assert followup.max() - np.median(followup) > 35
