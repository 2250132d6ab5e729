"""The landmarks' part of a report, and the report that holds nothing else."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from PathRegLib.evaluation.landmark_errors import LandmarkErrors
from PathRegLib.evaluation.quality import Quality
from PathRegLib.report.landmark_wording import error_text, titled_spreads, tolerance_text
from PathRegLib.report.plots import Axis, Guide, Series, line_plot, scatter_plot
from PathRegLib.report.subject import RunDetails
from PathRegLib.report.templating import render_template
from PathRegLib.report.wording import setting_rows

LISTED_ALONE, LISTED_AMONG_FINDINGS = 300, 10
_MOST_PLOTTED = 2000


def render_landmark_report(errors: LandmarkErrors, run: RunDetails, quality: Quality | None = None) -> str:
    """One HTML page that needs no other file, script or connection."""
    section = landmark_section(errors, LISTED_ALONE)
    return render_template(
        "landmark_report.html", section=section, run=run, quality=quality, settings=list(setting_rows(run.settings))
    )


def landmark_section(errors: LandmarkErrors, most_listed: int) -> str:
    before, after = errors.before_mm, errors.after_mm
    worst = np.argsort(-after, kind="stable")
    listed = worst[:most_listed] if len(worst) > most_listed else range(len(worst))
    offsets, within = errors.mapped - errors.pairs.moving, errors.within
    return render_template(
        "landmarks.html",
        errors=errors,
        mm=partial(error_text, errors=errors),
        spreads=titled_spreads(errors),
        tolerance=tolerance_text(errors),
        plots=_plots(errors, worst[:: len(worst) // _MOST_PLOTTED + 1]),
        rows=[(errors.pairs.names[n], before[n], after[n], offsets[n], within[n], errors.outside[n]) for n in listed],
    )


def _plots(errors: LandmarkErrors, shown: Sequence[int] | np.ndarray) -> list[str]:
    before, after, outside = errors.before_mm[shown], errors.after_mm[shown], errors.outside[shown]
    groups = [("Landmark", ~outside), ("Outside the field", outside)] if outside.any() else [("", ~outside)]
    pairs = scatter_plot(
        [Series(label, before[chosen], after[chosen]) for label, chosen in groups],
        Axis("Error before (mm)", 0),
        Axis("Error after (mm)", 0),
        [Guide("diagonal", label="unchanged"), Guide("y", errors.tolerance_mm, "tolerance")],
    )
    steps = np.linspace(0, 100, len(after) + 1).repeat(2)[1:-1]
    shares = line_plot(
        [Series(label, np.sort(values).repeat(2), steps) for label, values in (("After", after), ("Before", before))],
        Axis("Error (mm)", 0),
        Axis("Landmarks within this error (%)", 0, 100),
        [Guide("x", errors.tolerance_mm)],
    )
    return [pairs, shares]
