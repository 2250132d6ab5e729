"""What `compare` and `register` return."""

from dataclasses import dataclass

from PathRegLib.change.findings import Finding
from PathRegLib.evaluation.quality import Quality
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform


@dataclass(frozen=True)
class Run:
    """How a result came about. `settings` holds JSON values only, and no paths or patient details."""

    settings: dict[str, object]
    model: str | None
    seconds: dict[str, float]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Registration:
    """A moving scan aligned with a fixed one. Images lie on the fixed grid."""

    transform: Transform
    moving_warped: Image
    jacobian: Image
    quality: Quality
    run: Run


@dataclass(frozen=True, eq=False)
class Comparison:
    """A baseline aligned with its follow-up, and what changed. Images lie on the follow-up's grid."""

    transform: Transform
    followup: Image
    baseline_warped: Image
    jacobian: Image
    difference: Image
    evidence: Image
    findings: tuple[Finding, ...]
    quality: Quality
    run: Run
    identifiers: dict[str, str]
