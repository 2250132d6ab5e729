"""Landmark errors in sentences, for the terminal and the report."""

import math

from PathRegLib.evaluation.landmark_errors import LandmarkErrors, Spread
from PathRegLib.report.wording import number_text, percent_text


def error_text(millimetres: float, errors: LandmarkErrors) -> str:
    """To a hundredth of the tolerance or better, and alike for a whole result."""
    return f"{millimetres:.{max(2, 2 - math.floor(math.log10(errors.tolerance_mm)))}f}"


def tolerance_text(errors: LandmarkErrors) -> str:
    return (
        f"The mean is {'within' if errors.meets_tolerance else 'above'} the tolerance of "
        f"{number_text(errors.tolerance_mm)} mm; {errors.within.sum()} of {len(errors.within)} "
        "landmarks are within it. AAPM TG-132 allows the largest voxel dimension, typically 2 to 3 mm."
    )


def summary_lines(errors: LandmarkErrors) -> list[str]:
    def line(title: str, spread: Spread) -> str:
        parts = {"mean": spread.mean_mm, "median": spread.median_mm, "95%": spread.p95_mm, "max": spread.max_mm}
        return f"{title}: " + ", ".join(f"{name} {error_text(value, errors)}" for name, value in parts.items()) + " mm"

    improved = percent_text(errors.improved_fraction)
    return [
        f"Landmarks: {len(errors.mapped)}, paired by {errors.pairs.paired_by}; {improved} improved",
        *(line(title, spread) for title, spread in titled_spreads(errors)),
        *[tolerance_text(errors)] * errors.independent,
        *errors.notes,
    ]


def titled_spreads(errors: LandmarkErrors) -> list[tuple[str, Spread]]:
    rows = [("Error before", errors.before), ("Error after" if errors.independent else "Residual", errors.after)]
    return rows if errors.left_out_mm is None else [*rows, ("Leave-one-out error", Spread.of(errors.left_out_mm))]
