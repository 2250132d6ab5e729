"""Landmark errors as SVG plots, for the report and the Slicer panel."""

import numpy as np

from PathRegLib.evaluation.landmark_errors import LandmarkErrors
from PathRegLib.report.plots import Axis, Guide, Series, line_plot, scatter_plot

_MOST_PLOTTED = 2000


def landmark_plots(errors: LandmarkErrors) -> list[str]:
    """Error after against error before, and the share of landmarks within each error."""
    shown = np.argsort(-errors.after_mm, kind="stable")[:: len(errors.mapped) // _MOST_PLOTTED + 1]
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
