"""Numbers as a reader expects them, from micrometres to whole bodies."""

import json
import math
from collections.abc import Iterator, Mapping

import numpy as np


def number_text(number: float) -> str:
    """Three significant digits, but every digit before the point, and never an exponent."""
    if abs(number) >= 100:
        return f"{number:,.0f}"
    return np.format_float_positional(number, precision=3, fractional=False, trim="-")


def length_text(millimetres: float) -> str:
    return f"{number_text(millimetres * 1000)} µm" if millimetres < 1 else f"{number_text(millimetres)} mm"


def position_text(centre_lps: tuple[float, ...], spacing: float, anatomical: bool) -> str:
    """Such as "R 12, A 30, S 41", or "x 12, y 30" on a plain picture, to about a voxel."""
    decimals = max(0, math.ceil(-math.log10(2.5 * spacing)))
    if not anatomical:
        return f"x {centre_lps[0]:.{decimals}f}, y {centre_lps[1]:.{decimals}f}"
    sides = zip(centre_lps, ("LR", "PA", "SI"), strict=True)
    return ", ".join(f"{letters[int(position < 0)]} {abs(position):.{decimals}f}" for position, letters in sides)


def percent_text(fraction: float) -> str:
    return f"{fraction:.0%}" if math.isfinite(fraction) else "unknown"


def growth_text(ratio: float) -> str:
    """A Jacobian in words."""
    change = percent_text(abs(ratio - 1))
    if change in ("0%", "unknown"):
        return "no change" if change == "0%" else change
    return f"{'grew' if ratio > 1 else 'shrank'} {change}"


def setting_rows(settings: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    """A (name, value) pair for each setting, however deeply nested."""
    for key, value in settings.items():
        name = prefix + str(key).replace("_", " ")
        if isinstance(value, Mapping):
            yield from setting_rows(value, f"{name}: ")
        elif value is None or isinstance(value, bool):
            yield name, {None: "none", True: "yes", False: "no"}[value]
        else:
            yield name, value if isinstance(value, str) else json.dumps(value, default=lambda array: array.tolist())
