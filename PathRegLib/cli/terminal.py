"""What the command prints."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from PathRegLib.progress import ProgressCallback

if TYPE_CHECKING:
    from PathRegLib.workflows.results import Comparison, Registration

_WIDTH = 48


@contextmanager
def progress_line() -> Iterator[ProgressCallback | None]:
    """One line that rewrites itself, and none if stderr is not a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    try:
        yield lambda fraction, message: print(
            f"\r{fraction:4.0%} {message:{_WIDTH}}", end="", file=sys.stderr, flush=True
        )
    finally:
        print(f"\r{'':{_WIDTH + 5}}\r", end="", file=sys.stderr, flush=True)


def summary(result: "Comparison | Registration", folder: Path) -> str:
    from PathRegLib.change.findings import KINDS
    from PathRegLib.report.wording import number_text
    from PathRegLib.workflows.layout import REPORT
    from PathRegLib.workflows.results import Comparison

    lines = [f"Alignment: {result.quality.verdict}. {result.quality.summary}", *result.run.notes]
    if not isinstance(result, Comparison):
        return "\n".join([*lines, f"Results: {folder}"])
    unit = "mm²" if result.followup.grid.is_2d else "mm³"
    for name, kind in KINDS.items():
        if (total := result.totals[name]).count:
            lines.append(f"{kind.title}: {total.count} ({number_text(total.size)} {unit})")
    return "\n".join([*lines, *([] if result.findings else ["No findings."]), f"Report: {folder / REPORT}"])
