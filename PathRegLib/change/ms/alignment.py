"""The alignment under which lesions are compared."""

import numpy as np

from PathRegLib.change.ms.tissues import Tissues
from PathRegLib.errors import AlignmentError
from PathRegLib.geometry.transform import Transform
from PathRegLib.networks.head import Tissue
from PathRegLib.progress import Progress
from PathRegLib.registration import engine
from PathRegLib.registration.pair import Pair
from PathRegLib.registration.settings import EngineSettings

_STIFF = EngineSettings(knot_spacing=16.0)
_MOST_MISS_MM = 3.0


def align_stiffly(pair: Pair, progress: Progress) -> Transform:
    """Follows the scanners' distortion, but its knots are too far apart to absorb a lesion's growth."""
    return engine.align(pair, _STIFF, progress)


def check_agreement(followup: Tissues, judged: Transform, forward: Transform, backward: Transform) -> None:
    """Only one transform gets a verdict, so the two that lesions are searched under must stay close to it."""
    points = followup.scan.grid.to_points(np.argwhere(followup.labels == Tissue.WHITE_MATTER)[::100])
    targets = judged.map_points(points)
    for miss in (forward.map_points(points) - targets, backward.map_points(targets) - points):
        if np.median(np.linalg.norm(miss, axis=1)) > _MOST_MISS_MM:
            raise AlignmentError("The scans could not be aligned: the result depends on which of them is moved.")
