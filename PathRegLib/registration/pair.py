"""Two scans on the computing device, ready to be aligned and compared."""

from dataclasses import dataclass

import torch

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.volume import Volume
from PathRegLib.similarity.anatomy import Anatomy


@dataclass(frozen=True, eq=False)
class Pair:
    """`fixed` and `moving` have no data outside their masks; the `whole_` ones ignore the masks."""

    fixed: Anatomy
    moving: Anatomy
    whole_fixed: Anatomy
    whole_moving: Anatomy
    grid: Grid  # the fixed scan's own

    @classmethod
    def of(
        cls,
        fixed: Image,
        moving: Image,
        device: torch.device,
        fixed_mask: Image | None = None,
        moving_mask: Image | None = None,
    ) -> "Pair":
        first, second = (Anatomy.of(Volume.from_image(scan, device)) for scan in (fixed, moving))
        return cls(
            first if fixed_mask is None else first.restricted(fixed_mask),
            second if moving_mask is None else second.restricted(moving_mask),
            first,
            second,
            fixed.grid,
        )

    @property
    def is_masked(self) -> bool:
        return self.fixed is not self.whole_fixed or self.moving is not self.whole_moving

    @property
    def unit_mm(self) -> float:
        """Detail is limited by the smaller field of view."""
        return min(self.fixed.unit_mm, self.moving.unit_mm)
