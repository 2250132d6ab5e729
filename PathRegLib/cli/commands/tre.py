"""`pathreg tre`."""

import time
from typing import Any

from PathRegLib.cli.landmark_options import add_point_lists
from PathRegLib.cli.terminal import landmark_summary
from PathRegLib.cli.values import number


def declare(commands: Any) -> None:
    command = commands.add_parser("tre", help="measure any tool's transform against landmarks")
    command.set_defaults(run=run)
    command.add_argument(
        "transform", metavar="TRANSFORM", help="an ITK transform or displacement field, from fixed to moving points"
    )
    add_point_lists(command)
    command.add_argument(
        "--tolerance", type=number, metavar="MM", help="default: the scans' largest voxel dimension, or else 2"
    )


def run(options: dict[str, Any]) -> str:
    started, folder = time.perf_counter(), options.pop("output")
    from PathRegLib.workflows.tre import tre

    result = tre(**options)
    result.save(folder, started)
    return landmark_summary(result, folder)
