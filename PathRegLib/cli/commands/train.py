"""`pathreg train`."""

import gc
from pathlib import Path
from typing import Any

from PathRegLib.cli.values import add_device
from PathRegLib.training.catalogue import RECIPES, SHIPPED_START


def declare(commands: Any) -> None:
    command = commands.add_parser("train", help="train or fine-tune a method's network on your own scans")
    command.set_defaults(run=run)
    command.epilog = "An interrupted run goes on from its checkpoints when the command is repeated."
    command.add_argument("method", type=str.lower, choices=RECIPES, metavar="METHOD", help="one of %(choices)s")
    command.add_argument("data", nargs="+", metavar="DATA", help="a CSV table of files, or a folder of patients")
    command.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help="the file to write")
    command.add_argument(
        "--from", dest="start_from", metavar=f"{SHIPPED_START}|FILE", help="fine-tune these weights, not start afresh"
    )
    command.add_argument("--steps", type=int, metavar="N", help="for each network; default: the method's")
    command.add_argument("--rate", type=float, metavar="X", help="the learning rate; default: the method's")
    command.add_argument("--seed", type=int, default=0, metavar="N", help="default: %(default)s")
    command.add_argument(
        "--leave-out", nargs="+", action="extend", default=[], metavar="PATIENT", help="only validate on these"
    )
    command.add_argument("--folds", type=int, metavar="K", help="cross-validate, and save the K networks as one model")
    add_device(command)
    command.add_argument("--threads", type=int, metavar="N", help="default: every core")
    command.add_argument("--replace", action="store_true", help="overwrite MODEL if it is a PathReg model")


def run(options: dict[str, Any]) -> str:
    from PathRegLib.cli.training import training_progress, training_summary
    from PathRegLib.training.train import train

    gc.enable()  # over hours, the cycles that a short job may ignore would fill the memory
    with training_progress() as progress:
        return training_summary(train(**options, progress=progress))
