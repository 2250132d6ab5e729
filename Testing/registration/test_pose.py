import numpy as np
import pytest

from PathRegLib.geometry.grid import apply_affine, make_affine
from PathRegLib.geometry.image import Image
from PathRegLib.progress import SILENT
from PathRegLib.registration.engine import align
from PathRegLib.registration.pair import Pair
from PathRegLib.registration.settings import EngineSettings
from PathRegLib.simulation.followup import Visit, simulate_followup
from Testing.made_geometry import CPU, points_of, turn
from Testing.made_heads import HEAD, SLICE, head

FAR = (400, -650, 900)


def aligned(grid, motion, kind="rigid", box=np.s_[:, :, :]):
    """The transform and its worst error, after a small move of the patient and `motion` of the baseline's header."""
    simulated = simulate_followup(head(grid), [], Visit(warp_rms_mm=0), 0)
    moving = Image(simulated.baseline.array, grid.moved(motion))
    transform = align(Pair.of(simulated.followup.cropped(box), moving, CPU), EngineSettings(kind), SILENT)
    tissue = simulated.followup.array[box] > 100
    miss = transform.map_points(points_of(grid)[box][tissue]) - apply_affine(motion, simulated.true_points[box][tissue])
    return transform, np.linalg.norm(miss, axis=-1).max()


@pytest.mark.parametrize("degrees", [(0, 0, 0), (35, -25, 20), (0, 0, 180), (90, 0, 0)], ids=str)
def test_a_head_is_found_however_it_lay_and_wherever_the_origin_is(degrees):
    transform, error = aligned(HEAD, turn(degrees, shift=FAR))
    assert error < 0.5
    assert np.linalg.svd(transform.linear[:3, :3])[1] == pytest.approx([1, 1, 1])


@pytest.mark.parametrize("degrees", [(0, 0, 130), (50, 20, -40)], ids=str)
def test_a_slice_is_found_turned_and_in_another_plane(degrees):
    assert aligned(SLICE, turn(degrees, shift=FAR))[1] < 0.3


def test_an_off_centre_slab_is_found_in_the_whole_head():
    assert aligned(HEAD, turn((0, 0, 8), shift=FAR), box=np.s_[27:36, :, :])[1] < 1


def test_an_affine_pose_recovers_stretch_and_shear():
    stretch = make_affine([[1.08, 0.04, 0], [0, 0.95, 0], [0.03, 0, 1.03]], FAR)
    assert aligned(HEAD, stretch, "affine")[1] < 0.7
