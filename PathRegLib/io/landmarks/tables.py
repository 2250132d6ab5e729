"""CSV and text tables of landmarks, with or without a header."""

import csv
import math
import re
from itertools import dropwhile
from pathlib import Path

from PathRegLib.io.landmarks.headings import Columns, read_headings, with_units
from PathRegLib.io.landmarks.numbers import decimal_mark, is_number, to_number
from PathRegLib.io.landmarks.written import Malformed, Written
from PathRegLib.io.table import is_blank, plain_name, records

_Row = tuple[int, list[str]]
_DELIMITERS = ";\t, |"
_SAMPLE_LINES = 100
# Neither a landmark called #1 nor a spreadsheet's error, such as #DIV/0! or #N/A.
_REMARK = re.compile(r"```|#(?!\d+$|[A-Z/0]+[!?]$|N/A$)")
_SUMMARIES = {"total", "sum", "mean", "average", "median", "sd", "std", "stdev"}
_SUMMARY_ROWS = 6
_ADD_HEADER = "add a header such as name,l,p,s"


def parse_table(path: Path, text: str, role: str) -> Written:
    """Titles above the header, comments after #, empty rows and further columns are passed over."""
    delimiter = _delimiter(text)
    if delimiter == " ":
        text = "\n".join(line.strip().replace("\t", " ") for line in text.splitlines())
    rows = [(number, cells) for number, cells in records(path, text, delimiter) if any(cells)]
    for at, (_, cells) in enumerate(rows[:_SAMPLE_LINES]):
        header = cells[1:] if delimiter == " " and cells[0] == "#" else cells
        if columns := read_headings(header, role):
            body = [row for row in rows[at + 1 :] if row[1] != cells and not _is_remark(row[1])]
            _check_widths(body, len(header))
            if body and (scaled := with_units(columns, body[0][1])):
                return _points(body[1:], scaled)
            return _points(body, columns)
    rows = [row for row in rows if not _is_remark(row[1])]
    body = list(dropwhile(lambda row: _is_title(row[1]), rows))
    placed = [cells for _, cells in body if _holds_point(cells)]
    if not placed:
        raise Malformed("holds no landmarks: no row has two or three coordinates")
    _check_widths(body, len(placed[0]))
    columns = _bare_columns(placed)
    for number, cells in [*rows[: -len(body)][-1:], body[0]]:
        if _is_header(cells, columns, len(placed[0])):
            # Such as axis-0, axis-1, axis-2, which run from the slice to the column.
            raise Malformed(f"has headings in row {number} that name no axes; remove that row, or {_ADD_HEADER}")
    return _points(body, columns)


def _is_header(cells: list[str], columns: Columns, width: int) -> bool:
    """Words over every coordinate, or the numbers that pandas gives its columns."""
    words = [_cell(cells, at) for at in columns.coordinates]
    is_text = len(cells) == width and not any(is_number(word) or is_blank(word) for word in words)
    return is_text or cells == list(map(str, range(width)))


def _cell(cells: list[str], at: int | None) -> str:
    return cells[at] if at is not None and at < len(cells) else ""


def _holds_point(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) > 1


def _is_title(cells: list[str]) -> bool:
    return sum(is_number(cell) or is_blank(cell) for cell in cells if cell) < 2


def _is_remark(cells: list[str]) -> bool:
    return bool(_REMARK.match(cells[0]))


def _delimiter(text: str) -> str:
    lines = text.splitlines()[:_SAMPLE_LINES]

    def merit(delimiter: str) -> tuple[int, bool, int]:
        split = [line.replace("\t", " ") for line in lines] if delimiter == " " else lines
        try:
            rows = [list(map(str.strip, row)) for row in csv.reader(split, delimiter=delimiter, skipinitialspace=True)]
        except csv.Error:
            return 0, False, 0
        # Commas and spaces also occur inside cells, so the others win a tie.
        return sum(map(_holds_point, rows)), delimiter not in ", ", sum(is_number(cell) for row in rows for cell in row)

    return max(_DELIMITERS, key=merit)


def _check_widths(body: list[_Row], width: int) -> None:
    for number, cells in body:
        if any(map(is_number, cells[width:])):
            raise Malformed(f"has more numbers in row {number} than it has columns; check the decimal marks")


def _bare_columns(table: list[list[str]]) -> Columns:
    """Without a header, only one reading may be possible: the coordinates, and perhaps a name."""
    columns = [[_cell(cells, at) for cells in table] for at in range(max(map(len, table)))]
    numeric = [at for at, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) >= len(cells)]
    named = [at for at, cells in enumerate(columns) if at not in numeric and not all(map(is_blank, cells))]
    if len(numeric) == 4 and _counts_up(columns[numeric[0]]):
        named.append(numeric.pop(0))
    if len(numeric) not in (2, 3):
        raise Malformed(f"has {len(numeric)} columns of numbers, and does not say which are coordinates; {_ADD_HEADER}")
    if len(numeric) == 3 and len(table) > 2 and _counts_up(columns[numeric[0]]):
        raise Malformed(f"has a column that counts the rows, and may or may not be a coordinate; {_ADD_HEADER}")
    if len(numeric) == 2 and len(columns) - len(named) > 2:
        raise Malformed("has two coordinates and an empty column; fill that in, or for a picture add the header x,y")
    if stray := [cell for at in named for cell in columns[at] if at == numeric[-1] + 1 == 2 and is_number(cell)]:
        raise Malformed(f"has a third coordinate, {stray[0]}, in only some rows")
    return Columns(numeric, [1.0] * len(numeric), names=named)


def _counts_up(cells: list[str]) -> bool:
    return any(cells == list(map(str, range(start, start + len(cells)))) for start in (0, 1))


def _points(body: list[_Row], columns: Columns) -> Written:
    if len({_cell(cells, columns.depth) for _, cells in body} - {""}) > 1:
        raise Malformed("has a third coordinate that is headed unlike the other two; head them alike, such as x,y,z")
    mark = decimal_mark(_cell(cells, at) for _, cells in body for at in columns.coordinates)
    points = []
    for number, cells in body:
        words = [_cell(cells, at) for at in columns.coordinates]
        if all(map(is_blank, words)) or _cell(cells, columns.defined).casefold() in ("0", "false"):
            points.append([math.nan] * len(words))
        else:
            points.append([_coordinate(*part, mark, number) for part in zip(words, columns.factors, strict=True)])
    names = _names([cells for _, cells in body], columns)
    if summary := next((name for name in names[1:][-_SUMMARY_ROWS:] if plain_name(name) in _SUMMARIES), None):
        raise Malformed(f"has the row {summary!r}, which looks like no landmark; remove or rename it")
    return Written(points, names, columns.axes)


def _names(table: list[list[str]], columns: Columns) -> list[str]:
    """A column that is the same in every row names the scan or the patient, as ImageJ's "Label" does."""
    for at in columns.names:
        names = [_cell(cells, at) for cells in table]
        if any(names) and (len(names) == 1 or len(set(names)) > 1):
            return names
    # Under a heading in another language: without them, the same names in another order would pair by row.
    for at in range(min(columns.coordinates)):
        names = [_cell(cells, at) for cells in table]
        if len(set(names)) == len(names) > 1 and not any(map(is_number, names)):
            return names
    return []


def _coordinate(word: str, factor: float, mark: str, row: int) -> float:
    value = to_number(word, mark)
    if value is None:
        raise Malformed(f"has {word[:40]!r} in row {row}, where a number like 1{mark}5 belongs")
    return value * factor
