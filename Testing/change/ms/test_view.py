from types import SimpleNamespace

import numpy as np
import pytest
import torch

from PathRegLib.change.ms import cautions as module
from PathRegLib.change.ms.features import features
from PathRegLib.change.ms.old_lesions import old_lesions
from PathRegLib.change.ms.subtraction import SubtractionMethod
from PathRegLib.change.ms.tissues import Tissues
from PathRegLib.change.ms.view import Slices, View
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform
from PathRegLib.progress import SILENT
from Testing.made_flairs import GRID, anatomy_of, healthy, noisy, offsets, stored
from Testing.made_geometry import volume

SMALL = Grid.axial((6, 24, 24), (3, 1, 1))
ONES = np.ones(SMALL.shape)


@pytest.fixture(scope="module")
def tissues():
    return Tissues.of(anatomy_of(healthy()).volume)


def view_of(own=ONES, other=ONES, blur=(0, 0, 0)):
    context = torch.tensor([1.0, 1, 0, 0]).view(4, 1, 1, 1).expand(4, *SMALL.shape)
    return View(volume(own, SMALL), volume(other, SMALL), context, np.array(blur, float))


def test_tissues_share_out_each_voxel(tissues):
    assert torch.allclose(tissues.shares.sum(0), torch.tensor(1.0), atol=1e-5) and tissues.shares.min() > -1e-5


@pytest.mark.parametrize(
    ("shape", "slice_mm", "normal"), [((100, 128, 104), 2, 2), ((50, 128, 104), 3, 2), ((100, 128, 39), 4, 0)]
)
def test_slices_are_the_thick_ones_or_else_axial(tissues, shape, slice_mm, normal):
    scan = healthy().nearest_on(GRID.resized(shape))
    grid = Slices(anatomy_of(stored(scan, (1, 2, 0))), tissues).grid
    assert grid.spacing == pytest.approx((slice_mm, 1, 1), rel=0.02) and abs(grid.direction[normal, 0]) == 1


def test_white_matter_is_one_in_both_scans_whatever_their_units_and_shading(tissues):
    shading = np.exp(offsets() / 500)
    own, other = (
        anatomy_of(Image(noisy(healthy(), axis).array * shading[..., axis] * gain, GRID))
        for axis, gain in ((0, 0.01), (1, 9))
    )
    view = Slices(own, tissues).beside(other, Transform())
    white = view.context[1] > 0.8
    assert (view.own.values[white] - 1).abs().median() < 0.04
    assert (view.own.values - view.other.values)[white].abs().nanmedian() < 0.02


def test_features_are_finite_and_mark_missing_data():
    other = ONES.copy()
    other[0] = np.nan
    maps = features(view_of(ONES * 50, other, (1, -0.5, 0.5)))
    assert maps.shape == (8, *SMALL.shape) and maps.abs().max() <= 4
    assert (maps[-1, 0] == -1).all() and (maps[-1, 1:] > 0).all()


def test_subtraction_tells_new_from_enlarging():
    own, other = ONES.copy(), ONES.copy()
    own[2:4, 2:8, 2:8] = own[2:4, 12:22, 12:22] = other[2:4, 14:20, 14:20] = 1.6
    view = view_of(own, other)
    beliefs = SubtractionMethod().judge(view, SILENT)
    assert beliefs.grown[2, 4, 4] > beliefs.enough and beliefs.grown[2, 17, 17] < 0
    assert old_lesions(view)[2, 17, 15] and not old_lesions(view)[2, 4, 4]


@pytest.mark.parametrize(
    ("view", "cortex", "words"),
    [
        (view_of(), 1.2, []),
        (view_of(blur=(9, 0, 0)), 1.2, ["thick"]),
        (view_of(other=1 + 0.4 * np.random.default_rng(0).normal(size=SMALL.shape)), 1.2, ["noise"]),
        (view_of(), 1.45, ["contrast"]),
        (view_of(other=np.where(np.indices(SMALL.shape)[0] < 3, np.nan, 1)), 1.2, ["50% of the follow-up's brain"]),
    ],
    ids=["alike", "blur", "noise", "contrast", "unseen"],
)
def test_each_caution_has_its_own_cause(monkeypatch, view, cortex, words):
    monkeypatch.setattr(module, "contrasts", lambda head: (head.cortex, 0.3))
    notes = module.cautions((view, view_of()), [SimpleNamespace(cortex=value) for value in (1.2, cortex)])
    assert all(word in note for word, note in zip(words, notes, strict=True))
