"""`pathreg landscape`."""

from typing import TYPE_CHECKING, Any

from PathRegLib.cli.experiments import add_experiment, run_experiment
from PathRegLib.cli.values import number
from PathRegLib.similarity.catalogue import DEFAULT_MEASURES, MEASURES

if TYPE_CHECKING:
    from PathRegLib.workflows.experiments.results import Landscape


def declare(commands: Any) -> None:
    command = add_experiment(commands, "landscape", "plot similarity measures over shifts and turns", 30, 30)
    command.set_defaults(run=run)
    add = command.add_argument
    add(
        "--measures",
        nargs="+",
        default=DEFAULT_MEASURES,
        metavar="NAME",
        help=f"of {', '.join(MEASURES)}, or your own as FILE.py:NAME; default: {' '.join(DEFAULT_MEASURES)}",
    )
    add("--cases", nargs="+", type=str.upper, default=[*"ABC"], metavar="CASE", help="of A1 A2 B1 B2 C; default: all")
    add("--steps", type=int, default=15, metavar="N", help="to either side; default: %(default)s")
    add("--direction", type=number, nargs=3, metavar=("L", "P", "S"), help="one axis instead of the patient's three")
    add("--voxel", dest="voxel_mm", type=number, metavar="MM", help="working size; default: 1/64 of the field of view")


def run(options: dict[str, Any]) -> str:
    from PathRegLib.workflows.experiments.landscape import landscape

    return run_experiment(landscape, options, _lines)


def _lines(result: "Landscape") -> list[str]:
    from PathRegLib.report.landscape_page import grouped

    return [
        f"{group.measure}, case {group.case}: best value off by {group.off_by}; leads to the truth from {group.reach}."
        for group in grouped(result.curves)
    ]
