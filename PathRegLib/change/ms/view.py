"""One visit's brain in its own slices, with the other visit laid over it."""

from dataclasses import dataclass

import numpy as np
import torch

from PathRegLib.change.difference import leftover_gain
from PathRegLib.change.ms.tissues import BRAIN, Tissues
from PathRegLib.change.ms.white_matter import white_level
from PathRegLib.change.sharpness import as_seen_on, excess_blur
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import bounding_box
from PathRegLib.geometry.morphology import reach_in_voxels
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume
from PathRegLib.networks.head import Tissue
from PathRegLib.similarity.anatomy import Anatomy
from PathRegLib.similarity.harmonisation import flatness, harmonise

PIXEL_MM, LEAST_SLICE_MM = 1.0, 2.0
CONTEXT = (BRAIN, (Tissue.WHITE_MATTER,), (Tissue.VENTRICLES,), (Tissue.INFRATENTORIAL,))
_COARSE_MM, _RIM_MM = 2.5, 6.0
_THICK = 1.3  # times the thinnest axis


@dataclass(frozen=True, eq=False)
class View:
    """White matter is 1 in both scans. `context` holds the share of each group of tissues in `CONTEXT`.

    `blur` is how much wider the other scan's blur is along each axis, as a variance in mm².
    """

    own: Volume
    other: Volume
    context: torch.Tensor
    blur: np.ndarray

    @property
    def grid(self) -> Grid:
        return self.own.grid

    @property
    def unseen(self) -> float:
        """The share of the brain where either scan has no data."""
        return float((self.own.values + self.other.values)[self.context[0] > 0.8].isnan().float().mean())


class Slices:
    """A scan cropped to the brain, in slices of at least 2 mm with 1 mm pixels, and with white matter at 1."""

    def __init__(self, scan: Anatomy, tissues: Tissues, thinnest_mm: float = LEAST_SLICE_MM) -> None:
        self.axes = _slices_first(scan.volume.grid)
        source = scan.without_zero_fill().permuted(self.axes)
        spacing = max(source.grid.spacing[0], thinnest_mm), PIXEL_MM, PIXEL_MM
        whole = source.grid.resized(np.maximum(np.round(source.grid.extent / spacing), 1).astype(int).tolist())
        context = tissues.shares_on(whole, CONTEXT)
        box = bounding_box((context[0] > 0.5).cpu().numpy(), reach_in_voxels(whole, _RIM_MM))
        self.grid, self.context = whole.cropped(box), context[(slice(None), *box)].contiguous()
        resized = source.resized(self.grid)
        self.level = white_level(resized, self.context[1], self.context[3]) * scan.brightness  # in the scan's own units
        self.scan = resized.with_values(resized.values * scan.brightness / self.level)

    def alone(self) -> View:
        return View(self.scan, self.scan, self.context, np.zeros(3))

    def beside(self, other: Anatomy, transform: Transform) -> View:
        """`transform` takes this scan's points to the other's."""
        grid, coarse = self.grid, self.grid.coarsened(_COARSE_MM)
        seen, blur = as_seen_on(other.without_zero_fill().coarsened(PIXEL_MM), transform.permuted(self.axes), grid)
        inside = Volume(self.context[0] + self.context[2], grid)
        core = inside.resized(coarse)
        own, rough = self.scan.resized(coarse), seen.resized(coarse)
        typical = (own.values / rough.values)[core.values > 0.5].nanmedian().nan_to_num(1).clamp(0.2, 5)
        seen, rough = (part.with_values(part.values * typical) for part in (seen, rough))
        trust = flatness(rough, _COARSE_MM, reach_mm=2).add_(0.02).mul_(core.values)
        seen = harmonise(own, rough, trust).applied(seen)
        rough = seen.resized(coarse)
        gain = leftover_gain(own.with_values(own.values - rough.values + 0 * (core.values - 0.3).log()), rough, core, 1)
        seen = seen.with_values(seen.values * (1 + gain.resized(grid).values))
        return View(self.scan, seen, self.context, excess_blur(self.scan, seen, blur, inside.values, PIXEL_MM))


def _slices_first(grid: Grid) -> list[int]:
    """The thick axis, or the one that runs from foot to head."""
    spacing = grid.spacing
    first = int(spacing.argmax() if spacing.max() > _THICK * spacing.min() else np.abs(grid.direction[2]).argmax())
    return [first, *(axis for axis in range(3) if axis != first)]
