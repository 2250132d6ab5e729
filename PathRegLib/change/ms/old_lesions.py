"""Where both visits show a lesion, which tells an enlarging lesion from a new one."""

import numpy as np
import torch

from PathRegLib.change.ms.view import View

_DENOISING_MM = (0, 1, 1)
_OLD_LESION, _GREY_MATTER = 1.15, 0.3  # of white matter; outside it a lesion must be brighter by the second


def old_lesions(view: View) -> np.ndarray:
    own, other = (scan.smoothed(_DENOISING_MM).values for scan in (view.own, view.other))
    grey = (1 - view.context[1] - view.context[2]).clamp_(0, 1)
    return (torch.minimum(own, other) > _OLD_LESION + _GREY_MATTER * grey).cpu().numpy()
