"""Tables of files, as people type them and spreadsheets save them."""

import csv
import difflib
import io
import itertools
import os
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from PathRegLib.errors import InputError

LARGEST_MB = 20
_DELIMITERS = ",;\t"
_HEADER_WITHIN_ROWS = 50
_NEAR_MISS = 0.83  # two swapped letters in six
_NOTHING = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null"}


@dataclass(frozen=True)
class Row:
    """`number` counts as a spreadsheet does. `cells` holds the filled cells of the known columns."""

    table: Path
    number: int
    cells: Mapping[str, str]

    @property
    def place(self) -> str:
        return f"{self.table}, row {self.number}"

    def file(self, column: str) -> Path | None:
        """The file or folder that a cell names, relative to the table. It must exist."""
        if column not in self.cells:
            return None
        name = self.cells[column].replace("\\", "/")
        # macOS spells an accented letter in two characters, and other systems in one.
        for spelling in (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)):
            if os.path.exists(path := self.table.parent / spelling):  # noqa: PTH110 (Path's raises on a long name)
                return path
        raise InputError(f"{self.place}: the {column} file {name!r} does not exist.")


def plain_name(text: str) -> str:
    """The same for "Follow-up", "follow up" and "followup"."""
    return "".join(filter(str.isalnum, text.casefold()))


def read_table(path: Path, columns: Sequence[str], synonyms: Mapping[str, str] | None = None) -> list[Row]:
    """The rows that fill any of `columns`. `synonyms` maps other headings to these; further columns are ignored."""
    text = read_text(path)
    known = {plain_name(column): column for column in columns}
    others = {plain_name(heading): column for heading, column in (synonyms or {}).items()}
    delimiter, start = _find_header(text, known | others)
    if not start:
        raise InputError(f"{path} has no header row that names any of the columns {', '.join(columns)}.")
    (_, header), *body = itertools.islice(records(path, text, delimiter), start - 1, None)
    positions = _positions(header, known, others, f"{path}, row {start}")
    rows = []
    for number, cells in body:
        if any(cells[len(header) :]):
            raise InputError(f"{path}, row {number} has more cells than the header; quote any that hold {delimiter!r}.")
        filled = {positions[at]: cell for at, cell in enumerate(cells) if at in positions and not is_blank(cell)}
        if filled and cells != header:  # joined tables repeat their header
            rows.append(Row(path, number, filled))
    if not rows:
        raise InputError(f"{path} has no rows under its header.")
    return rows


def read_text(path: Path, kind: str = "a table", remedy: str = 'save it as "CSV UTF-8"') -> str:
    try:
        if path.stat().st_size > LARGEST_MB * 10**6:
            raise InputError(f"{path} is too large for {kind}: the limit is {LARGEST_MB} MB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not {kind} in UTF-8 text; {remedy}.") from error


def _find_header(text: str, known: Mapping[str, str]) -> tuple[str, int]:
    """The delimiter and row that give the most known headings; row 0 if there are none."""
    most, found = 0, (",", 0)
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            for number, cells in enumerate(itertools.islice(reader, _HEADER_WITHIN_ROWS), 1):
                if (count := len(known.keys() & map(plain_name, cells))) > most:
                    most, found = count, (delimiter, number)
        except csv.Error:
            continue  # the wrong delimiter, or a fault that `records` reports
    return found


def records(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, because an unclosed quote would otherwise swallow the rows below it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{path}, row {number + 1} is not valid CSV ({error}); check its quotation marks.") from error


def _positions(header: list[str], known: Mapping[str, str], others: Mapping[str, str], place: str) -> dict[int, str]:
    names = list(map(plain_name, header))
    meanings = {name: column for name, column in others.items() if plain_name(column) not in names} | dict(known)
    positions: dict[int, str] = {}
    for at, name in enumerate(names):
        if name in meanings:
            if meanings[name] in positions.values():
                raise InputError(f"{place} has two columns for {meanings[name]}; remove or rename one.")
            positions[at] = meanings[name]
    absent = [name for name, column in known.items() if column not in positions.values()]
    for at, name in enumerate(names):
        # Ignoring a misspelt column would silently drop its files.
        if at not in positions and (near := difflib.get_close_matches(name, absent, 1, _NEAR_MISS)):
            raise InputError(f"{place}: call the column {header[at]!r} {known[near[0]]}, or something less like it.")
    return positions


def is_blank(cell: str) -> bool:
    return cell.casefold() in _NOTHING
