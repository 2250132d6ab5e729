"""How well a transform lays the structures of one scan over those of the other. Needs no torch."""

from dataclasses import dataclass, replace

import numpy as np

from PathRegLib.evaluation.common_grid import resampled_mask
from PathRegLib.evaluation.label_scores import paired_labels
from PathRegLib.evaluation.mask_scores import MaskScores, dice, score_masks
from PathRegLib.geometry.image import Image
from PathRegLib.io.labels import Labels


@dataclass(frozen=True)
class Structure:
    """In `after`, the aligned moving structure is the prediction and the fixed one the reference."""

    name: str
    dice_before: float
    after: MaskScores


def score_structures(
    fixed: Labels, moving: Labels, warped: list[np.ndarray], covered: Image
) -> tuple[list[Structure], list[str]]:
    """Those that are marked in both files, and the names of the others.

    `warped` holds the moving layers on the fixed grid, of which only the voxels that both scans have `covered` count.
    """
    grid, structures, left_out = covered.grid, [], []
    aligned = replace(moving, layers=np.stack(warped), grid=grid)
    for name, own, other in paired_labels(moving, fixed):
        before, whole = moving.mask(own), resampled_mask(fixed.mask(other), grid)
        if before.array.any() and whole.any():
            # A structure that the transform takes out of the moving scan altogether is missed, not left out.
            shared = whole & covered.array
            after = score_masks(aligned.mask(own).array & covered.array, shared if shared.any() else whole, grid)
            structures.append(Structure(name, dice(resampled_mask(before, grid), whole), after))
        elif before.array.any() or whole.any():
            left_out.append(name)
    return structures, left_out
