"""What can lie over the follow-up."""

from slicer.i18n import tr as _

# The role of the volume that each shows.
OVERLAYS = {
    "segments": None,
    "jacobian": "jacobian",
    "appearance": "appearance",
    "subtraction": "difference",
    "none": None,
}


def overlay_titles() -> dict[str, str]:
    return {
        "segments": _("Segments: the findings' outlines"),
        "jacobian": _("Jacobian: where tissue grew or shrank"),
        "appearance": _("Appearance: the change inside findings"),
        "subtraction": _("Subtraction: every change of brightness"),
        "none": _("None"),
    }
