"""report.html of metric landscapes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isnan

import numpy as np

from PathRegLib.evaluation.curves import CASES, Curve
from PathRegLib.report.plots import Axis, Guide, Series, line_plot
from PathRegLib.report.templating import render_template
from PathRegLib.report.wording import number_text, setting_rows
from PathRegLib.similarity.catalogue import MEASURES

_AXES = {"mm": "Shift (mm)", "degrees": "Turn (degrees)"}


@dataclass(frozen=True)
class Group:
    """One measure in one case. Its figures are the worst over the motions."""

    measure: str
    case: str
    curves: list[Curve]

    @property
    def title(self) -> str:
        return MEASURES[self.measure].title if self.measure in MEASURES else self.measure

    @property
    def off_by(self) -> str:
        return self._lengths([np.max([abs(curve.best_offset) for curve in self._in(unit)]) for unit in _AXES])

    @property
    def reach(self) -> str:
        return self._lengths([min(curve.reach for curve in self._in(unit)) for unit in _AXES])

    @property
    def false_optima(self) -> int:
        return sum(curve.false_optima for curve in self.curves)

    @property
    def plots(self) -> list[str]:
        value = Axis(f"{self.measure} ({'higher' if self.curves[0].higher_is_better else 'lower'} is better)")
        return [
            line_plot([Series(c.motion, c.offsets, c.values) for c in self._in(unit)], Axis(label), value, [Guide("x")])
            for unit, label in _AXES.items()
        ]

    def _in(self, unit: str) -> list[Curve]:
        return [curve for curve in self.curves if curve.unit == unit]

    @staticmethod
    def _lengths(numbers: Sequence[float]) -> str:
        parts = zip(numbers, (" mm", "°"), strict=True)
        return ", ".join("no single best" if isnan(number) else number_text(number) + unit for number, unit in parts)


def grouped(curves: Sequence[Curve]) -> list[Group]:
    groups = (
        Group(measure, case, [curve for curve in curves if (curve.measure, curve.case) == (measure, case)])
        for measure in dict.fromkeys(curve.measure for curve in curves)
        for case in CASES
    )
    return [group for group in groups if group.curves]


def render_landscape(curves: Sequence[Curve], settings: Mapping[str, object], notes: Sequence[str]) -> str:
    return render_template(
        "landscape.html", rows=list(setting_rows(settings)), notes=notes, groups=grouped(curves), cases=CASES
    )
