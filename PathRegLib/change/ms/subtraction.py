"""MS lesions by a threshold on the difference: the yardstick for the networks."""

from PathRegLib.change.ms.base import MsMethod
from PathRegLib.change.ms.growth import Beliefs
from PathRegLib.change.ms.view import View
from PathRegLib.change.sharpness import blurred
from PathRegLib.progress import Progress

_DENOISING_MM2 = 0.7
_OUTLINE, _PEAK, _LOGIT = 0.18, 0.21, 0.03  # of white matter
_LEAST_BRIGHTNESS, _LEAST_WHITE = 1.15, 0.3


class SubtractionMethod(MsMethod):
    def judge(self, view: View, progress: Progress) -> Beliefs:
        progress.report(0, "Subtracting the scans")
        own, other = (scan.values for scan in blurred(view.own, view.other, view.blur, _DENOISING_MM2))
        plausible = (own > _LEAST_BRIGHTNESS) & (view.context[1] + view.context[3] > _LEAST_WHITE)
        grown = ((own - other) * plausible - _OUTLINE) / _LOGIT
        return Beliefs(grown.cpu().numpy(), view.grid, (_PEAK - _OUTLINE) / _LOGIT)
