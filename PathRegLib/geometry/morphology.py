"""Growing, closing and splitting masks."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from PathRegLib.geometry.grid import Box, Grid


def reach_in_voxels(grid: Grid, distance_mm: float) -> np.ndarray:
    """At least one voxel along each axis that has neighbours."""
    return np.maximum(np.round(distance_mm / grid.spacing), 1).astype(int) * (np.array(grid.shape) > 1)


def widened_box(box: Box, margin: np.ndarray, shape: tuple[int, ...]) -> Box:
    return tuple(
        slice(max(part.start - pad, 0), min(part.stop + pad, count))
        for part, pad, count in zip(box, margin.tolist(), shape, strict=True)
    )


def nested_box(outer: Box, inner: Box) -> Box:
    """A box within a box, in the whole array's indices."""
    return tuple(slice(a.start + b.start, a.start + b.stop) for a, b in zip(outer, inner, strict=True))


def connected_parts(mask: np.ndarray) -> Iterator[tuple[Box, np.ndarray]]:
    """Each part's box, and its mask in that box. Voxels that share a corner are connected."""
    labels, _ = ndimage.label(mask, np.ones((3, 3, 3)))
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        yield box, labels[box] == label


def local_maximum(array: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Over `reach` voxels to each side; of a mask, its dilation. Shifts of the flat array beat scipy severalfold."""
    padded = np.full(array.shape + 2 * reach, array.min())
    padded[tuple(slice(pad, pad + count) for pad, count in zip(reach, array.shape, strict=True))] = array
    current, spare = padded.ravel(), np.empty(padded.size, array.dtype)
    for radius, stride in zip(reach.tolist(), padded.strides, strict=True):
        width = 1
        while step := min(width, 2 * radius + 1 - width):
            shift = step * stride // array.itemsize
            np.maximum(current[:-shift], current[shift:], out=spare[:-shift])
            current, spare, width = spare, current, width + step
    return current.reshape(padded.shape)[tuple(map(slice, array.shape))]


def closed(mask: np.ndarray, reach: np.ndarray) -> np.ndarray:
    return ~local_maximum(~local_maximum(mask, reach), reach)
