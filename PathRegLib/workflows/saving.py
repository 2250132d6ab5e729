"""From a result to its files."""

from __future__ import annotations

import json
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PathRegLib.change.findings import KINDS
from PathRegLib.io.folder import Writer, write_folder
from PathRegLib.io.nrrd import write_nrrd
from PathRegLib.io.segmentation import write_segmentation
from PathRegLib.io.transforms import write_transform
from PathRegLib.report.spreadsheet import write_spreadsheet
from PathRegLib.report.totals import size_key
from PathRegLib.version import VERSION
from PathRegLib.workflows import layout
from PathRegLib.workflows.findings_file import review_text, write_findings

if TYPE_CHECKING:
    from PathRegLib.workflows.results import Comparison, Registration


def save_registration(result: Registration, folder: Path, started: float | None) -> None:
    write_folder(folder, _shared_writers(result, "register"), lambda: _record(result, "register", started))


def save_comparison(result: Comparison, folder: Path, started: float | None) -> None:
    grid = result.followup.grid
    writers: dict[str, Writer] = {
        layout.REPORT: lambda path: _write_report(path, result),  # the slowest starts first
        layout.APPEARANCE: lambda path: write_nrrd(path, result.appearance),
        **_shared_writers(result, "compare"),
        layout.FINDINGS: lambda path: write_findings(path, result.findings, grid),
        layout.SEGMENTATION: lambda path: write_segmentation(path, result.segments, KINDS.values()),
        layout.SPREADSHEET: lambda path: write_spreadsheet(path, result.findings, grid, result.review is not None),
    }
    if review := result.review:
        writers[layout.REVIEW] = lambda path: path.write_bytes(review_text(review, grid).encode())
    totals = {name: {"count": total.count, size_key(grid): total.size} for name, total in result.totals.items()}
    extras = {"totals": totals} | ({"identifiers": result.identifiers} if result.identifiers else {})
    write_folder(folder, writers, lambda: _record(result, "compare", started, **extras))


def _shared_writers(result: Comparison | Registration, command: layout.Command) -> dict[str, Writer]:
    images = {name: partial(write_nrrd, image=getattr(result, field)) for field, name in layout.IMAGES[command].items()}
    return {**images, layout.TRANSFORM: partial(write_transform, transform=result.transform)}


def _write_report(path: Path, result: Comparison) -> None:
    from PathRegLib.report.page import render_report  # Jinja2 is slow to import, and loading a result needs none of it

    path.write_bytes(render_report(result).encode(errors="replace"))


def _record(
    result: Comparison | Registration, command: layout.Command, started: float | None, **extras: object
) -> dict[str, Any]:
    run = result.run
    record = {
        "format": layout.FORMAT,
        "version": VERSION,
        "command": command,
        "settings": run.settings,
        "model": run.model,
        **extras,
        "quality": asdict(result.quality),
        "notes": run.notes,
        "seconds": run.seconds | ({} if started is None else {"total": time.perf_counter() - started}),
    }
    # Once through JSON: numpy's scalars become plain, and NaN, which strict parsers refuse, becomes null.
    return json.loads(json.dumps(record, default=lambda number: number.tolist()), parse_constant=lambda _: None)
