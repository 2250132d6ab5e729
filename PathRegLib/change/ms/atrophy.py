"""How the volumes of brain and ventricles changed."""

from PathRegLib.change.ms.tissues import BRAIN, Tissues
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.jacobian import determinant
from PathRegLib.geometry.separable import smoothing
from PathRegLib.geometry.transform import Transform
from PathRegLib.networks.head import SPACING_MM, Tissue

_STRUCTURES = {"brain": BRAIN, "ventricles": (Tissue.VENTRICLES,)}
# The brain's hull, some 3 mm out. Any wider, it would hold the edge of a skull stripping, which the warp follows.
_SKULL_MM, _SKULL_SHARE = 5.0, 0.3


def volumes(followup: Tissues, transform: Transform, grid: Grid) -> dict[str, tuple[float, float]]:
    """Millilitres at baseline and at follow-up, for a grid parallel to the transform's knots.

    The follow-up's outline is carried to the baseline: two separate outlines would differ by more than a year's loss.
    The skull holds the same volume at both visits, which takes out the scanners' errors of scale.
    """
    coarse = grid.coarsened(SPACING_MM)
    shares = followup.shares_on(coarse, list(_STRUCTURES.values()))
    earlier = determinant(transform, coarse, shares.device).values
    earlier = earlier / earlier[smoothing(coarse, _SKULL_MM, shares.device)(shares.sum(0)) > _SKULL_SHARE].mean()
    outlines = (shares * 3 - 1).clamp_(0, 1).mul_(coarse.voxel_size / 1000)  # faint shares would dilute the change
    return {
        name: (float((outline * earlier).sum()), float(outline.sum()))
        for name, outline in zip(_STRUCTURES, outlines, strict=True)
    }
