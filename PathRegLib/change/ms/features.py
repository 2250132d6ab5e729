"""What the lesion network sees of a view."""

import torch

from PathRegLib.change.ms.view import View
from PathRegLib.change.sharpness import blurred


def features(view: View) -> torch.Tensor:
    """Eight maps of about unit size: both scans, their difference when equally sharp, anatomy, and what is known."""
    own, other = (scan.values for scan in blurred(view.own, view.other, view.blur))
    difference = (own - other).mul_(6).clamp_(-4, 4)
    scans = [(scan - 1).mul_(3).clamp_(-3, 4) for scan in (view.own.values, view.other.values)]
    brain, white, ventricles, low = view.context
    thickness = float(view.grid.spacing[0]) / 4
    known = torch.where(difference.isnan(), -1, thickness)
    return torch.stack([*scans, difference, brain, white, ventricles * 2, low, known]).nan_to_num_(0)
