"""Where the work runs."""

from collections.abc import Callable
from typing import TypeVar

import torch

from PathRegLib.errors import InputError

Result = TypeVar("Result")


def run_on(device: str, job: Callable[[torch.device, list[str]], Result]) -> Result:
    """Run `job(device, notes)`. If the GPU fails it, for lack of memory or of a driver, run it again on the CPU."""
    notes = []
    with torch.inference_mode():
        if device != "cpu" and torch.cuda.is_available():
            try:
                return job(torch.device("cuda"), [])
            except torch.cuda.OutOfMemoryError:
                notes.append("The GPU had too little memory, so the work ran on the CPU.")
            except RuntimeError as error:
                if "CUDA" not in str(error).upper():
                    raise
                notes.append("The GPU could not be used, so the work ran on the CPU.")
            torch.cuda.empty_cache()
        elif device == "cuda":
            raise InputError("The device cuda was asked for, but torch finds no CUDA GPU; choose auto or cpu.")
        return job(torch.device("cpu"), notes)
