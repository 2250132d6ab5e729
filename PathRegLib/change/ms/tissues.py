"""A head's tissues, found by the anatomy network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import ndimage

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.morphology import local_maximum
from PathRegLib.geometry.separable import resizing
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume
from PathRegLib.geometry.warping import warp
from PathRegLib.networks.head import SPACING_MM, Tissue, head_network, standardised
from PathRegLib.networks.loading import networks_of
from PathRegLib.networks.model import load_model, shipped_path
from PathRegLib.networks.tiles import in_tiles, mirrored_mean

BRAIN = (Tissue.CORTEX, Tissue.WHITE_MATTER, Tissue.DEEP_GREY, Tissue.INFRATENTORIAL)
_MARGIN = (32, 32, 32)
_MOST_VOXELS = 3_000_000
_PEER_SHARE = 0.1  # a part this large beside the largest is brain too, such as the cerebellum in a thin slab


@dataclass(frozen=True, eq=False)
class Tissues:
    """`shares` (tissue, *shape) sum to 1 at each voxel. They and `scan` lie on an axial 2 mm grid."""

    scan: Volume
    shares: torch.Tensor

    @classmethod
    @torch.no_grad()
    def of(cls, scan: Volume) -> "Tissues":
        """`scan` is on `Anatomy`'s scale."""
        upright = warp(scan.coarsened(SPACING_MM), Transform(), _axial_cover(scan.grid))
        networks = networks_of(load_model(shipped_path("anatomy"), "anatomy"), head_network, scan.device)
        maps = standardised(upright.values)[None]
        shares = in_tiles(mirrored_mean(networks, (4,)), maps, networks[0].multiple, _MARGIN, _MOST_VOXELS).softmax(0)
        kept = _main_parts((shares[Tissue.VENTRICLES :].sum(0) > 0.5).cpu().numpy())
        shares *= torch.from_numpy(kept).to(scan.device) & ~upright.values.isnan()
        shares[Tissue.OUTSIDE] = 1 - shares[1:].sum(0)
        return cls(upright, shares)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.shares.max(0).indices.to(torch.uint8).cpu().numpy()

    def share(self, *tissues: Tissue) -> Volume:
        return self.scan.with_values(self.shares[list(tissues)].sum(0))

    def shares_on(self, grid: Grid, groups: Sequence[Sequence[Tissue]]) -> torch.Tensor:
        """One map for each group of tissues, on any grid."""
        coarse = grid.coarsened(SPACING_MM)
        maps = torch.stack([warp(self.share(*group), Transform(), coarse).values for group in groups])
        return resizing(coarse, grid, maps.device)(maps.nan_to_num_(0))

    def millilitres(self, *tissues: Tissue) -> float:
        return float(self.share(*tissues).values.sum()) * self.scan.grid.voxel_size / 1000


def _axial_cover(grid: Grid) -> Grid:
    corners = grid.corners
    counts = np.ceil(np.ptp(corners, axis=0) / SPACING_MM).astype(int) + 1
    return Grid.axial(counts[::-1].tolist(), SPACING_MM, corners.min(axis=0))


def _main_parts(brain: np.ndarray) -> np.ndarray:
    """With a rim, and without the specks that the network sees elsewhere."""
    labels, _ = ndimage.label(brain)
    sizes = np.bincount(labels.ravel())
    sizes[0] = 0
    return local_maximum((sizes > _PEER_SHARE * sizes.max())[labels], np.full(3, 3))
