"""`pathreg score`."""

import argparse
from typing import Any

from PathRegLib.cli.landmark_options import add_spacing
from PathRegLib.cli.values import folder, number


def declare(commands: Any) -> None:
    command = commands.add_parser("score", help="score a segmentation against a reference")
    command.set_defaults(run=run)
    command.epilog = "Two folders score several patients, whose files pair by name. Sizes are in mm^3, or mm^2 in 2D."
    command.add_argument("predicted", metavar="PREDICTED", help="a label image, a .seg.nrrd or a result of compare")
    command.add_argument("reference", metavar="REFERENCE", help="the true labels, on any grid")
    command.add_argument("-o", "--output", type=folder, metavar="DIR", help="also write scores.csv and result.json")
    command.add_argument(
        "--project-along",
        type=str.lower,
        choices=("slices", "rows", "columns"),
        default="rows",
        help="the reference's axis for projected Dice; default: rows, the depth of an OCT scan",
    )
    command.add_argument(
        "--smallest-lesion", type=number, default=argparse.SUPPRESS, metavar="SIZE", help="that counts; default: 3"
    )
    add_spacing(command)


def run(options: dict[str, Any]) -> str:
    from PathRegLib.report.score_tables import rates_text, scores_text
    from PathRegLib.workflows.assessments import check_assessment_folder
    from PathRegLib.workflows.score import SCORES, score

    if output := options.pop("output"):
        check_assessment_folder(output, "score", [SCORES])
    scores = score(**options)
    lines = [scores_text(scores.patients), *[rates_text(scores.rates)] * (len(scores.patients) > 1), *scores.notes]
    if output:
        scores.save(output)
        lines.append(f"Results: {output}")
    return "\n".join(lines)
