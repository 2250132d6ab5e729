"""The commands and their options. Each option's name is that of the Python function's argument."""

import argparse
from pathlib import Path
from typing import NoReturn

from PathRegLib.errors import InputError
from PathRegLib.registration.settings import METRICS, TRANSFORM_KINDS
from PathRegLib.training.catalogue import RECIPES, SHIPPED_START
from PathRegLib.version import VERSION
from PathRegLib.workflows.catalogue import DEFAULT_PRESET, DEVICES, METHODS, PRESETS

_SCAN = "a NIfTI, NRRD or MetaImage file, a DICOM folder or a 2D picture"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}; see '{self.prog} --help'.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="pathreg",
        description="Align a follow-up scan with its baseline and find what changed. "
        "Research software, not a medical device.",
        epilog="Exit status: 0 done, 2 bad input, 3 the scans could not be aligned, 130 interrupted.",
    )
    parser.add_argument("--version", action="version", version=f"pathreg {VERSION}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    demo = commands.add_parser("demo", help="compare a generated pair of head scans")
    demo.add_argument(
        "-o", "--output", type=_folder, default="pathreg-demo", metavar="DIR", help="default: %(default)s"
    )

    compare = commands.add_parser("compare", help="align two visits and find what changed")
    _add_pair(compare, "baseline", "followup")
    compare.add_argument("--method", type=str.lower, choices=METHODS, help="default: the preset's")
    compare.add_argument("--model", metavar="FILE", help="weights, for a method that takes them")
    compare.add_argument(
        "--seed",
        type=_number,
        nargs="+",
        metavar="MM",
        help="keep only the change under this follow-up point: L P S, or x y on a picture",
    )
    compare.add_argument(
        "--identifiers", action="store_true", help="put the patient's name, ID and dates in the result"
    )
    compare.add_argument(
        "--allow-reversed-dates", action="store_true", help="accept a follow-up dated before its baseline"
    )

    register = commands.add_parser("register", help="align one scan with another")
    _add_pair(register, "fixed", "moving")
    register.add_argument(
        "--transform", type=str.lower, choices=TRANSFORM_KINDS, default="deformable", help="default: %(default)s"
    )
    register.add_argument("--metric", type=str.lower, choices=["auto", *METRICS], default="auto", help="default: auto")
    _add_training(commands.add_parser("train", help="train or fine-tune a method's network on your own scans"))
    return parser


def _add_training(command: argparse.ArgumentParser) -> None:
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
    _add_device(command)
    command.add_argument("--threads", type=int, metavar="N", help="default: every core")
    command.add_argument("--replace", action="store_true", help="overwrite MODEL if it is a PathReg model")


def _add_device(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--device", type=str.lower, choices=DEVICES, default="auto", help="default: a GPU, if there is one"
    )


def _add_pair(command: argparse.ArgumentParser, *roles: str) -> None:
    for role in roles:
        command.add_argument(role, metavar=role.upper(), help=_SCAN)
    command.add_argument("-o", "--output", type=_folder, required=True, metavar="DIR", help="the result folder")
    command.add_argument(
        "--preset", type=str.lower, choices=PRESETS, default=DEFAULT_PRESET, help="default: %(default)s"
    )
    _add_device(command)
    for role in roles:
        command.add_argument(f"--{role}-mask", metavar="FILE", help=f"look at the {role} scan only inside this mask")
    command.add_argument(
        "--spacing", type=_number, nargs="+", metavar="MM", help="pixel size of 2D pictures: x y, or one number"
    )
    command.add_argument(
        "--allow-different-patients", action="store_true", help="accept scans whose tags name two patients"
    )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number like 1.5; separate numbers with spaces") from None


def _folder(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the folder's name is empty")
    return Path(text)
