"""MS lesions by a threshold on the difference: the yardstick for the networks."""

import numpy as np
import torch

from PathRegLib.change.ms.base import MsMethod
from PathRegLib.change.ms.growth import Beliefs
from PathRegLib.change.ms.view import View
from PathRegLib.change.sharpness import blurred
from PathRegLib.geometry.morphology import local_maximum
from PathRegLib.progress import Progress

_DENOISING_MM2 = 0.7
_OUTLINE, _PEAK, _LOGIT = 0.18, 0.27, 0.03  # of white matter
_LEAST_BRIGHTNESS, _OLD_LESION, _LEAST_WHITE = 1.15, 1.25, 0.3


class SubtractionMethod(MsMethod):
    def judge(self, view: View, progress: Progress) -> Beliefs:
        progress.report(0, "Subtracting the scans")
        own, other = (scan.values for scan in blurred(view.own, view.other, view.blur, _DENOISING_MM2))
        plausible = (own > _LEAST_BRIGHTNESS) & (view.context[1] + view.context[3] > _LEAST_WHITE)
        grown = ((own - other) * plausible - _OUTLINE) / _LOGIT
        return Beliefs(grown.cpu().numpy(), old_lesion_logits(view), view.grid, (_PEAK - _OUTLINE) / _LOGIT)


def old_lesion_logits(view: View) -> np.ndarray:
    """Positive near what is bright in the other scan too."""
    shared = view.own.with_values(torch.minimum(view.own.values, view.other.values)).smoothed(1.0).values
    return (local_maximum(shared.nan_to_num(0).cpu().numpy(), np.array([0, 2, 2])) - _OLD_LESION) / _LOGIT
