"""The network that tells a lesion's growth from everything else that differs between two FLAIR scans."""

from PathRegLib.networks.unet import IN_PLANE, SOLID, Stage, UNet

MARGIN = (4, 32, 32)  # voxels; further off, the input hardly counts


def lesion_network() -> UNet:
    """Takes `change.ms.features`. Gives two logits: that a voxel is lesion in the own scan only, and beside an old one.

    The second serves only training; `change.ms.old_lesions` measured better.
    Slices are never pooled, since they may be 2 or 8 mm apart.
    """
    stages = Stage(24, (1, 2, 2), (SOLID, IN_PLANE)), Stage(40, (1, 2, 2), (SOLID, IN_PLANE))
    return UNet(8, 2, [*stages, Stage(56, (1, 2, 2), (SOLID, IN_PLANE))])
