import numpy as np
import pytest

from PathRegLib.evaluation.misalignment import measure_misalignment
from PathRegLib.evaluation.overlay import Overlay
from PathRegLib.geometry.grid import make_affine
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform
from PathRegLib.registration.pair import Pair
from PathRegLib.simulation.followup import Lesion, Visit, simulate_followup
from Testing.made_geometry import CPU, points_of, turn
from Testing.made_heads import HEAD, SLICE, head, pair_of
from Testing.made_pairs import reordered

STILL = Visit(degrees=0, shift_mm=0, warp_rms_mm=0)


def misalignment(pair, linear):
    return measure_misalignment(Overlay.of(pair, Transform(linear)))


@pytest.fixture(scope="module", params=[HEAD, SLICE], ids=["3d", "2d"])
def still(request):
    return simulate_followup(head(request.param), [], STILL, 0)


@pytest.mark.parametrize("mm", [0, 1, 4.5, 8])
def test_a_shift_is_measured_in_millimetres(still, mm):
    found = misalignment(pair_of(still), turn((0, 0, 0), shift=(0.6 * mm, -0.8 * mm, 0)))
    assert found.median_mm == pytest.approx(mm, rel=0.15, abs=0.35)
    assert found.fraction > 0.6 if mm > 3 else found.fraction < 0.02


def test_a_rotation_is_mapped_where_it_is_large_on_an_oblique_flipped_grid(still):
    tilt = turn((20, -35, 50), shift=(5, 6, 7))
    fixed, moving = (Image(scan.array, scan.grid.moved(tilt)) for scan in (still.followup, still.baseline))
    error = Transform(tilt @ turn((0, 0, 5), still.followup.grid.centre) @ np.linalg.inv(tilt))
    found = misalignment(Pair.of(reordered(fixed, (0, 2, 1), flips=(1,)), moving, CPU), error.linear).millimetres
    true = np.linalg.norm(error.map_points(points_of(found.grid)) - points_of(found.grid), axis=-1)
    inside = true < 4  # further out the skull slides along itself, which no image shows
    assert np.nanmedian(np.abs(found.array - true)[inside]) < 0.8


def test_lengths_are_the_patients_when_an_axis_is_stretched_for_the_work():
    squeeze = make_affine(np.diag([0.05, 0.005, 0.05]), 0)
    scan = Image(head(SLICE).array, SLICE.moved(squeeze))
    pair = Pair.of(scan, scan, CPU)
    assert pair.is_stretched
    assert misalignment(pair, turn((0, 0, 0), shift=(0, 0.02, 0))).median_mm == pytest.approx(0.02, rel=0.2)


@pytest.mark.parametrize("grid", [HEAD, SLICE], ids=["3d", "2d"])
def test_large_lesions_are_no_misalignment(grid):
    lesions = [
        Lesion(tuple(grid.centre + offset), 40, sign) for offset, sign in (((30, -22, 0), 1), ((-26, 32, 0), -1))
    ]
    found = misalignment(pair_of(simulate_followup(head(grid), lesions, STILL, 0)), np.eye(4))
    assert found.fraction < 0.06
    assert found.median_mm < 0.6


def test_scans_that_do_not_meet_have_no_measure(still):
    found = misalignment(pair_of(still), turn((0, 0, 0), shift=(1000, 0, 0)))
    assert found.fraction == 0
    assert np.isnan([found.median_mm, found.p95_mm, *found.millimetres.array.ravel()]).all()
