"""Zones, sides and volumes, from tissues that are known exactly."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from PathRegLib.change.ms.alignment import check_agreement
from PathRegLib.change.ms.atrophy import volumes
from PathRegLib.change.ms.places import zones_on
from PathRegLib.change.ms.tissues import BRAIN, Tissues
from PathRegLib.change.zones import RIGHT, Zone
from PathRegLib.errors import AlignmentError
from PathRegLib.geometry.bspline import SplineField, knots_covering
from PathRegLib.geometry.grid import Grid, apply_affine
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume
from PathRegLib.networks.head import Tissue
from PathRegLib.simulation.deformation import mass_effect
from PathRegLib.simulation.painting import LabelledHead, random_palette
from Testing.made_flairs import label_map
from Testing.made_geometry import points_of, turn

LABELS = label_map()
CENTRE = LABELS.grid.centre
UPRIGHT = Grid.axial((76, 92, 92), 2, CENTRE - (75, 91, 75))  # the head lies to one side


def tissues_after(motion):
    palette = random_palette("flair", np.random.default_rng(0))
    scan, labels = LabelledHead(LABELS).painted(palette, UPRIGHT.moved(np.linalg.inv(motion)))
    return Tissues(Volume(scan, UPRIGHT), F.one_hot(labels.long(), len(Tissue)).movedim(-1, 0).float().contiguous())


@pytest.fixture(scope="module")
def tissues():
    return tissues_after(np.eye(4))


def codes_at(zones, motion, *offsets):
    indices = zones.grid.to_indices(apply_affine(motion, CENTRE + np.array(offsets))).round().astype(int)
    return zones.array[tuple(indices.T)].tolist()


def test_each_zone_lies_by_its_tissue_on_any_grid(tissues):
    zones = zones_on(UPRIGHT.resized((50, 184, 150)).permuted((2, 0, 1)).cropped(np.s_[::-1, :, :]), tissues)
    expected = {
        (30, -20, 20): Zone.DEEP_WHITE_MATTER,
        (26, 0, -8): Zone.DEEP_GREY_MATTER,
        (57, 0, 0): Zone.JUXTACORTICAL,
        (-10, 0, 8): Zone.PERIVENTRICULAR + RIGHT,
        (-10, 25, -36): Zone.INFRATENTORIAL + RIGHT,
        (-70, 0, 0): Zone.OUTSIDE,
    }
    assert codes_at(zones, np.eye(4), *expected) == list(expected.values())


@pytest.mark.parametrize("degrees", [(0, 0, 0), (10, 0, 20), (0, 0, -30)], ids=str)
def test_the_sides_follow_a_turned_head(degrees):
    motion = turn(degrees, CENTRE)
    zones = zones_on(UPRIGHT, tissues_after(motion))
    codes = codes_at(zones, motion, (6, -55, 5), (6, 55, 5), (-6, -55, 5), (-6, 55, 5))
    assert [code >= RIGHT for code in codes] == [False, False, True, True]


def test_without_a_transform_the_volumes_are_the_tissues_own(tissues):
    found = volumes(tissues, Transform(), LABELS.grid)
    assert found["brain"] == pytest.approx([tissues.millilitres(*BRAIN)] * 2, rel=0.01)
    assert found["ventricles"] == pytest.approx([tissues.millilitres(Tissue.VENTRICLES)] * 2, rel=0.03)


def test_a_swelling_of_the_ventricles_is_taken_from_the_brain(tissues):
    knots = knots_covering(LABELS.grid, 6)
    push = mass_effect(points_of(knots) - CENTRE - (0, 0, 8), 18, 1.5, False)
    transform = Transform(spline=SplineField(knots, np.moveaxis(push, -1, 0)))
    ventricles = points_of(UPRIGHT)[tissues.labels == Tissue.VENTRICLES]
    expected = np.linalg.det(np.eye(3) + transform.spline.gradient_at(ventricles)).mean()
    (brain, later_brain), (fluid, later_fluid) = volumes(tissues, transform, LABELS.grid).values()
    assert expected < 0.85 and fluid / later_fluid == pytest.approx(expected, abs=0.02)
    assert 0 < brain - later_brain < later_fluid - fluid  # the rest pushes the surface out


def test_alignments_that_disagree_are_a_failure(tissues):
    motion = turn((3, 0, 5), CENTRE, (9, 0, 0))
    forward, backward = Transform(motion), Transform(np.linalg.inv(motion))
    check_agreement(tissues, forward, backward)
    for wrong in ((Transform(), backward), (forward, Transform())):
        with pytest.raises(AlignmentError):
            check_agreement(tissues, *wrong)


def test_shares_are_zero_beyond_the_scan(tissues):
    shares = tissues.shares_on(UPRIGHT.moved(turn((0, 0, 0), shift=(400, 0, 0))), [BRAIN])
    assert torch.equal(shares, torch.zeros(1, *UPRIGHT.shape))
