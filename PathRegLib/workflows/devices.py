"""Where the work runs."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import torch

from PathRegLib.errors import InputError

Result = TypeVar("Result")

# Short of memory, NVIDIA's libraries raise errors of their own, such as "cuFFT error: CUFFT_INTERNAL_ERROR".
_GPU_FAULT = re.compile("cuda|cudnn|cufft|cublas|cusolver|nvidia", re.IGNORECASE)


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
                if not _GPU_FAULT.search(str(error)):
                    raise
                notes.append("The GPU could not be used, so the work ran on the CPU.")
            with suppress(RuntimeError):  # a GPU that failed once may fail every call
                torch.cuda.empty_cache()
        elif device == "cuda":
            raise InputError("The device cuda was asked for, but torch finds no CUDA GPU; choose auto or cpu.")
        try:
            return job(torch.device("cpu"), notes)
        except (MemoryError, RuntimeError) as error:
            if isinstance(error, RuntimeError) and "DefaultCPUAllocator" not in str(error):
                raise
            raise InputError(
                "This computer has too little free memory for these scans; crop or shrink them."
            ) from error
