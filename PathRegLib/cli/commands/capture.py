"""`pathreg capture`."""

from typing import TYPE_CHECKING, Any

from PathRegLib.cli.experiments import add_experiment, run_experiment
from PathRegLib.cli.values import add_device, number
from PathRegLib.registration.settings import METRICS, TRANSFORM_KINDS
from PathRegLib.workflows.catalogue import DEFAULT_PRESET, PRESETS

if TYPE_CHECKING:
    from PathRegLib.workflows.experiments.results import Capture

_DEFAULT = "default: %(default)s"


def declare(commands: Any) -> None:
    command = add_experiment(commands, "capture", "measure from how far a registration finds its way back", 25, 15)
    command.set_defaults(run=run)
    add = command.add_argument
    add("--trials", type=int, metavar="N", help="a seeded subset; default: all 450, or 20 deformations")
    add("--seed", type=int, default=0, metavar="N", help=_DEFAULT)
    add("--deform", action="store_true", help="known smooth deformations instead of rigid displacements")
    add("--warp", dest="warp_mm", type=number, default=8, metavar="MM", help=f"the largest deformation; {_DEFAULT}")
    add("--plain", action="store_true", help="simulate no second scan and crop nothing, as in the thesis; easier")
    add("--threshold", dest="threshold_mm", type=number, default=1, metavar="MM", help=f"of success; {_DEFAULT}")
    add("--region", metavar="FILE", help="measure the error in this mask of the fixed scan; default: the body")
    add("--function", metavar="FILE.py:NAME", help="test this Python function instead of PathReg")
    add("--preset", type=str.lower, choices=PRESETS, default=DEFAULT_PRESET, help=_DEFAULT)
    add("--transform", type=str.lower, choices=["auto", *TRANSFORM_KINDS], default="auto", help="default: as displaced")
    add("--metric", type=str.lower, choices=["auto", *METRICS], default="auto", help=_DEFAULT)
    for role in "fixed", "moving":
        add(f"--{role}-mask", metavar="FILE", help="as for register")
    add_device(command)


def run(options: dict[str, Any]) -> str:
    from PathRegLib.workflows.experiments.capture import capture

    return run_experiment(capture, options, lambda result: _lines(result, options["threshold_mm"]))


def _lines(result: "Capture", threshold_mm: float) -> list[str]:
    from PathRegLib.report.capture_page import error_text, range_text, rate_text, success_text

    summary = result.summary
    return [
        f"{success_text(summary, threshold_mm)} ({rate_text(summary.success_rate)}).",
        f"Capture range: {range_text(summary)}.",
        f"Error after: median {error_text(summary.median_after_mm)}, worst {error_text(summary.max_after_mm)}.",
    ]
