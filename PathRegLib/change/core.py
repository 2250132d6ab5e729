"""The main organ in view: the brain in a head MR, the whole body in a CT."""

import numpy as np
import torch
from scipy import ndimage

from PathRegLib.geometry.volume import Volume
from PathRegLib.similarity.anatomy import enclosed

_TISSUE, _FAT = 0.55, 1.4  # of typical tissue; in thick slices, bright scalp would pass for brain
_BRIDGE_UNITS = 3.5  # smoothing of this width cuts the thin bridges to scalp and eyes
_PEER_SHARE = 0.2  # a part this large beside the largest is an organ too, such as the other leg


def core_of(first: Volume, second: Volume, unit_mm: float) -> Volume:
    """A 0-or-1 mask from two aligned, coarse `Anatomy` volumes: their thick shared tissue, with cavities filled."""
    dimmer = torch.fmin(first.values, second.values)
    tissue = first.with_values(((dimmer > _TISSUE) & (dimmer < _FAT)).float())
    thick = tissue.smoothed(_BRIDGE_UNITS * unit_mm).values > 0.8
    labels, count = ndimage.label(thick.cpu().numpy())
    if not count:
        return first.with_values(torch.ones_like(first.values))
    sizes = np.bincount(labels.ravel())
    sizes[0] = 0
    kept = torch.from_numpy((sizes >= _PEER_SHARE * sizes.max())[labels]).to(first.device)
    near = first.with_values(enclosed(kept).float()).smoothed(_BRIDGE_UNITS * unit_mm).values > 0.12
    return first.with_values(enclosed(near & (tissue.values > 0)).float())
