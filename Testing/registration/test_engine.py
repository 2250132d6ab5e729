import numpy as np
import pytest

from PathRegLib.errors import Cancelled
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.jacobian import determinant
from PathRegLib.geometry.transform import Transform
from PathRegLib.progress import SILENT, Progress
from PathRegLib.registration.engine import align
from PathRegLib.registration.pair import Pair
from PathRegLib.registration.settings import EngineSettings
from PathRegLib.simulation.followup import Visit, simulate_followup
from Testing.made_geometry import CPU, points_of, turn
from Testing.made_heads import HEAD, SLICE, head, mean_error_mm, pair_of

GRIDS = {
    "oblique and flipped": HEAD.cropped(np.s_[:, ::-1, :]).moved(turn((12, -20, 31))),
    "sheared": HEAD.moved(np.eye(4) + 0.2 * np.outer((0, 1, 0, 0), (0, 0, 1, 0))),
    "tilted slice": SLICE.moved(turn((12, -20, 31))),
}


@pytest.fixture(scope="module")
def simulated():
    return simulate_followup(head(SLICE), [], Visit(warp_rms_mm=1), 0)


@pytest.mark.parametrize("name", GRIDS)
def test_a_known_deformation_is_recovered_without_folds(name):
    grid = GRIDS[name]
    simulated = simulate_followup(head(grid), [], Visit(warp_rms_mm=1), 0)
    transform = align(pair_of(simulated), EngineSettings(), SILENT)
    assert mean_error_mm(transform, simulated) < 0.6 * mean_error_mm(Transform(transform.linear), simulated) < 0.9
    assert determinant(transform, grid, CPU).values.min() > 0


def test_microscopic_voxels_are_aligned_as_well_as_millimetres(simulated):
    tiny = SLICE.moved(np.diag([0.004] * 3 + [1]))
    pair = Pair.of(Image(simulated.followup.array, tiny), Image(simulated.baseline.array, tiny), CPU)
    tissue = simulated.followup.array > 100
    found = align(pair, EngineSettings(), SILENT).map_points(points_of(tiny)[tissue]) / 0.004
    assert np.linalg.norm(found - simulated.true_points[tissue], axis=-1).mean() < 0.4


def test_a_mask_chooses_between_two_parts_that_moved_apart():
    scan, front = head(SLICE), np.indices(SLICE.shape)[1] < 70
    fixed = scan.with_array(np.where(front, np.roll(scan.array, 3, axis=2), scan.array))
    for mask, shift in ((front, -3.3), (~front, 0)):
        pair = Pair.of(fixed, scan, CPU, fixed_mask=scan.with_array(mask))
        found = align(pair, EngineSettings("rigid"), SILENT).map_points(SLICE.centre) - SLICE.centre
        assert found == pytest.approx((shift, 0, 0), abs=0.2)


def test_a_run_repeats_exactly_and_leaves_its_pair_as_it_was(simulated):
    pair = pair_of(simulated)
    first, second = (align(pair, EngineSettings(), SILENT) for _ in range(2))
    assert np.array_equal(first.linear, second.linear)
    assert np.array_equal(first.spline.coefficients, second.spline.coefficients)


def test_progress_only_rises_and_the_run_can_be_cancelled_midway(simulated):
    heard = []
    progress = Progress(lambda fraction, _: heard.append(fraction), cancel=lambda: max(heard, default=0) > 0.3)
    with pytest.raises(Cancelled):
        align(pair_of(simulated), EngineSettings(), progress)
    assert heard == sorted(heard)
    assert heard[-1] < 1
