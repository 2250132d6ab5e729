"""What `pathreg capture` and `pathreg landscape` share."""

import argparse
import gc
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from PathRegLib.cli.landmark_options import add_spacing
from PathRegLib.cli.terminal import progress_line
from PathRegLib.cli.values import folder, number

if TYPE_CHECKING:
    from PathRegLib.workflows.experiments.results import Capture, Landscape

Result = TypeVar("Result", bound="Capture | Landscape")


def add_experiment(commands: Any, name: str, text: str, shift_mm: int, degrees: int) -> argparse.ArgumentParser:
    command = commands.add_parser(name, help=text, description=f"{text.capitalize()}.")
    command.add_argument("fixed", metavar="FIXED", help="a scan, in any form that register takes")
    command.add_argument("moving", nargs="?", metavar="MOVING", help="a second scan, aligned with the first")
    command.add_argument("-o", "--output", type=folder, required=True, metavar="DIR", help="the result folder")
    command.add_argument("--truth", metavar="FILE", help="the rigid or affine ITK transform that aligns the two scans")
    command.add_argument(
        "--shift",
        dest="shift_mm",
        type=number,
        default=shift_mm,
        metavar="MM",
        help="the largest; default: %(default)s",
    )
    command.add_argument(
        "--degrees", type=number, default=degrees, metavar="X", help="the largest turn; default: %(default)s"
    )
    add_spacing(command)
    return command


def run_experiment(job: Callable[..., Result], options: dict[str, Any], lines: Callable[[Result], list[str]]) -> str:
    from PathRegLib.workflows.experiments.results import check_experiment_folder
    from PathRegLib.workflows.layout import REPORT

    output = options.pop("output")
    check_experiment_folder(output, job.__name__)
    gc.enable()  # over hundreds of trials, cycles that hold volumes would fill the memory
    with progress_line() as progress:
        result = job(**options, progress=progress)
    result.save(output)
    return "\n".join([*lines(result), *result.run.notes, f"Report: {output / REPORT}"])
