"""The library's terms in the user's language."""

from slicer.i18n import tr as _

from PathRegLib.change.findings import Decision, Kind
from PathRegLib.geometry.grid import Grid


def kind_text(kind: Kind) -> str:
    return {"brighter": _("Turned brighter"), "darker": _("Turned darker")}.get(kind.name, kind.title)


def decision_text(decision: Decision) -> str:
    return {
        "": _("undecided"),
        "accepted": _("accepted"),
        "rejected": _("rejected"),
        "edited": _("edited"),
        "added": _("added"),
    }[decision]


def size_unit(grid: Grid) -> str:
    return "mm²" if grid.is_2d else "mm³"
