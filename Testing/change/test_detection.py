"""Detection on scans that are aligned already, so that the engine plays no part."""

import numpy as np
import pytest

from PathRegLib.change.cutting import Cutter
from PathRegLib.change.noncorrespondence_method import NonCorrespondenceMethod
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform
from PathRegLib.progress import SILENT
from PathRegLib.registration.pair import Pair
from PathRegLib.simulation.followup import Lesion, Visit, simulate_followup
from Testing.made_geometry import CPU
from Testing.made_heads import HEAD, SLICE, head

ALIGNED = Visit(degrees=0, shift_mm=0, warp_rms_mm=0, scale=10, interpolation_order=1)
either_grid = pytest.mark.parametrize("grid", [HEAD, SLICE], ids=["3d", "2d"])


def detect(followup, baseline):
    changes = NonCorrespondenceMethod().detect(Pair.of(followup, baseline, CPU), Transform(), SILENT)
    return changes, Cutter(changes.evidence, changes.difference).findings()


def with_lesions(grid):
    lesions = [
        Lesion(tuple(grid.centre + offset), 26, contrast)
        for offset, contrast in (((32, -18, 0), 0.7), ((-32, 20, 0), -0.7))
    ]
    return simulate_followup(head(grid), lesions, ALIGNED, 0)


@either_grid
def test_new_lesions_are_outlined_and_their_offset_is_in_follow_up_units(grid):
    simulated = with_lesions(grid)
    changes, findings = detect(simulated.followup, simulated.baseline)
    offsets = simulated.followup.array - simulate_followup(head(grid), [], ALIGNED, 0).followup.array
    assert sorted(finding.kind.name for finding in findings) == ["brighter", "darker"]
    for finding in findings:
        truth = simulated.lesions == {"brighter": 1, "darker": 2}[finding.kind.name]
        assert 2 * truth[finding.box][finding.mask].sum() / (truth.sum() + finding.mask.sum()) > 0.85
        assert changes.difference.array[truth].mean() == pytest.approx(offsets[truth].mean(), rel=0.2)


@either_grid
def test_noise_bias_and_contrast_are_not_change(grid):
    simulated = simulate_followup(head(grid), [], ALIGNED, 0)
    assert detect(simulated.followup, simulated.baseline)[1] == ()


@pytest.mark.parametrize("lack", ["cropped", "no data"])
def test_what_the_baseline_lacks_is_not_compared(lack):
    simulated = with_lesions(HEAD)
    baseline = simulated.baseline.cropped(np.s_[:, :, :28])
    if lack == "no data":
        baseline = simulated.baseline.with_array(np.where(np.arange(56) < 28, simulated.baseline.array, np.nan))
    changes, findings = detect(simulated.followup, baseline)
    assert [finding.kind.name for finding in findings] == ["darker"]
    assert not changes.difference.array[..., 29:].any()


@pytest.mark.parametrize("order", [1, -1], ids=["thick baseline", "thick follow-up"])
def test_thicker_slices_are_not_change(order):
    thin = head(Grid.axial((144, 96, 80), (1, 2, 2)))
    thick = Image(thin.array.reshape(24, 6, 96, 80).mean(axis=1), thin.grid.resized((24, 96, 80)))
    random = np.random.default_rng(0)
    scans = [scan.with_array(random.normal(scan.array, 6)) for scan in (thin, thick)]
    assert detect(*scans[::order])[1] == ()
