"""Scatter, line and bar plots as inline SVG. The markup is safe to put in a page: every text is escaped."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from math import ceil, floor, log10
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

_WIDTH, _HEIGHT = 520, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, _WIDTH - 16, 10, _HEIGHT - 44
_LETTER, _ROW = 6.6, 18  # mean width of a letter, and height of a legend row
_MOST_TICKS = 8
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # distinct with colour blindness too


@dataclass(frozen=True)
class Axis:
    """Ends that are not given follow the data. Values beyond an end are drawn at it."""

    label: str
    low: float | None = None
    high: float | None = None
    log: bool = False


@dataclass(frozen=True)
class Series:
    """Points that are not finite are left out. A series with a label is in the legend."""

    label: str
    x: ArrayLike
    y: ArrayLike
    colour: str = ""


@dataclass(frozen=True)
class Guide:
    """A dashed reference line at `x = value`, at `y = value`, or along `y = x` ("diagonal")."""

    kind: Literal["x", "y", "diagonal"]
    value: float = 0.0
    label: str = ""


def scatter_plot(series: Sequence[Series], x: Axis, y: Axis, guides: Sequence[Guide] = ()) -> str:
    frame = _Frame(series, x, y, guides)
    marks = [
        f'<circle cx="{across:.1f}" cy="{up:.1f}" r="3" fill="{colour}" fill-opacity=".6"/>'
        for one, colour in frame.coloured
        for across, up in frame.points(one)
        if np.isfinite(across + up)
    ]
    return frame.svg(marks)


def line_plot(series: Sequence[Series], x: Axis, y: Axis, guides: Sequence[Guide] = ()) -> str:
    frame, marks = _Frame(series, x, y, guides), []
    for one, colour in frame.coloured:
        path, pen = "", "M"
        for across, up in frame.points(one):
            known = np.isfinite(across + up)
            path += f"{pen}{across:.1f} {up:.1f}" if known else ""
            pen = "L" if known else "M"
        marks.append(f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="2" stroke-linejoin="round"/>')
    return frame.svg(marks)


def bar_plot(names: Sequence[str], heights: dict[str, ArrayLike], x: str, y: Axis, guides: Sequence[Guide] = ()) -> str:
    """A group of bars for each name. `heights` maps a legend label, which may be empty, to a value for each name."""
    places = np.arange(len(names))
    series = [Series(label, places, values) for label, values in heights.items()]
    y = y if y.log or y.low is not None else Axis(y.label, 0, y.high)
    frame = _Frame(series, Axis(x, -0.5, max(len(names), 1) - 0.5), y, guides)
    slot = (_RIGHT - _LEFT) / max(len(names), 1)
    every = ceil((max(map(len, names), default=0) + 1) * _LETTER / slot)
    frame.x.ticks = [(float(place), names[place]) for place in places[::every]]
    width = 0.8 * slot / max(len(series), 1)
    marks = [
        f'<rect x="{across - 0.4 * slot + order * width:.1f}" y="{up:.1f}" width="{width:.2f}" '
        f'height="{_BOTTOM - up:.1f}" fill="{colour}"/>'
        for order, (one, colour) in enumerate(frame.coloured)
        for across, up in frame.points(one)
        if np.isfinite(up)
    ]
    return frame.svg(marks)


class _Scale:
    """One axis: its ends, its ticks, and where on the page a value lies."""

    def __init__(self, axis: Axis, data: Sequence[ArrayLike], pixels: tuple[float, float]) -> None:
        self.label, self._log, self._pixels = axis.label, axis.log, pixels
        values = np.concatenate([np.empty(0), *(np.asarray(part, float).ravel() for part in data)])
        values = values[np.isfinite(values) & ((values > 0) | (not axis.log))]
        values = values if values.size else np.ones(1)
        low = float(self._even(values.min() if axis.low is None else axis.low))
        high = max(float(self._even(values.max() if axis.high is None else axis.high)), low)
        if high - low <= 1e-9 * abs(high):
            high = low + (abs(low) or 1)
        step = ceil((high - low) / _MOST_TICKS) if axis.log else _round_step((high - low) / _MOST_TICKS)
        self._ends = (
            floor(low / step + 1e-9) * step if axis.low is None else low,
            ceil(high / step - 1e-9) * step if axis.high is None else high,
        )
        counts = range(ceil(self._ends[0] / step - 1e-9), floor(self._ends[1] / step + 1e-9) + 1)
        marks = [10.0 ** (count * step) if axis.log else count * step for count in counts]
        self.ticks = [(mark, f"{mark:g}") for mark in marks]
        self.limits = [10.0**end if axis.log else end for end in self._ends]

    def place(self, values: ArrayLike) -> np.ndarray:
        even = self._even(values)
        return np.where(np.isfinite(even), np.interp(even, self._ends, self._pixels), np.nan)

    def _even(self, values: ArrayLike) -> np.ndarray:
        values = np.asarray(values, float)
        return np.log10(np.maximum(values, 1e-30)) if self._log else values


class _Frame:
    """All that surrounds the marks."""

    def __init__(self, series: Sequence[Series], x: Axis, y: Axis, guides: Sequence[Guide]) -> None:
        self._guides = guides
        self.coloured = [(one, escape(one.colour or _COLOURS[n % len(_COLOURS)])) for n, one in enumerate(series)]
        self.x = _Scale(x, [*(s.x for s in series), [g.value for g in guides if g.kind == "x"]], (_LEFT, _RIGHT))
        self.y = _Scale(y, [*(s.y for s in series), [g.value for g in guides if g.kind == "y"]], (_BOTTOM, _TOP))

    def points(self, series: Series) -> np.ndarray:
        return np.column_stack([self.x.place(series.x), self.y.place(series.y)])

    def svg(self, marks: list[str]) -> str:
        legend, height = self._legend()
        parts = [*self._axes(), *marks, *map(self._guide, self._guides), *legend]
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="plot" viewBox="0 0 {_WIDTH} {height}" role="img" '
            f'aria-label="{escape(f"{self.y.label} against {self.x.label}")}" font-family="sans-serif" font-size="12" '
            f'fill="#222" style="width:100%;max-width:{_WIDTH}px;height:auto">{"".join(parts)}</svg>'
        )

    def _axes(self) -> list[str]:
        parts = []
        for value, text in self.x.ticks:
            at = float(self.x.place(value))
            parts += [f'<path d="M{at:.1f} {_TOP}V{_BOTTOM + 4}" stroke="#e4e4e4"/>', _text(at, _BOTTOM + 17, text)]
        for value, text in self.y.ticks:
            at = float(self.y.place(value))
            parts.append(f'<path d="M{_LEFT - 4} {at:.1f}H{_RIGHT}" stroke="#e4e4e4"/>')
            parts.append(_text(_LEFT - 7, at + 4, text, "end"))
        return [
            *parts,
            f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" fill="none" stroke="#555"/>',
            _text((_LEFT + _RIGHT) / 2, _HEIGHT - 8, self.x.label),
            f'<g transform="rotate(-90)">{_text(-(_TOP + _BOTTOM) / 2, 12, self.y.label)}</g>',
        ]

    def _guide(self, guide: Guide) -> str:
        if guide.kind == "diagonal":
            low, high = max(self.x.limits[0], self.y.limits[0]), min(self.x.limits[1], self.y.limits[1])
            if low >= high:
                return ""
            xs = ys = low + (high - low) * np.linspace(0, 1, 40) ** 3  # a curve where only one axis is logarithmic
        else:
            xs = np.array(self.x.limits if guide.kind == "y" else [guide.value] * 2)
            ys = np.array(self.y.limits if guide.kind == "x" else [guide.value] * 2)
        points = self.points(Series("", xs, ys))
        path = " ".join(f"{across:.1f} {up:.1f}" for across, up in points)
        across, up = points[-1]
        anchor, gap = ("end", -5) if across > _WIDTH / 2 else ("start", 5)
        label = _text(across + gap, up - 5 if up > _TOP + _ROW else up + 13, guide.label, anchor)
        return (
            f'<path d="M{path}" fill="none" stroke="#555" stroke-dasharray="5 4"/>'
            f'<g stroke="#fff" stroke-width="3" paint-order="stroke">{label}</g>'
        )

    def _legend(self) -> tuple[list[str], int]:
        """Rows under the plot, where they hide no data, and the height of the whole picture."""
        parts, across, bottom = [], np.inf, _HEIGHT
        for one, colour in self.coloured:
            if not one.label:
                continue
            width = 26 + _LETTER * len(one.label)
            if across + width > _WIDTH:
                across, bottom = _LEFT, bottom + _ROW
            parts.append(f'<rect x="{across:.1f}" y="{bottom - 15}" width="10" height="10" fill="{colour}"/>')
            parts.append(_text(across + 14, bottom - 6, one.label, "start"))
            across += width
        return parts, bottom


def _round_step(least: float) -> float:
    unit = 10.0 ** floor(log10(least))
    return next(factor * unit for factor in (1, 2, 5, 10) if factor * unit >= least * (1 - 1e-9))


def _text(across: float, up: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{across:.1f}" y="{up:.1f}" text-anchor="{anchor}">{escape(text)}</text>'
