"""How well marked lesions agree with the true ones, in one patient and in many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from PathRegLib.evaluation.common_grid import resampled_mask
from PathRegLib.evaluation.mask_scores import dice
from PathRegLib.geometry.image import Image, bounding_box
from PathRegLib.geometry.morphology import connected_parts

SMALLEST_LESION = 3.0  # mm³, or mm² in 2D
_LEAST_OVERLAP = 0.1


@dataclass(frozen=True)
class LesionScores:
    """Of the `true` lesions, `found` were marked; `false` marked ones are not true. With none true, `f1` is 0."""

    true: int
    found: int
    false: int
    f1: float
    dice: float
    marked: int = field(default=0, compare=False)
    false_size: float = field(default=0.0, compare=False)  # of the false lesions together, in mm³ or mm²

    @property
    def sensitivity(self) -> float:
        return self.found / self.true if self.true else math.nan

    @property
    def precision(self) -> float:
        return 1 - self.false / self.marked if self.marked else math.nan

    @property
    def patient_is_right(self) -> bool:
        """A patient with lesions needs one of them found, and a patient without needs none marked."""
        return self.found > 0 if self.true else self.false == 0


@dataclass(frozen=True)
class DetectionRates:
    """Means over patients, NaN over none. Those with true lesions are progressing, and the others stable."""

    progressing: int
    stable: int
    patient_sensitivity: float  # the progressing patients that are right
    patient_specificity: float  # the stable ones
    patient_accuracy: float  # all
    lesion_sensitivity: float  # these four are of progressing patients
    lesion_precision: float  # 0 for one with nothing marked
    lesion_f1: float
    dice: float
    false_lesions: float  # these two are of stable patients
    false_size: float


def score_lesions(predicted: Image, truth: Image, smallest: float = SMALLEST_LESION) -> LesionScores:
    """Score on the truth's grid. A lesion is a 26-connected part of the positive voxels, of `smallest` or more.

    A true lesion is found when a tenth of it is marked, and a marked one is right when a tenth of it is true.
    """
    true, marked = truth.array > 0, resampled_mask(predicted.with_array(predicted.array > 0), truth.grid)
    box = bounding_box(true | marked)
    true, marked = true[box], marked[box]
    found, _ = _covered(true, marked, truth.grid.voxel_size, smallest)
    right, sizes = _covered(marked, true, truth.grid.voxel_size, smallest)
    recall, precision = (float(hits.sum() / max(hits.size, 1)) for hits in (found, right))
    f1 = 2 * recall * precision / (recall + precision) if recall + precision else 0.0
    overlap = dice(marked, true) if true.any() else 0.0
    counts = found.size, int(found.sum()), int((~right).sum())
    return LesionScores(*counts, f1, overlap, right.size, float(sizes[~right].sum()))


def detection_rates(patients: Sequence[LesionScores]) -> DetectionRates:
    progressing, stable = [each for each in patients if each.true], [each for each in patients if not each.true]
    columns: tuple[Sequence[float], ...] = (
        *([each.patient_is_right for each in group] for group in (progressing, stable, patients)),
        [each.sensitivity for each in progressing],
        [each.precision if each.marked else 0.0 for each in progressing],
        [each.f1 for each in progressing],
        [each.dice for each in progressing],
        [each.false for each in stable],
        [each.false_size for each in stable],
    )
    return DetectionRates(len(progressing), len(stable), *(sum(c) / len(c) if c else math.nan for c in columns))


def _covered(mask: np.ndarray, other: np.ndarray, voxel_size: float, smallest: float) -> tuple[np.ndarray, np.ndarray]:
    """For each lesion of `mask`: whether `other` covers enough of it, and its size."""
    parts = [(other[box][part].mean(), part.sum() * voxel_size) for box, part in connected_parts(mask)]
    shares, sizes = np.reshape(parts, (-1, 2)).T
    counted = sizes >= smallest * (1 - 1e-6)  # headers round their spacing
    return shares[counted] >= _LEAST_OVERLAP, sizes[counted]
