"""Rows of measures as CSV, for people and their spreadsheets."""

import csv
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from PathRegLib.report.spreadsheet import inert


def write_rows(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """The first row's keys are the header. A measure without a finite value leaves its cell empty."""
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file).writerows([list(rows[0]), *(map(_cell, row.values()) for row in rows)])


def _cell(content: object) -> str:
    if isinstance(content, float):
        return f"{content + 0:.9g}" if math.isfinite(content) else ""
    return inert(str(content))
