"""Where training runs. Unlike a comparison, it never moves to the CPU unasked: that could take days."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from PathRegLib.errors import InputError
from PathRegLib.workflows.catalogue import DEVICES, chosen


@contextmanager
def training_on(device: str, threads: int | None) -> Iterator[torch.device]:
    """Leaves the caller's thread count and random numbers as they were."""
    chosen("device", device, dict.fromkeys(DEVICES))
    on_gpu = device != "cpu" and torch.cuda.is_available()
    if device == "cuda" and not on_gpu:
        raise InputError("Training on cuda was asked for, but torch finds no CUDA GPU; choose auto or cpu.")
    earlier = torch.get_num_threads()
    torch.set_num_threads(threads or earlier)
    try:
        with torch.inference_mode(False), torch.enable_grad(), torch.random.fork_rng([0] if on_gpu else []):
            yield torch.device("cuda" if on_gpu else "cpu")
    except torch.cuda.OutOfMemoryError as error:
        raise InputError("The GPU has too little free memory; the same command on the device cpu goes on.") from error
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "DefaultCPUAllocator" not in str(error):
            raise
        raise InputError("This computer has too little free memory to train on so much data.") from error
    finally:
        torch.set_num_threads(earlier)
