"""Where both visits show a lesion, for methods whose network does not say."""

import numpy as np
import torch

from PathRegLib.change.ms.view import View
from PathRegLib.geometry.morphology import local_maximum

_OLD_LESION, _LOGIT = 1.25, 0.03  # of white matter


def old_lesion_logits(view: View) -> np.ndarray:
    """Positive near what is bright in the other scan too."""
    shared = view.own.with_values(torch.minimum(view.own.values, view.other.values)).smoothed(1.0).values
    return (local_maximum(shared.nan_to_num(0).cpu().numpy(), np.array([0, 2, 2])) - _OLD_LESION) / _LOGIT
