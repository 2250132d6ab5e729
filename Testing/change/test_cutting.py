import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from PathRegLib.change.cutting import Cutter
from PathRegLib.geometry.image import Image
from Testing.made_geometry import GRIDS, seeds

GRID = GRIDS["oblique"]
SURE, FAINT, DARK = np.s_[2:5, 2:6, 2:6], np.s_[2:5, 6:9, 2:6], np.s_[9:14, 18:22, 0:4]


def cutter_of(*regions):
    """Each region is a box, its evidence and its difference."""
    evidence, difference = np.zeros((2, *GRID.shape), np.float32)
    for box, belief, offset in regions:
        evidence[box], difference[box] = belief, offset
    return Cutter(Image(evidence, GRID), Image(difference, GRID))


def described(findings):
    return [(finding.id, finding.kind.name, int(finding.mask.sum())) for finding in findings]


@pytest.fixture
def cutter():
    return cutter_of((SURE, 0.9, 5), (FAINT, 0.3, 5), (DARK, 0.7, -5))


@pytest.mark.parametrize(
    ("threshold", "wanted"),
    [
        (0.95, []),
        (0.8, [(1, "brighter", 48)]),
        (0.7, [(1, "brighter", 48), (2, "darker", 80)]),
        (np.float64(0.7), [(1, "brighter", 48), (2, "darker", 80)]),
        (0.2, [(1, "brighter", 84), (2, "darker", 80)]),
        (0, [(1, "brighter", 84), (2, "darker", 80)]),
    ],
)
def test_findings_grow_and_multiply_as_the_threshold_falls(cutter, threshold, wanted):
    assert described(cutter.findings(threshold)) == wanted


def test_no_evidence_gives_no_findings():
    assert cutter_of((SURE, 0, 5)).findings(0) == ()
    assert cutter_of().finding_at(GRID.centre) is None


def test_touching_bright_and_dark_regions_stay_apart():
    found = cutter_of((SURE, 0.8, 5), (FAINT, 0.9, -5)).findings()
    assert [(each.kind.name, each.box, round(each.confidence, 3)) for each in found] == [
        ("darker", FAINT, 0.9),
        ("brighter", SURE, 0.8),
    ]


def test_noise_of_the_other_sign_does_not_split_a_finding():
    assert described(cutter_of((SURE, 0.9, 5), (np.s_[3, 3, 2:6], 0.9, -2)).findings()) == [(1, "brighter", 48)]


def test_of_equally_sure_findings_the_larger_comes_first():
    found = cutter_of((SURE, 0.999, 5), (DARK, 0.998, -5)).findings()
    assert described(found) == [(1, "darker", 80), (2, "brighter", 48)]


@pytest.mark.parametrize(
    ("index", "wanted"),
    [
        ((3, 3, 3), [(1, "brighter", 48)]),
        ((3, 7, 3), [(1, "brighter", 84)]),
        ((13.4, 21.4, -0.4), [(1, "darker", 80)]),
        ((7, 12, 9), []),
        ((-1, -1, 1), []),
    ],
)
def test_a_seed_picks_the_region_under_it_even_a_faint_one(cutter, index, wanted):
    assert described(filter(None, [cutter.finding_at(GRID.to_points(index))])) == wanted


@given(seeds, st.floats(0.05, 1))
def test_findings_cover_the_evidence_above_the_threshold_once_each(seed, threshold):
    signed = ndimage.zoom(np.random.default_rng(seed).uniform(-1, 1, (2, 2, 3)), (7, 11, 6), order=0).astype(np.float32)
    painted = np.zeros(GRID.shape)
    for finding in Cutter(Image(np.abs(signed), GRID), Image(signed, GRID)).findings(threshold):
        painted[finding.box] += finding.mask * {"brighter": 1, "darker": -1}[finding.kind.name]
    assert np.array_equal(painted, np.sign(signed) * (np.abs(signed) >= threshold))
