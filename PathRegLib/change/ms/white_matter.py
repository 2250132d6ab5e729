"""How bright healthy white matter is, and what a scan would look like without its lesions."""

from dataclasses import replace

import torch

from PathRegLib.change.ms.tissues import Tissues
from PathRegLib.geometry.separable import resizing, smoothing
from PathRegLib.geometry.volume import Volume
from PathRegLib.networks.head import Tissue
from PathRegLib.similarity.anatomy import Anatomy

_COARSE_MM, _LEVEL_MM = 2.5, 25.0
_FILLED = 1.05  # of white matter
_GROUPS = (Tissue.WHITE_MATTER,), (Tissue.INFRATENTORIAL,), (Tissue.WHITE_MATTER, Tissue.VENTRICLES, Tissue.DEEP_GREY)


def white_level(scan: Volume, white: torch.Tensor, low: torch.Tensor) -> torch.Tensor:
    """White matter's brightness, which the coil varies slowly. Lesions have no say.

    `white` and `low` are the shares of white matter and of infratentorial tissue.
    """
    coarse = scan.grid.coarsened(_COARSE_MM)
    values = scan.resized(coarse).values
    weight = Volume(white**2 + 0.1 * low, scan.grid).resized(coarse).values
    typical = values[weight > 0.5].nanmedian().nan_to_num(1)
    values = values.nan_to_num(0)
    window, level = smoothing(coarse, _LEVEL_MM, scan.device), typical
    for limit in (0.35, 0.2, 0.2):
        trust = (1 - ((values / level - 1) / limit) ** 2).relu_().mul_(weight)
        level = (window(trust * values) + 0.003 * typical) / (window(trust) + 0.003)
    return resizing(coarse, scan.grid, scan.device)(level)


def without_lesions(scan: Anatomy, tissues: Tissues) -> Anatomy:
    """Whatever is bright below the cortex is cut down to white matter."""
    volume = scan.volume
    coarse = volume.coarsened(_COARSE_MM)
    white, low, deep = tissues.shares_on(coarse.grid, _GROUPS)
    maps = torch.stack([white_level(coarse, white, low) * _FILLED, (deep * 3 - 0.8).clamp_(0, 1)])
    ceiling, share = resizing(coarse.grid, volume.grid, volume.device)(maps)
    return replace(scan, volume=volume.with_values(volume.values - (volume.values - ceiling).relu_().mul_(share)))
