"""The alignment under which lesions are compared."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from PathRegLib.change.ms.tissues import Tissues
from PathRegLib.change.ms.white_matter import without_lesions
from PathRegLib.errors import AlignmentError
from PathRegLib.geometry.transform import Transform
from PathRegLib.networks.head import Tissue
from PathRegLib.registration.pair import Pair

_MOST_MISS_MM = 3.0


def healthy_pair(pair: Pair, tissues: Sequence[Tissues]) -> Pair:
    """For the engine, which then follows widening ventricles but cannot absorb growth that it does not see."""
    fixed, moving = map(without_lesions, (pair.fixed, pair.moving), tissues)
    if pair.is_masked:
        return replace(pair, fixed=fixed, moving=moving)
    return replace(pair, fixed=fixed, moving=moving, whole_fixed=fixed, whole_moving=moving)


def check_agreement(followup: Tissues, forward: Transform, backward: Transform) -> None:
    """Only the forward transform gets a verdict, so the backward one must undo it."""
    points = followup.scan.grid.to_points(np.argwhere(followup.labels == Tissue.WHITE_MATTER)[::100])
    if np.median(np.linalg.norm(backward.map_points(forward.map_points(points)) - points, axis=1)) > _MOST_MISS_MM:
        raise AlignmentError("The scans could not be aligned: the result depends on which of them is moved.")
