"""A landmark file's content, before its axes are settled."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "um": 1e-3, "μm": 1e-3, "micron": 1e-3, "microns": 1e-3}
UNPLACED = (math.nan,) * 3
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


class Malformed(Exception):
    """The message completes a sentence that starts with the file's name."""


@dataclass(frozen=True)
class Written:
    """Two or three coordinates a point, NaN if it is not placed. `axes` is what the file declares, if anything."""

    coordinates: Sequence[Sequence[float]]
    names: Sequence[str] = ()
    axes: str | None = None


def plain_numbers(words: Sequence[str], place: str) -> list[float]:
    for word in words:
        if not re.fullmatch(NUMBER, word):
            raise Malformed(f"has {word[:40]!r} {place}, where a number like 1.5 belongs")
    return list(map(float, words))
