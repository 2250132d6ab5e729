"""How many findings there are, and how large."""

from collections.abc import Sequence
from dataclasses import dataclass

from PathRegLib.change.findings import KINDS, Finding
from PathRegLib.geometry.grid import Grid

ALL_KINDS = "all"


@dataclass(frozen=True)
class Total:
    """`size` is in mm³, or mm² on a 2D grid."""

    count: int
    size: float


def sum_findings(findings: Sequence[Finding]) -> dict[str, Total]:
    """A total for each kind's name, and one for "all"."""
    sizes = {name: [finding.size for finding in findings if finding.kind.name == name] for name in KINDS}
    sizes[ALL_KINDS] = [finding.size for finding in findings]
    return {name: Total(len(group), float(sum(group))) for name, group in sizes.items()}


def size_key(grid: Grid) -> str:
    """What files call a size on this grid."""
    return "area_mm2" if grid.is_2d else "volume_mm3"
