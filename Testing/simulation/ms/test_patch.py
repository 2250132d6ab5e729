from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from PathRegLib.geometry.morphology import connected_parts
from PathRegLib.geometry.warping import displaced
from PathRegLib.simulation.fields import random_field
from PathRegLib.simulation.ms import patch as module
from PathRegLib.simulation.ms.lesions import History
from PathRegLib.simulation.ms.patch import random_patch
from Testing.made_flairs import white_scene, without_artefacts
from Testing.made_geometry import seeds

SHAPE = (8, 32, 32)
SCENES = {"thin": white_scene(1.0), "thick": white_scene(5.0), "pair": white_scene(3.0, is_pair=True)}
each_scene = pytest.mark.parametrize("scene", SCENES.values(), ids=SCENES)


def patches(scene, count):
    return (random_patch(scene, [], SHAPE, np.random.default_rng(seed)) for seed in range(count))


def central(scene):
    """Every patch is cut around the middle."""
    scene = replace(scene)
    vars(scene)["random_place"] = lambda random: np.array(scene.own.shape) // 2
    return scene


def one_lesion(monkeypatch, own, other):
    """Each is a contrast and the radius of a column through the patch."""

    def lesions(tissue, *_):
        radius = torch.hypot(*torch.meshgrid(*(torch.arange(32) - 15.5,) * 2, indexing="ij")).expand_as(tissue)
        yield History(own[0] * (radius < own[1]), other[0] * (radius < other[1]), own > other)

    without_artefacts(monkeypatch)
    monkeypatch.setattr(module, "random_lesions", lesions)


@given(st.sampled_from(list(SCENES)), seeds)
def test_a_patch_is_consistent_and_repeatable(name, seed):
    patch, again = (random_patch(SCENES[name], [], SHAPE, np.random.default_rng(seed)) for _ in range(2))
    assert patch.own.shape == patch.grid.shape == SHAPE and patch.own.dtype == patch.other.dtype == torch.float32
    assert torch.equal(patch.other.nan_to_num(), again.other.nan_to_num()) and torch.equal(patch.grown, again.grown)
    assert patch.grid.spacing[0] >= 2 and np.isfinite(patch.blur).all()
    assert patch.context.min() >= 0 and patch.context.max() <= 1.001 and patch.weight.min() >= 0
    assert (patch.own + patch.other)[patch.weight > 0].isfinite().all()
    assert not (patch.enlarged & ~patch.grown).any()


def test_the_scene_is_left_as_it_was():
    scene = central(white_scene(4.0))
    scene.own[14:17, 55:65, 55:65], scene.lesions[14:17, 55:65, 55:65] = 1.5, 1
    before = scene.own.copy()
    assert sum(patch.grown.sum() for patch in patches(scene, 10)) and np.array_equal(scene.own, before)


@each_scene
def test_what_is_marked_is_brighter_in_the_own_scan(scene, monkeypatch):
    without_artefacts(monkeypatch)
    gains = [
        np.nanmean((patch.own - patch.other).numpy()[box][part])
        for patch in patches(central(scene), 40)
        for box, part in connected_parts((patch.grown & (patch.weight > 0)).numpy())
    ]
    assert len(gains) > 25 and np.mean(np.array(gains) > 0.03) > 0.9


@each_scene
@pytest.mark.parametrize(
    ("own", "other", "grown", "enlarged"),
    [((0.5, 6), (0, 0), 1, 0), ((0.5, 6), (0.5, 3), 1, 1), ((0.5, 6), (0.5, 6), 0, 0), ((0.5, 3), (0.5, 6), 0, 0)],
    ids=["new", "growing", "stable", "shrinking"],
)
def test_each_fate_has_its_truth(scene, monkeypatch, own, other, grown, enlarged):
    one_lesion(monkeypatch, own, other)
    area = np.pi * (own[1] ** 2 - other[1] ** 2)
    for patch in patches(central(scene), 3):
        assert patch.grown[4].sum() == pytest.approx(grown * area, rel=0.1)
        assert torch.equal(patch.enlarged, patch.grown * bool(enlarged))


@pytest.mark.parametrize("name", ["thin", "thick", "pair"])
def test_growth_around_a_faint_lesion_is_enlargement(name, monkeypatch):
    one_lesion(monkeypatch, (0.5, 6), (0.17, 3))
    assert all(patch.enlarged.any() for patch in patches(central(SCENES[name]), 3))


@pytest.mark.parametrize("slice_mm", [1.0, 5.0])
def test_a_lifted_lesion_leaves_no_trace_in_the_other_visit(slice_mm, monkeypatch):
    scene = central(white_scene(slice_mm))
    box = np.s_[round(60 / slice_mm) : round(65 / slice_mm), 56:64, 56:64]
    scene.own[box], scene.lesions[box] = 1.8, 1
    without_artefacts(monkeypatch)
    monkeypatch.setattr(module, "random_lesions", lambda *_: ())
    monkeypatch.setattr(module, "lifted_lesion", lambda tissue, *_: History(tissue - 1, 0 * tissue, True))
    traces = [(patch.other - 1).nan_to_num().abs().max() for patch in patches(scene, 20) if patch.grown.any()]
    assert traces and max(traces) < 0.03


def test_a_real_pairs_truth_stays_on_its_voxels(monkeypatch):
    scene = white_scene(3.0, is_pair=True)
    scene = central(replace(scene, own=scene.own.copy()))
    scene.own[20, 56:59, 60:66], scene.grown[20, 56:59, 60:66] = 1.5, True
    scene.own[19, 62:65, 56:58], scene.unsure[19, 62:65, 56:58] = 0.5, True
    without_artefacts(monkeypatch)
    monkeypatch.setattr(module, "random_lesions", lambda *_: ())
    for patch in patches(scene, 12):
        assert patch.grown.sum() == 18 and torch.equal(patch.grown, patch.own > 1.2)
        assert (patch.own < 0.7).sum() == 6 and not patch.weight[patch.own < 0.7].any()


def test_the_slip_tells_how_the_other_visit_was_read_however_the_patch_is_turned(monkeypatch):
    scene = white_scene(3.0, is_pair=True)
    texture = (0.6 + 0.08 * random_field(scene.own.shape, 2.0, np.random.default_rng(0))).numpy()
    without_artefacts(monkeypatch)
    monkeypatch.setattr(module, "random_lesions", lambda *_: ())
    millimetres = torch.tensor([1.5, 1, -2]).view(3, 1, 1, 1).expand(3, *SHAPE)
    monkeypatch.setattr(module, "misalignment", lambda *_: millimetres)
    for patch in patches(central(replace(scene, own=texture, other=texture)), 12):
        assert (displaced(patch.own[None, None], patch.slip[None])[0, 0] - patch.other).nan_to_num().abs().max() < 1e-4
