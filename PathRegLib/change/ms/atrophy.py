"""How the volumes of brain and ventricles changed."""

from PathRegLib.change.ms.tissues import BRAIN, Tissues
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.jacobian import determinant
from PathRegLib.geometry.transform import Transform
from PathRegLib.networks.head import SPACING_MM, Tissue

_STRUCTURES = {"brain": BRAIN, "ventricles": (Tissue.VENTRICLES,)}


def volumes(followup: Tissues, transform: Transform, grid: Grid) -> dict[str, tuple[float, float]]:
    """Millilitres at baseline and at follow-up, for a grid parallel to the transform's knots.

    The follow-up's outline is carried to the baseline: two separate outlines would differ by more than a year's loss.
    """
    coarse = grid.coarsened(SPACING_MM)
    shares = followup.shares_on(coarse, list(_STRUCTURES.values())) * (coarse.voxel_size / 1000)
    earlier = determinant(transform, coarse, shares.device).values
    return {
        name: (float((share * earlier).sum()), float(share.sum()))
        for name, share in zip(_STRUCTURES, shares, strict=True)
    }
