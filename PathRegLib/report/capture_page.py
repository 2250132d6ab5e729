"""report.html of a capture-range experiment."""

from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any

from PathRegLib.evaluation.capture_range import RELIABLE, CaptureSummary, Trial
from PathRegLib.report.plots import Axis, Guide, Series, bar_plot, scatter_plot
from PathRegLib.report.templating import render_template
from PathRegLib.report.wording import length_text, number_text, setting_rows

_LISTED_MISSES = 20
_BEFORE = "Mean error before (mm)"


def success_text(summary: CaptureSummary, threshold_mm: float) -> str:
    return f"{summary.successes} of {summary.trials} trials ended under {length_text(threshold_mm)}"


def rate_text(rate: float) -> str:
    return f"{100 * rate:.1f}".removesuffix(".0") + "%"


def range_text(summary: CaptureSummary) -> str:
    if summary.limit_found:
        return length_text(summary.range_mm) if summary.range_mm else "none"
    return f"{length_text(summary.range_mm)} or more"


def error_text(millimetres: float) -> str:
    return length_text(millimetres) if isfinite(millimetres) else "no transform"


def render_capture(
    trials: Sequence[Trial], summary: CaptureSummary, settings: Mapping[str, Any], notes: Sequence[str]
) -> str:
    threshold = settings["threshold_mm"]
    misses = sorted((trial for trial in trials if not trial.success), key=lambda trial: trial.before_mm)
    rates = bar_plot(
        [f"{number_text(band.low_mm)}\N{EN DASH}{number_text(band.high_mm)}" for band in summary.bands],
        {"": [100 * band.rate for band in summary.bands]},
        _BEFORE,
        Axis("Success rate (%)", 0, 100),
        [Guide("y", 100 * RELIABLE)],
    )
    return render_template(
        "capture.html",
        settings=settings,
        rows=list(setting_rows(settings)),
        notes=notes,
        summary=summary,
        success=success_text(summary, threshold),
        reach=range_text(summary),
        rate=rate_text,
        reliable=RELIABLE,
        error=error_text,
        errors_plot=_errors_plot(trials, threshold),
        rates_plot=rates,
        misses=misses[:_LISTED_MISSES],
    )


def _errors_plot(trials: Sequence[Trial], threshold_mm: float) -> str:
    finite = [error for trial in trials for error in (trial.before_mm, trial.after_mm) if isfinite(error)]
    top, bottom = 2 * max(threshold_mm, *finite), threshold_mm / 200
    groups = [
        ("Lining up the fields of view", "#b5bcc4", [(t.before_mm, t.headers_mm) for t in trials]),
        ("Success", "#0072b2", [(t.before_mm, t.after_mm) for t in trials if t.success]),
        ("Miss", "#d55e00", [(t.before_mm, t.after_mm) for t in trials if not t.success and isfinite(t.after_mm)]),
        ("No transform", "#000000", [(t.before_mm, top) for t in trials if not isfinite(t.after_mm)]),
    ]
    return scatter_plot(
        [Series(label, [x for x, _ in dots], [y for _, y in dots], colour) for label, colour, dots in groups if dots],
        Axis(_BEFORE, 0),
        Axis("Mean error after (mm)", bottom, top, log=True),
        [Guide("y", threshold_mm, length_text(threshold_mm)), Guide("diagonal", label="no better")],
    )
