"""The real or painted brains that changes are laid over."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

THIN_MM = 1.6


@dataclass(frozen=True, eq=False)
class Scene:
    """A brain in slices with 1 mm pixels and white matter at 1; NaN means no data. Stored compactly, on the CPU.

    `context` holds the shares of brain, white matter, ventricles and infratentorial tissue, from 0 to 255.
    `lesions` numbers the scan's own lesions. A real pair also has `other`, its `blur` beyond `own` in mm²,
    `grown`, which marks what is lesion in `own` only, and `unsure`, which marks where nobody knows.
    """

    own: np.ndarray
    context: np.ndarray
    lesions: np.ndarray
    slice_mm: float
    other: np.ndarray | None = None
    blur: np.ndarray | None = None
    grown: np.ndarray | None = None
    unsure: np.ndarray | None = None

    @property
    def is_thin(self) -> bool:
        """Whether slices of any thickness and position can be cut from it."""
        return self.other is None and self.slice_mm < THIN_MM

    @cached_property
    def _places(self) -> list[np.ndarray]:
        brain, white = self.context[0] > 128, self.context[1] > 128
        masks = brain, white, self.lesions > 0, brain if self.grown is None else self.grown
        places = [np.flatnonzero(mask).astype(np.int32) for mask in masks]
        return [found if len(found) else places[0] for found in places]

    def random_place(self, random: np.random.Generator) -> np.ndarray:
        places = self._places[random.choice(4, p=(0.45, 0.25, 0.18, 0.12))]
        return np.array(np.unravel_index(places[random.integers(len(places))], self.own.shape))


@dataclass(frozen=True)
class Window:
    """A box around `centre` in a scene whose axes were put in the order `axes`. It may reach past the scene."""

    centre: np.ndarray
    shape: tuple[int, ...]
    axes: tuple[int, ...] = (0, 1, 2)

    def of(self, array: np.ndarray, outside: float = 0) -> torch.Tensor:
        lead = array.ndim - 3
        array = array.transpose(*range(lead), *(lead + axis for axis in self.axes))
        start = self.centre[list(self.axes)] - np.array(self.shape) // 2
        first = np.clip(start, 0, array.shape[lead:])
        last = np.clip(start + self.shape, first, array.shape[lead:])
        result = np.full((*array.shape[:lead], *self.shape), outside, np.float32)
        whole = (slice(None),) * lead
        result[whole + tuple(map(slice, first - start, last - start))] = array[whole + tuple(map(slice, first, last))]
        return torch.from_numpy(result)
