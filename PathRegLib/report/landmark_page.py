"""The landmarks' part of a report, and the report that holds nothing else."""

from functools import partial

import numpy as np

from PathRegLib.evaluation.landmark_errors import LandmarkErrors
from PathRegLib.evaluation.quality import Quality
from PathRegLib.report.landmark_plots import landmark_plots
from PathRegLib.report.landmark_wording import error_text, titled_spreads, tolerance_text
from PathRegLib.report.subject import RunDetails
from PathRegLib.report.templating import render_template
from PathRegLib.report.wording import setting_rows

LISTED_ALONE, LISTED_AMONG_FINDINGS = 300, 10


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
        plots=landmark_plots(errors),
        rows=[(errors.pairs.names[n], before[n], after[n], offsets[n], within[n], errors.outside[n]) for n in listed],
    )
