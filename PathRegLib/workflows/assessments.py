"""Result folders of the commands that assess another result, and so must never replace it."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from PathRegLib.io.folder import Writer, check_folder, write_folder
from PathRegLib.version import VERSION
from PathRegLib.workflows.layout import check_no_other_result

_FORMAT = 1


def check_assessment_folder(folder: Path, command: str, names: Iterable[str]) -> None:
    """Raise the InputError that `write_assessment` would raise."""
    check_folder(folder, names)
    check_no_other_result(folder, command)


def write_assessment(folder: Path, command: str, writers: Mapping[str, Writer], record: Mapping[str, object]) -> None:
    """NaN and infinity in `record` become null."""
    check_assessment_folder(folder, command, writers)
    text = json.dumps({"format": _FORMAT, "version": VERSION, "command": command, **record})
    write_folder(folder, writers, lambda: json.loads(text, parse_constant=lambda _: None))
