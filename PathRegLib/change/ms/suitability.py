"""Whether a scan is one that the MS methods are made for. On any other, finding nothing would mean nothing."""

import torch

from PathRegLib.change.ms.tissues import BRAIN, Tissues
from PathRegLib.errors import InputError
from PathRegLib.geometry.separable import smoothing
from PathRegLib.networks.head import Tissue
from PathRegLib.similarity.anatomy import Anatomy

_BRAIN_ML = (250, 2500)  # from a slab of 20 mm to a large brain in a template's space
_HEAD_MM = (90, 600)  # the body's longest side in view
_LEAST_BELIEF = 0.81  # docs/ms.md lists what real heads and bodies reach
_DARK_FLUID = 0.75
_SHADING_MM = 14.0


def flair_tissues(scan: Anatomy, name: str, is_stretched: bool = False) -> Tissues:
    """Raises InputError unless the scan is a FLAIR volume of a head."""
    grid = scan.volume.grid
    if grid.is_2d:
        raise _refusal(name, "is a single slice")
    if is_stretched or not _HEAD_MM[0] < grid.extent.max() < _HEAD_MM[1]:
        raise _refusal(name, "does not have the size of a head")
    tissues = Tissues.of(scan.volume)
    belief = tissues.share(*BRAIN).values
    if not (_BRAIN_ML[0] < tissues.millilitres(*BRAIN) < _BRAIN_ML[1] and belief[belief > 0.2].mean() > _LEAST_BELIEF):
        raise _refusal(name, "does not show a brain that could be recognised")
    cortex, fluid = contrasts(tissues)
    if not fluid < _DARK_FLUID:
        raise _refusal(name, "does not show fluid as dark, so it may be T2-weighted or CT")
    if not cortex > 1:
        raise _refusal(name, "shows the cortex darker than white matter, so it may be T1-weighted")
    return tissues


def contrasts(tissues: Tissues) -> tuple[float, float]:
    """The brightness of cortex and of fluid over white matter's; NaN if one is absent.

    Both are thin, so each is read at the end of its range that holds least of the other.
    """
    shares, scan = tissues.shares, tissues.scan.values.nan_to_num(0)
    solid = (tissues.share(*BRAIN).values > 0.85).float()
    window = smoothing(tissues.scan.grid, _SHADING_MM, scan.device)
    level = scan * (window(solid) + 1e-6) / (window(scan * solid) + 1e-6)
    white = _quantile(level[shares[Tissue.WHITE_MATTER] > 0.7], 0.5)
    cortex = _quantile(level[shares[Tissue.CORTEX] > 0.5], 0.75)
    fluid = _quantile(level[shares[Tissue.FLUID] + shares[Tissue.VENTRICLES] > 0.5], 0.3)
    return float(cortex / white), float(fluid / white)


def _quantile(values: torch.Tensor, share: float) -> torch.Tensor:
    return values.quantile(share) if len(values) else values.new_tensor(torch.nan)


def _refusal(name: str, cause: str) -> InputError:
    return InputError(f"{name} {cause}; the MS methods need FLAIR volumes of the head.")
