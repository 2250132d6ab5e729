"""Running a network on a volume of any size, in bounded memory."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np
import torch
import torch.nn.functional as F

from PathRegLib.progress import SILENT, Progress

Network = Callable[[torch.Tensor], torch.Tensor]


def in_tiles(
    network: Network,
    maps: torch.Tensor,
    multiple: Sequence[int],
    margin: Sequence[int],
    most_voxels: int = 1_200_000,
    progress: Progress = SILENT,
    message: str = "",
) -> torch.Tensor:
    """Apply a network that keeps the shape of (1, maps, *shape) to (maps, *shape).

    Tiles start on multiples of `multiple`, and overlap by `margin`, which must be such a multiple too.
    """
    shape, step, rim = np.array(maps.shape[1:]), np.array(multiple), np.array(margin)
    cells = -(-shape // step)
    counts = np.ones(3, int)
    while np.prod(np.minimum(-(-cells // counts) * step + 2 * rim, cells * step)) > most_voxels:
        axis = np.argmax(np.where(counts < cells, cells * step / counts / (rim + 1), 0))
        if counts[axis] >= cells[axis]:
            break
        counts[axis] += 1
    edges = [np.linspace(0, total, count + 1).round().astype(int) for total, count in zip(cells, counts, strict=True)]
    result = None
    for number, spans in enumerate(itertools.product(*map(itertools.pairwise, edges))):
        progress.report(number / counts.prod(), message)
        start, stop = np.transpose(spans) * step
        first, last, stop = np.maximum(start - rim, 0), np.minimum(stop + rim, cells * step), np.minimum(stop, shape)
        padding = [amount for short in np.maximum(last - shape, 0)[::-1].tolist() for amount in (0, short)]
        answer = network(F.pad(maps[_box(first, last)], padding)[None])[0]
        result = answer.new_empty(len(answer), *maps.shape[1:]) if result is None else result
        result[_box(start, stop)] = answer[_box(start - first, stop - first)]
    assert result is not None
    return result


def mirrored_mean(networks: Sequence[Network], axes: tuple[int, ...]) -> Network:
    """The mean answer of an ensemble, to an input and to its mirror image."""

    def answer(maps: torch.Tensor) -> torch.Tensor:
        both = torch.cat([maps, maps.flip(axes)])  # torch also takes a quicker path for a batch
        total = networks[0](both)
        for network in networks[1:]:
            total += network(both)
        return (total[:1] + total[1:].flip(axes)) / (2 * len(networks))

    return answer


def _box(start: np.ndarray, stop: np.ndarray) -> tuple[slice, ...]:
    return (slice(None), *map(slice, start.tolist(), stop.tolist()))
