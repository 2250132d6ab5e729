"""How well two masks on one grid agree: by overlap, and by the distance between their surfaces."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import bounding_box

ROWS = 1  # the array axis along an OCT scan's A-scans


@dataclass(frozen=True)
class MaskScores:
    """Two empty masks agree fully. Beside one empty mask, overlaps are 0 and distances infinite.

    Sizes are in mm³, or in mm² on a 2D grid.
    """

    dice: float
    jaccard: float
    projected_dice: float
    assd_mm: float
    hausdorff_mm: float
    hausdorff95_mm: float
    predicted_size: float
    reference_size: float


def score_masks(predicted: np.ndarray, reference: np.ndarray, grid: Grid, projected_axis: int = ROWS) -> MaskScores:
    """Of two bool arrays. ASSD and the 95th percentile pool the distances of both directions."""
    box = bounding_box(predicted | reference)
    predicted, reference = predicted[box], reference[box]
    overlap = dice(predicted, reference)
    projected = dice(np.asarray(predicted.any(projected_axis)), np.asarray(reference.any(projected_axis)))
    sizes = [int(np.count_nonzero(mask)) * grid.voxel_size for mask in (predicted, reference)]
    distances = [math.inf if any(sizes) else 0.0] * 3
    if all(sizes):
        first, second = (_surface_points(mask, grid) for mask in (predicted, reference))
        gaps = np.concatenate([KDTree(first).query(second)[0], KDTree(second).query(first)[0]])
        distances = [float(gaps.mean()), float(gaps.max()), float(np.percentile(gaps, 95))]
    return MaskScores(overlap, overlap / (2 - overlap), projected, *distances, *sizes)


def dice(first: np.ndarray, second: np.ndarray) -> float:
    total = np.count_nonzero(first) + np.count_nonzero(second)
    return float(2 * np.count_nonzero(first & second) / total) if total else 1.0


def _surface_points(mask: np.ndarray, grid: Grid) -> np.ndarray:
    """Centres of the voxels with a face to the outside. Points, unlike a distance map, are right on sheared grids."""
    faces = ndimage.generate_binary_structure(3, 1)[tuple(slice(None) if n > 1 else slice(1, 2) for n in grid.shape)]
    return grid.to_points(np.argwhere(mask & ~ndimage.binary_erosion(mask, faces)))
