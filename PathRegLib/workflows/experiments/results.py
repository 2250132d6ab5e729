"""What `capture` and `landscape` return, and their folders."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from PathRegLib.evaluation.capture_range import CaptureSummary, Trial
from PathRegLib.evaluation.curves import Curve
from PathRegLib.io.folder import Writer
from PathRegLib.report.capture_page import render_capture
from PathRegLib.report.csv_tables import write_rows
from PathRegLib.report.landscape_page import render_landscape
from PathRegLib.workflows.assessments import check_assessment_folder, write_assessment
from PathRegLib.workflows.layout import REPORT
from PathRegLib.workflows.results import Run

_TABLES = {"capture": "trials.csv", "landscape": "landscape.csv"}


@dataclass(frozen=True, eq=False)
class Capture:
    trials: tuple[Trial, ...]
    summary: CaptureSummary
    run: Run

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write result.json, trials.csv and report.html, whole or not at all."""
        fields = [asdict(trial) for trial in self.trials]
        rows = [{"trial": row.pop("number"), **row.pop("displacement"), **row} for row in fields]
        page = render_capture(self.trials, self.summary, self.run.settings, self.run.notes)
        _save(Path(folder), "capture", self.run, asdict(self.summary), rows, page)


@dataclass(frozen=True, eq=False)
class Landscape:
    curves: tuple[Curve, ...]
    run: Run

    def curve(self, measure: str, case: str, motion: str) -> Curve:
        """Such as `curve("mi", "A2", "along L")`."""
        return {(one.measure, one.case, one.motion): one for one in self.curves}[measure, case, motion]

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write result.json, landscape.csv and report.html, whole or not at all."""

        def fields(curve: Curve, *more: str) -> dict[str, Any]:
            return {name: getattr(curve, name) for name in ("measure", "case", "motion", "unit", *more)}

        rows = [
            fields(curve) | {"offset": offset, "value": value, "overlap": overlap}
            for curve in self.curves
            for offset, value, overlap in zip(curve.offsets, curve.values, curve.overlap, strict=True)
        ]
        record = [fields(curve, "higher_is_better", "best_offset", "false_optima", "reach") for curve in self.curves]
        page = render_landscape(self.curves, self.run.settings, self.run.notes)
        _save(Path(folder), "landscape", self.run, record, rows, page)


def check_experiment_folder(folder: Path, command: str) -> None:
    """Raise InputError now, not after the trials, if saving there would be refused."""
    check_assessment_folder(folder, command, [_TABLES[command], REPORT])


def _save(folder: Path, command: str, run: Run, outcome: object, rows: Sequence[dict[str, Any]], page: str) -> None:
    writers: dict[str, Writer] = {
        _TABLES[command]: lambda path: write_rows(path, rows),
        REPORT: lambda path: path.write_bytes(page.encode(errors="replace")),
    }
    record = {"settings": run.settings, command: outcome, "notes": run.notes, "seconds": run.seconds}
    write_assessment(folder, command, writers, record)
