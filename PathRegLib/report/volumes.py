"""The volumes of structures, such as the brain, at both visits."""

import math
from collections.abc import Mapping

from PathRegLib.report.wording import number_text

Volumes = Mapping[str, tuple[float, float]]  # millilitres at baseline and at follow-up

_VISITS = ("baseline_ml", "followup_ml")


def change_percent(baseline: float, followup: float) -> float:
    return 100 * (followup / baseline - 1) if baseline > 0 else math.nan


def change_percent_text(baseline: float, followup: float) -> str:
    percent = round(change_percent(baseline, followup), 1)
    if not math.isfinite(percent):
        return "unknown"
    return f"{percent:+.1f}%" if percent else "0.0%"


def change_text(baseline: float, followup: float) -> str:
    """Such as "1,200 to 1,188 ml (-1.0%)"."""
    return f"{number_text(baseline)} to {number_text(followup)} ml ({change_percent_text(baseline, followup)})"


def volume_records(volumes: Volumes) -> dict[str, dict[str, float]]:
    return {
        name: dict(zip(_VISITS, map(float, visits), strict=True), change_percent=float(change_percent(*visits)))
        for name, visits in volumes.items()
    }


def parse_volumes(records: Mapping[str, Mapping[str, float | None]]) -> dict[str, tuple[float, float]]:
    """null stands for NaN."""
    volumes = {}
    for name, record in records.items():
        baseline, followup = (math.nan if (ml := record[visit]) is None else float(ml) for visit in _VISITS)
        volumes[name] = baseline, followup
    return volumes
