"""The verdict on an alignment."""

import math
from dataclasses import astuple, dataclass
from typing import Literal

Verdict = Literal["good", "doubtful", "failed"]


@dataclass(frozen=True)
class Quality:
    """`summary` gives the verdict's reason in one sentence. A measure that was not taken is NaN."""

    verdict: Verdict
    summary: str
    correlation: float  # of fine detail in the aligned scans, -1 to 1
    matched_fraction: float  # of the shared anatomy, where fine detail agrees
    overlap_fraction: float  # of the fixed scan's anatomy, that the moving scan covers
    jacobian_min: float
    jacobian_max: float
    folded_voxels: int
    folded_fraction: float = math.nan  # this and the next four are of the shared anatomy
    jacobian_p1: float = math.nan
    jacobian_p99: float = math.nan
    log_jacobian_sd: float = math.nan
    distorted_fraction: float = math.nan  # where the volume changes by more than twice the median change, either way
    misalignment_median_mm: float = math.nan  # of the shift that is left, where the scans have a counterpart
    misalignment_p95_mm: float = math.nan
    misaligned_fraction: float = math.nan  # of the shared anatomy, where that shift exceeds `tolerance_mm`
    tolerance_mm: float = math.nan

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Quality) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        """NaN is unequal to itself, yet a loaded result equals the one that was saved."""
        return tuple(value if value == value else None for value in astuple(self))
