"""From a belief at each voxel to single lesions, and from one visit's slices to the follow-up's grid."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage
from scipy.special import expit

from PathRegLib.geometry.grid import Box, Grid
from PathRegLib.geometry.image import Image, bounding_box
from PathRegLib.geometry.morphology import connected_parts, local_maximum, nested_box, widened_box
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume
from PathRegLib.geometry.warping import warp

_OUTLINES = (-1.5, -2.5)  # logits; a faint lesion that misses the first is outlined at the second
_WIDENINGS = (1, 1.1, 1.25, 1.5, 2, 3)  # until the bridges that resampling thinned hold the outline together
_LEAST_MM3 = 6.0
_LEAST_CONFIDENCE = 0.05
_OLD_SHARE, _OLD_MM3 = 0.05, 60  # in an outline and its neighbours; either is enough
_TOUCHING_MM = 4.5  # lesions in neighbouring slices further apart may be separate
_NEIGHBOURS = np.ones(3, int)
_CPU = torch.device("cpu")


@dataclass(frozen=True, eq=False)
class Beliefs:
    """`grown` holds logits on a view's grid, that a voxel is lesion in the own scan only.

    A lesion is more likely than not once the best few mm³ of its `grown` reach `enough`.
    """

    grown: np.ndarray
    grid: Grid
    enough: float


@dataclass(frozen=True, eq=False)
class Growth:
    """Lesion that one visit has and the other lacks. `share` is above a half inside its outline."""

    share: Image
    confidence: float
    is_beside_old: bool

    def outline_on(
        self, grid: Grid, transform: Transform, taken: np.ndarray | None = None
    ) -> tuple[Box, np.ndarray] | None:
        """One connected mask of the same volume. `transform` takes the grid's points to this visit's.

        It touches no voxel that is `taken`, so that two lesions stay two on a coarser grid.
        """
        source = self.share.grid
        box = grid.box_around(transform.unmap_points(source.corners))
        if any(part.start >= part.stop for part in box):
            return None
        share = warp(Volume.from_image(self.share, _CPU), transform, grid.cropped(box)).values.nan_to_num_(0).numpy()
        if taken is not None:
            share[local_maximum(taken[box] > 0, _NEIGHBOURS)] = 0
        count = max(round((self.share.array > 0.5).sum() * source.voxel_size / grid.voxel_size), 1)
        ranked = np.sort(share[share > 0])[::-1]
        if not len(ranked):
            return None
        for widening in _WIDENINGS:
            least = ranked[min(round(widening * count), len(ranked)) - 1]
            part, mask = max(connected_parts(share >= least), key=lambda found: found[1].sum())
            if mask.sum() >= 0.95 * count:
                break
        return nested_box(box, part), mask


def growths(beliefs: Beliefs, old: np.ndarray) -> Iterator[Growth]:
    """`old` marks the lesion that both visits have."""
    least = int(np.ceil(_LEAST_MM3 / beliefs.grid.voxel_size - 0.05))
    outer = bounding_box(beliefs.grown > _OUTLINES[-1])
    for part, island in connected_parts(beliefs.grown[outer] > _OUTLINES[-1]):
        box = nested_box(outer, part)
        parts = connected_parts(island & (beliefs.grown[box] > _OUTLINES[0]))
        cores = [(nested_box(box, inner), mask) for inner, mask in parts if mask.sum() >= least]
        for tight, mask in cores or [(box, island)]:
            logits = np.sort(beliefs.grown[tight][mask])
            confidence = float(expit(logits[-least:].mean() - beliefs.enough)) if len(logits) >= least else 0
            if confidence >= _LEAST_CONFIDENCE:
                share = _share(beliefs, tight, mask, float(logits[0]))
                yield Growth(share, confidence, _touches(share, old[widened_box(tight, _NEIGHBOURS, old.shape)]))


def _touches(share: Image, old: np.ndarray) -> bool:
    near = local_maximum(share.array > 0.5, np.array([share.grid.spacing[0] < _TOUCHING_MM, 1, 1], int))
    return bool(old[near].mean() > _OLD_SHARE or old[near].sum() * share.grid.voxel_size > _OLD_MM3)


def _share(beliefs: Beliefs, tight: Box, mask: np.ndarray, level: float) -> Image:
    """The belief around one outline, so that resampling can place its edge between voxels."""
    box = widened_box(tight, _NEIGHBOURS, beliefs.grid.shape)
    inside = Image(mask, beliefs.grid.cropped(tight)).placed_in(beliefs.grid.cropped(box))
    share = expit((beliefs.grown[box] - level + 1e-3) / 1.5)
    near = ndimage.binary_dilation(inside.array, np.ones((3, 3, 3))) & (share < 0.5)
    return inside.with_array(share * (inside.array | near))
