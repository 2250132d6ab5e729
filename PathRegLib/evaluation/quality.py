"""The verdict on an alignment."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["good", "doubtful", "failed"]


@dataclass(frozen=True)
class Quality:
    """`summary` gives the verdict's reason in one sentence."""

    verdict: Verdict
    summary: str
    correlation: float  # of fine detail in the aligned scans, -1 to 1
    matched_fraction: float  # of the shared anatomy, where fine detail agrees
    overlap_fraction: float  # of the fixed scan's anatomy, that the moving scan covers
    jacobian_min: float
    jacobian_max: float
    folded_voxels: int
