"""How well marked lesions agree with the true ones."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk

from PathRegLib.geometry.image import Image
from PathRegLib.geometry.morphology import connected_parts

_SMALLEST_MM3 = 3.0
_LEAST_OVERLAP = 0.1


@dataclass(frozen=True)
class LesionScores:
    """Of the `true` lesions, `found` were marked; `false` marked ones are not true. With none true, `f1` is 0."""

    true: int
    found: int
    false: int
    f1: float
    dice: float


def score_lesions(predicted: Image, truth: Image) -> LesionScores:
    """Score on the truth's grid. A lesion is a 26-connected part of the positive voxels, of 3 mm³ or more.

    A true lesion is found when a tenth of it is marked, and a marked one is right when a tenth of it is true.
    """
    true = truth.array > 0
    marks, reference = predicted.with_array(predicted.array > 0).to_sitk(), truth.with_array(true).to_sitk()
    marked = sitk.GetArrayFromImage(sitk.Resample(marks, reference, sitk.Transform(), sitk.sitkNearestNeighbor)) > 0
    voxel_mm3 = float(np.prod(truth.grid.spacing))
    found, right = _covered(true, marked, voxel_mm3), _covered(marked, true, voxel_mm3)
    recall, precision = (float(hits.sum() / max(hits.size, 1)) for hits in (found, right))
    f1 = 2 * recall * precision / (recall + precision) if recall + precision else 0.0
    dice = float(2 * (marked & true).sum() / max(marked.sum() + true.sum(), 1))
    return LesionScores(found.size, int(found.sum()), int((~right).sum()), f1, dice)


def _covered(mask: np.ndarray, other: np.ndarray, voxel_mm3: float) -> np.ndarray:
    """For each lesion of `mask`, whether `other` covers enough of it."""
    shares = [other[box][part].mean() for box, part in connected_parts(mask) if part.sum() * voxel_mm3 >= _SMALLEST_MM3]
    return np.array(shares) >= _LEAST_OVERLAP
