import numpy as np
import pytest

from PathRegLib.evaluation.lesion_scores import LesionScores, score_lesions
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from Testing.made_pairs import reordered


def marked(grid, *boxes):
    array = np.zeros(grid.shape, np.uint8)
    for label, box in enumerate(boxes, 1):
        array[box] = label
    return Image(array, grid)


def test_a_tenth_finds_a_lesion_and_specks_do_not_count(grid):
    truth = marked(grid, np.s_[1, 1, :10], np.s_[4, 4, :11], np.s_[8, 8, 8])  # a voxel is 2.9 mm³
    predicted = marked(grid, np.s_[1, 1:3, 0], np.s_[4, 4:6, 0], np.s_[12, 12, :3], np.s_[12, 20, 15])
    scores = score_lesions(reordered(predicted, (2, 0, 1), flips=(1,)), truth)
    assert (scores.true, scores.found, scores.false) == (2, 1, 1)
    assert (scores.f1, scores.dice) == pytest.approx((4 / 7, 4 / 30))


def test_voxels_that_share_a_corner_are_one_lesion():
    truth = marked(Grid.axial((4, 4, 4)), (0, 0, 0), (1, 1, 1), (2, 2, 2))
    assert score_lesions(truth, truth) == LesionScores(1, 1, 0, 1.0, 1.0)


def test_empty_masks_score_zero(grid):
    nothing, lesion = marked(grid), marked(grid, np.s_[2:4, 2:4, 2:4])
    assert score_lesions(nothing, nothing) == LesionScores(0, 0, 0, 0, 0)
    assert score_lesions(lesion, nothing) == LesionScores(0, 0, 1, 0, 0)
    assert score_lesions(nothing, lesion) == LesionScores(1, 0, 0, 0, 0)
