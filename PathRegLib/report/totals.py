"""How many findings there are, and how large."""

from collections.abc import Sequence
from dataclasses import dataclass

from PathRegLib.change.findings import LESION_KINDS, Finding, Kind
from PathRegLib.change.zones import REGIONS, Zone
from PathRegLib.geometry.grid import Grid

ALL_KINDS = "all"


@dataclass(frozen=True)
class Total:
    """`size` is in mm³, or mm² on a 2D grid."""

    count: int
    size: float


def sum_findings(findings: Sequence[Finding], kinds: Sequence[Kind]) -> dict[str, Total]:
    """A total for each kind's name, and one for "all"."""
    sizes = {kind.name: [finding.size for finding in findings if finding.kind == kind] for kind in kinds}
    sizes[ALL_KINDS] = [finding.size for finding in findings]
    return {name: Total(len(group), float(sum(group))) for name, group in sizes.items()}


def sum_by_region(findings: Sequence[Finding], kinds: Sequence[Kind]) -> dict[str, dict[str, Total]]:
    """The totals of every region of the brain, and of its outside if a finding lies there."""
    groups = {zone: [finding for finding in findings if finding.region == name] for zone, name in REGIONS.items()}
    return {
        REGIONS[zone]: sum_findings(group, kinds) for zone, group in groups.items() if group or zone != Zone.OUTSIDE
    }


def stated_totals(totals: dict[str, Total], kinds: Sequence[Kind]) -> list[tuple[Kind, Total]]:
    """For a short summary. That there is no new lesion is an answer in itself, so lesions are always stated."""
    return [(kind, totals[kind.name]) for kind in kinds if totals[kind.name].count or kind in LESION_KINDS]


def size_key(grid: Grid) -> str:
    """What files call a size on this grid."""
    return "area_mm2" if grid.is_2d else "volume_mm3"
