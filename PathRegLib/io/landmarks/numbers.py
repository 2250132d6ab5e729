"""Numbers as spreadsheets write them, with either decimal mark."""

import re
from collections.abc import Iterable

from PathRegLib.io.landmarks.written import NUMBER

_TIDY = str.maketrans({"\N{MINUS SIGN}": "-", "\N{NO-BREAK SPACE}": None, "\N{NARROW NO-BREAK SPACE}": None})
_PLAIN = re.compile(NUMBER)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+[{mark}]\d+") for mark, group in (".,", ",.")}


def to_number(cell: str, mark: str) -> float | None:
    """Thousands may be grouped only before a decimal mark, so that 1,204 never has two meanings in one file."""
    cell = cell.translate(_TIDY)
    if _GROUPED[mark].fullmatch(cell):
        cell = re.sub(rf"[^-+\d{mark}]", "", cell)
    if mark == "," and "." in cell:
        return None
    cell = cell.replace(mark, ".")
    return float(cell) if _PLAIN.fullmatch(cell) else None


def is_number(cell: str) -> bool:
    return to_number(cell, ".") is not None or to_number(cell, ",") is not None


def decimal_mark(cells: Iterable[str]) -> str:
    """The one under which most cells are numbers."""
    marked = [cell for cell in cells if "," in cell or "." in cell]
    if not any("," in cell for cell in marked):
        return "."
    return max(".,", key=lambda mark: sum(to_number(cell, mark) is not None for cell in marked))
