"""`pathreg fit-landmarks`."""

from typing import Any

from PathRegLib.cli.landmark_options import add_point_lists
from PathRegLib.cli.terminal import landmark_summary
from PathRegLib.geometry.landmark_choices import FIT_KINDS


def declare(commands: Any) -> None:
    command = commands.add_parser("fit-landmarks", help="align by landmarks alone, and write the ITK transform")
    command.set_defaults(run=run)
    add_point_lists(command)
    command.add_argument("--transform", type=str.lower, choices=FIT_KINDS, default="rigid", help="default: %(default)s")


def run(options: dict[str, Any]) -> str:
    from PathRegLib.workflows.fit_landmarks import fit_landmarks

    folder = options.pop("output")
    result = fit_landmarks(**options)
    result.save(folder)
    return landmark_summary(result, folder)
