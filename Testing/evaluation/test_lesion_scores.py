from dataclasses import astuple

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given

from PathRegLib.evaluation.lesion_scores import LesionScores, detection_rates, score_lesions
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from Testing.made_geometry import GRIDS, seeds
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


@given(seeds)
def test_lesions_and_their_sizes_are_those_that_itk_finds(seed):
    grid = GRIDS["oblique"]
    marks = Image(np.random.default_rng(seed).random(grid.shape) < 0.04, grid)
    shapes = sitk.LabelShapeStatisticsImageFilter()
    shapes.Execute(sitk.ConnectedComponent(marks.to_sitk(), True))
    sizes = [size for size in map(shapes.GetPhysicalSize, shapes.GetLabels()) if size >= 3]
    scores = score_lesions(marks, marked(grid))
    assert (scores.false, scores.false_size) == pytest.approx((len(sizes), sum(sizes)))


def test_a_lesion_in_2d_is_measured_by_its_area():
    grid = Grid.axial((1, 9, 9), (7, 0.1, 0.2))
    scores = score_lesions(marked(grid, np.s_[0, :2, :5], (0, 8, 8)), marked(grid), smallest=0.1)
    assert (scores.false, scores.false_size) == pytest.approx((1, 0.2))


def test_rates_keep_progressing_and_stable_patients_apart():
    grid = Grid.axial((9, 9, 9))
    one, other = np.s_[:2, :2, :2], np.s_[5:7, 5:7, 5:8]
    cases = [([one], [one, other]), ([], [one]), ([], []), ([], []), ([one, other], [])]
    rates = detection_rates([score_lesions(marked(grid, *found), marked(grid, *true)) for found, true in cases])
    assert astuple(rates) == pytest.approx((2, 3, 1 / 2, 2 / 3, 3 / 5, 1 / 4, 1 / 2, 1 / 3, 2 / 7, 2 / 3, 20 / 3))
    assert np.isnan(astuple(detection_rates([]))[2:]).all()
