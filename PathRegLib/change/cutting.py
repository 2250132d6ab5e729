"""From evidence to findings, at any sensitivity. Needs no torch."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from PathRegLib.change.findings import BRIGHTER, DARKER, DEFAULT_THRESHOLD, Finding, by_confidence
from PathRegLib.change.measuring import measure_finding
from PathRegLib.geometry.grid import Box
from PathRegLib.geometry.image import Image, bounding_box
from PathRegLib.geometry.morphology import connected_parts, nested_box


class Cutter:
    """Locates the evidence once, so that each cut touches only those places."""

    def __init__(self, evidence: Image, difference: Image) -> None:
        self.grid = evidence.grid
        self.islands = list(_signed_islands(evidence.array, difference.array))

    def findings(self, threshold: float = DEFAULT_THRESHOLD) -> tuple[Finding, ...]:
        """The connected regions of one kind with at least this evidence, numbered from the most confident."""
        least = np.float32(max(threshold, 1e-6))  # rounded like the evidence, so that 0.7 reaches 0.7
        found = [
            measure_finding(self.grid, kind, nested_box(box, part), mask, float(np.abs(signed[part][mask]).max()))
            for box, signed in self.islands
            for kind, sign in ((BRIGHTER, 1), (DARKER, -1))
            for part, mask in connected_parts(sign * signed >= least)
        ]
        return tuple(replace(finding, id=number) for number, finding in enumerate(by_confidence(found), 1))

    def finding_at(self, point_lps: ArrayLike) -> Finding | None:
        """The region under a point; if it falls short of the default threshold, as wide as its own evidence."""
        index = np.round(self.grid.to_indices(point_lps)).astype(int)
        belief = max((abs(float(_value_at(signed, box, index))) for box, signed in self.islands), default=0)
        candidates = self.findings(min(belief, DEFAULT_THRESHOLD)) if belief else ()
        return next((replace(found, id=1) for found in candidates if _value_at(found.mask, found.box, index)), None)


def _value_at(array: np.ndarray, box: Box, index: np.ndarray) -> float:
    local = index - [part.start for part in box]
    return array[tuple(local)] if np.all((local >= 0) & (local < array.shape)) else 0


def _signed_islands(evidence: np.ndarray, difference: np.ndarray) -> Iterator[tuple[Box, np.ndarray]]:
    """Evidence that is negative where the follow-up is darker. A level of evidence has one sign, whatever the noise."""
    marked = evidence > 0
    outer = bounding_box(marked)
    for part, mask in connected_parts(marked[outer]) if marked.any() else ():
        box = nested_box(outer, part)
        signed = evidence[box] * mask
        _, level = np.unique(signed[mask], return_inverse=True)
        signed[mask] *= np.where(np.bincount(level, difference[box][mask]) < 0, -1, 1)[level]
        yield box, signed
