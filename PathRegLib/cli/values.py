"""Options and kinds of value that several commands take."""

import argparse
from pathlib import Path

from PathRegLib.workflows.catalogue import DEVICES


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number like 1.5; separate numbers with spaces") from None


def folder(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the folder's name is empty")
    return Path(text)


def add_device(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--device", type=str.lower, choices=DEVICES, default="auto", help="default: a GPU, if there is one"
    )
