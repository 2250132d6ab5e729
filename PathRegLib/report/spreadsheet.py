"""lesions.csv: the findings for people and their spreadsheets. PathReg never reads it back."""

import csv
from collections.abc import Sequence
from pathlib import Path

from PathRegLib.change.findings import Finding
from PathRegLib.geometry.grid import Grid
from PathRegLib.report.totals import size_key


def write_spreadsheet(path: Path, findings: Sequence[Finding], grid: Grid, reviewed: bool, sided: bool) -> None:
    centre = ["centre_l_mm", "centre_p_mm", "centre_s_mm"]
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(
            [
                "id",
                "kind",
                size_key(grid),
                "longest_diameter_mm",
                *centre,
                "confidence",
                "region",
                *["decision"] * reviewed,
                *["side"] * sided,
            ]
        )
        for finding in findings:
            # Significant digits, not decimals: a retinal finding may measure a millionth of a mm³.
            lengths = [f"{number:.8g}" for number in (finding.size, finding.diameter_mm, *finding.centre_lps)]
            table.writerow(
                [
                    finding.id,
                    finding.kind.name,
                    *lengths,
                    f"{finding.confidence:.4g}",
                    inert(finding.region),
                    *[finding.decision or "undecided"] * reviewed,
                    *[inert(finding.side)] * sided,
                ]
            )


def inert(text: str) -> str:
    """An apostrophe in front keeps a spreadsheet from running text as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
