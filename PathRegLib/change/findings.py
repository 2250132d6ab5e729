"""What a comparison found."""

from dataclasses import dataclass, field

import numpy as np

from PathRegLib.geometry.grid import Box


@dataclass(frozen=True)
class Kind:
    """One sort of change, and its segment in `changes.seg.nrrd`."""

    name: str
    label: int
    title: str
    colour: tuple[float, float, float]


BRIGHTER = Kind("brighter", 1, "Turned brighter", (1.0, 0.55, 0.1))
DARKER = Kind("darker", 2, "Turned darker", (0.2, 0.7, 1.0))
KINDS = {kind.name: kind for kind in (BRIGHTER, DARKER)}


@dataclass(frozen=True, eq=False)
class Finding:
    """One connected region of change on the follow-up's grid.

    `size` is in mm³, or mm² on a 2D grid. `mask` marks the finding's voxels inside `box`.
    """

    id: int
    kind: Kind
    size: float
    diameter_mm: float
    centre_lps: tuple[float, ...]
    confidence: float
    box: Box = field(repr=False)
    mask: np.ndarray = field(repr=False)
    region: str = ""
