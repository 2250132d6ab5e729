"""What a comparison found."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from PathRegLib.geometry.grid import Box

DEFAULT_THRESHOLD = 0.5

# What a reader made of a finding. One that was edited or added counts as accepted.
Decision = Literal["", "accepted", "rejected", "edited", "added"]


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
    decision: Decision = ""


@dataclass(frozen=True, eq=False)
class ReviewState:
    """`findings` includes the rejected ones. `redrawn` holds outlines as they were before an edit."""

    findings: tuple[Finding, ...]
    threshold: float = DEFAULT_THRESHOLD
    redrawn: tuple[Finding, ...] = ()

    @property
    def kept(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.decision != "rejected")


def by_confidence(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The most confident first; of those that read alike, the largest."""
    return tuple(sorted(findings, key=lambda finding: (-round(finding.confidence, 2), -finding.size)))
