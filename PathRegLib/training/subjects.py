"""Reading the subjects of tables and folders, and telling whose they are."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from PathRegLib.errors import InputError
from PathRegLib.io.table import read_table
from PathRegLib.training.entries import ROLE_SYNONYMS, ROLES, Entry, files_of
from PathRegLib.training.folders import find_entries
from PathRegLib.training.recipe import Subject

_SYNONYMS = ROLE_SYNONYMS | dict.fromkeys(("patient id", "subject", "subject id"), "patient")


def read_subjects(sources: Sequence[str | os.PathLike[str]]) -> list[Subject]:
    """Every file exists, and a subject that is given twice counts once."""
    if not sources or not all(map(os.fspath, sources)):
        raise InputError("The path of the training data is empty.")
    entries = [entry for source in sources for entry in _entries(Path(source))]
    subjects: dict[object, Subject] = {}
    for entry, patient in zip(entries, _patients(entries), strict=True):
        for subject in entry.subjects(patient):
            subjects.setdefault(tuple((role, path.resolve()) for role, path in files_of(subject).items()), subject)
    return list(subjects.values())


def patient_key(name: str) -> str:
    """Two spellings of one name must not end up on both sides of a split."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _entries(source: Path) -> Iterator[Entry]:
    if os.path.isdir(source):  # noqa: PTH112 (Path.is_dir raises if the name is too long)
        yield from find_entries(source)
        return
    for row in read_table(source, ("patient", *ROLES), _SYNONYMS):
        yield Entry(row.place, row.cells.get("patient"), {role: path for role in ROLES if (path := row.file(role))})


def _patients(entries: Sequence[Entry]) -> list[str]:
    """Entries that share a file are of one patient, who is called after the first of them if none has a name."""
    leaders = list(range(len(entries)))

    def leader(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    users: dict[Path, int] = {}
    for number, entry in enumerate(entries):
        for path in entry.files.values():
            first, second = sorted((leader(users.setdefault(path.resolve(), number)), leader(number)))
            leaders[second] = first
    named: dict[int, tuple[str, str]] = {}
    spellings: dict[str, str] = {}
    for number, entry in enumerate(entries):
        if entry.patient:
            patient = spellings.setdefault(patient_key(entry.patient), entry.patient)
            other, place = named.setdefault(leader(number), (patient, entry.place))
            if other != patient:
                raise InputError(f"{entry.place} shares a file with {place}, but is of another patient.")
    groups = map(leader, range(len(entries)))
    return [named[group][0] if group in named else entries[group].place for group in groups]
