"""Quick random fields for training, where a batch must cost less than the step that learns from it."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

_LENGTH_STEPS = 4  # an octave; lengths are rounded so that their matrices can be kept


def white_noise(shape: Sequence[int], random: np.random.Generator) -> torch.Tensor:
    return torch.randn(tuple(shape), generator=torch.Generator().manual_seed(int(random.integers(2**62))))


def random_field(shape: Sequence[int], length: np.ndarray | float, random: np.random.Generator) -> torch.Tensor:
    """Unit variance, and smooth over `length` voxels along each of the last three axes."""
    octaves = np.round(np.log2(np.broadcast_to(length, 3).clip(min=0.3)) * _LENGTH_STEPS) / _LENGTH_STEPS
    slices, rows, columns = map(_spreading, shape[-3:], (2**octaves).tolist())
    field = white_noise((*shape[:-3], slices.shape[1], rows.shape[1], columns.shape[1]), random)
    return (slices @ (rows @ field @ columns.T).flatten(-2)).unflatten(-1, tuple(shape[-2:]))


@lru_cache(2048)
def _spreading(count: int, length: float) -> torch.Tensor:
    step = max(1.3 * length, 1)
    weights = np.exp(-0.5 * ((np.arange(count)[:, None] - np.arange(-step, count + step, step)) / length) ** 2)
    weights[weights < 1e-6] = 0  # denormal numbers are slow
    with torch.inference_mode(False):
        return torch.tensor(weights / np.linalg.norm(weights, axis=1, keepdims=True), dtype=torch.float32)


def log_uniform(low: float, high: float, random: np.random.Generator) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))
