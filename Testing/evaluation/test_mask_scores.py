import math
from dataclasses import astuple

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from PathRegLib.evaluation.mask_scores import score_masks
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from Testing.made_geometry import GRIDS, seeds
from Testing.made_pairs import reordered

grids = st.sampled_from([grid for name, grid in GRIDS.items() if name != "sheared"])


def blobs(grid, seed):
    """Two masks that overlap in part, clear of the border: ITK finds no surface there."""
    shared, own = (
        ndimage.gaussian_filter(noise, 1) for noise in np.random.default_rng(seed).normal(size=(2, *grid.shape))
    )
    inner = np.zeros(grid.shape, bool)
    inner[tuple(slice(1, -1) if count > 1 else slice(None) for count in grid.shape)] = True
    return (shared > 0.05) & inner, (shared + own > 0.05) & inner


def in_itk(mask, grid):
    image = sitk.GetImageFromArray(mask.squeeze().astype(np.uint8))
    image.SetSpacing(grid.spacing[grid.spanned_axes][::-1].tolist())
    return image


@given(grids, seeds)
def test_overlaps_and_surface_distances_are_those_of_itk(grid, seed):
    masks = blobs(grid, seed)
    scores, images = score_masks(*masks, grid), [in_itk(mask, grid) for mask in masks]
    overlap, hausdorff = sitk.LabelOverlapMeasuresImageFilter(), sitk.HausdorffDistanceImageFilter()
    overlap.Execute(*images)
    assert (scores.dice, scores.jaccard) == pytest.approx(
        (overlap.GetDiceCoefficient(), overlap.GetJaccardCoefficient())
    )
    contours = [sitk.BinaryContour(image, fullyConnected=False) for image in images]
    hausdorff.Execute(*contours)
    maps = [sitk.SignedMaurerDistanceMap(one, squaredDistance=False, useImageSpacing=True) for one in contours]
    array = sitk.GetArrayFromImage
    gaps = np.concatenate([array(to).clip(0)[array(at) > 0] for to, at in zip(maps, contours[::-1], strict=True)])
    expected = gaps.mean(), hausdorff.GetHausdorffDistance(), np.percentile(gaps, 95)
    assert (scores.assd_mm, scores.hausdorff_mm, scores.hausdorff95_mm) == pytest.approx(expected, rel=1e-4)


@given(st.sampled_from(list(GRIDS.values())), seeds)
def test_scores_are_symmetric_and_ignore_the_order_of_the_axes(grid, seed):
    first, second = (Image(mask, grid) for mask in blobs(grid, seed))
    one, other = (reordered(mask, (2, 0, 1), flips=(1,)) for mask in (second, first))
    turned = score_masks(one.array, other.array, one.grid, projected_axis=2)
    assert astuple(turned)[:6] == pytest.approx(astuple(score_masks(first.array, second.array, grid))[:6])


def test_distances_on_a_sheared_grid_are_those_in_the_patient():
    grid = GRIDS["sheared"]
    first, second = np.zeros((2, *grid.shape), bool)
    first[1, 2, 3] = second[9, 15, 4] = True
    apart = np.linalg.norm(grid.to_points((1, 2, 3)) - grid.to_points((9, 15, 4)))
    assert score_masks(first, second, grid).assd_mm == pytest.approx(apart)


def test_projected_dice_ignores_depth(grid):
    first, second = np.zeros((2, *grid.shape), bool)
    first[2:6, 1:3, 4:8] = second[2:6, 9:20, 6:10] = True
    assert [score_masks(first, second, grid, axis).projected_dice for axis in range(3)] == [0, 0.5, 0]


def test_empty_masks_have_defined_scores():
    grid = Grid.axial((3, 4, 5), 2.0)
    nothing, everything = np.zeros(grid.shape, bool), np.ones(grid.shape, bool)
    assert astuple(score_masks(nothing, nothing, grid)) == (1, 1, 1, 0, 0, 0, 0, 0)
    assert astuple(score_masks(nothing, everything, grid)) == pytest.approx((0, 0, 0, *[math.inf] * 3, 0, 480))
