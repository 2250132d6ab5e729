"""The library's terms in the user's language."""

from slicer.i18n import tr as _

from PathRegLib.change.findings import Decision, Kind
from PathRegLib.geometry.grid import Grid


def library_text(text: str) -> str:
    """Translators see only literals. Text that is not listed here stays in English."""
    return {
        "Any change between two scans of one kind": _("Any change between two scans of one kind"),
        "Non-correspondence, without training": _("Non-correspondence, without training"),
        "Reading the scans": _("Reading the scans"),
        "Finding the position": _("Finding the position"),
        "Trying other orientations": _("Trying other orientations"),
        "Aligning the tissue": _("Aligning the tissue"),
        "Checking the alignment": _("Checking the alignment"),
        "Subtracting the scans": _("Subtracting the scans"),
        "Outlining the changes": _("Outlining the changes"),
        "Done": _("Done"),
    }.get(text, text)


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
