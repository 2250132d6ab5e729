import numpy as np
import pytest

from PathRegLib.change.ms.growth import _OUTLINES, Beliefs, growths
from PathRegLib.geometry.grid import Grid, apply_affine
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.morphology import connected_parts
from PathRegLib.geometry.transform import Transform
from Testing.made_geometry import points_of, turn

GRID = Grid.axial((16, 40, 36), (2, 1, 1), (-41, 87, 260))
PLACE = GRID.centre + np.array([4, -6, 3])
OUTLINE = _OUTLINES[0]


def found(grown, old=False):
    return list(growths(Beliefs(np.float32(grown), GRID, 1.5), np.full(GRID.shape, old)))


def ball(radius=5):
    return np.clip(3 * (radius - np.linalg.norm(points_of(GRID) - PLACE, axis=-1)), -9, 6)


@pytest.mark.parametrize("logit", [-9, -np.inf])
def test_no_belief_gives_no_growth(logit):
    assert not found(np.full(GRID.shape, logit))


def test_a_speck_is_dropped_and_a_faint_lesion_is_kept_with_low_confidence():
    grown = np.full(GRID.shape, -9.0)
    grown[2, 3, 3], grown[8, 10:14, 10:14], grown[0, :4, -4:] = 9, -1, 5
    assert sorted(growth.confidence for growth in found(grown)) == pytest.approx([0.076, 0.971], abs=0.01)


def test_two_lesions_under_one_haze_stay_apart():
    grown = np.full(GRID.shape, -9.0)
    grown[8, 10:14, 5:25] = np.mean(_OUTLINES)
    grown[8, 10:14, 5:9] = grown[8, 10:14, 21:25] = 4
    assert [growth.is_beside_old for growth in found(grown, np.arange(36) < 6)] == [True, False]


@pytest.mark.parametrize(
    "grid",
    [GRID, GRID.resized((32, 57, 51)), GRID.resized((6, 40, 36)), GRID.permuted((2, 0, 1)).cropped(np.s_[::-1, :, :])],
    ids=["same", "fine", "thick", "sagittal"],
)
def test_an_outline_keeps_its_place_and_volume_on_another_grid(grid):
    motion = turn((5, -8, 12), GRID.centre, (2, -1, 1))
    [growth] = found(ball())
    box, mask = growth.outline_on(grid, Transform(motion))
    points = points_of(grid.cropped(box))[mask]
    assert len(list(connected_parts(mask))) == 1
    assert mask.sum() * grid.voxel_size == pytest.approx((ball() > OUTLINE).sum() * GRID.voxel_size, rel=0.06)
    assert apply_affine(motion, points.mean(0)) == pytest.approx(PLACE, abs=0.8)


def test_an_outline_on_its_own_grid_is_unchanged():
    [growth] = found(ball())
    box, mask = growth.outline_on(GRID, Transform())
    assert np.array_equal(Image(mask, GRID.cropped(box)).placed_in(GRID).array, ball() > OUTLINE)


def test_a_lesion_outside_the_grid_has_no_outline():
    [growth] = found(ball())
    assert growth.outline_on(GRID, Transform(turn((0, 0, 0), shift=(90, 0, 0)))) is None
