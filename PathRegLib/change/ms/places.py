"""The zones and sides of a brain."""

import numpy as np
import torch

from PathRegLib.change.ms.tissues import BRAIN, Tissues
from PathRegLib.change.zones import RIGHT, Zone
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.separable import smoothing
from PathRegLib.networks.head import Tissue
from PathRegLib.progress import SILENT
from PathRegLib.registration.pose import find_pose

_DETAIL_MM = 1.5
_GROUPS = (
    (*BRAIN, Tissue.VENTRICLES, Tissue.FLUID),
    (Tissue.DEEP_GREY,),
    (Tissue.CORTEX,),
    (Tissue.VENTRICLES,),
    (Tissue.INFRATENTORIAL,),
)
_BAND_MM = 1.2
_BY_CORTEX, _BY_VENTRICLES = 0.4, 0.15  # smoothed shares, which are reached within about a millimetre


def zones_on(grid: Grid, tissues: Tissues) -> Image:
    coarse = grid.coarsened(_DETAIL_MM)
    inside, deep, cortex, ventricles, low = tissues.shares_on(coarse, _GROUPS)
    soften = smoothing(coarse, _BAND_MM, inside.device)
    zones = torch.full(coarse.shape, Zone.DEEP_WHITE_MATTER, dtype=torch.uint8, device=inside.device)
    for zone, where in (
        (Zone.JUXTACORTICAL, soften(cortex) > _BY_CORTEX),
        (Zone.DEEP_GREY_MATTER, deep > 0.5),
        (Zone.PERIVENTRICULAR, soften(ventricles) > _BY_VENTRICLES),
        (Zone.INFRATENTORIAL, (low > 0.25) & (low > cortex + deep) & (2 * low > inside - low - 0.5)),
        (Zone.OUTSIDE, inside < 0.1),
    ):
        zones.masked_fill_(where, zone)
    codes = zones.cpu().numpy()
    codes += np.uint8(RIGHT) * ((_leftness(tissues, coarse) < 0) & (codes > 0))
    return Image(codes, coarse).nearest_on(grid)


def _leftness(tissues: Tissues, grid: Grid) -> np.ndarray:
    """How far each voxel lies to the left of its mirror image. The brain is aligned with itself to find the mirror."""
    brain = tissues.scan.with_values(tissues.scan.values.nan_to_num(0) * tissues.share(*BRAIN).values)
    flipped = brain.with_values(brain.values.flip(-1))
    flip = np.diag([-1.0, 1, 1, 1])
    flip[0, 3] = 2 * brain.grid.centre[0]
    *steps, start = ((np.eye(4) - flip @ find_pose(brain, flipped, 1.0, SILENT)) @ grid.affine)[0]
    return sum((step * index for step, index in zip(steps, np.indices(grid.shape, sparse=True), strict=True)), start)
