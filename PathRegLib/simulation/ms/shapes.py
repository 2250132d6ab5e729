"""Lesion shapes: cut from real masks and scans, or made up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from scipy import ndimage
from scipy.spatial.transform import Rotation

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.morphology import connected_parts, reach_in_voxels, widened_box
from PathRegLib.simulation.fields import random_field

_REAL_MM3 = (25, 6000)
_CELLS = 16
_RADII = torch.tensor(np.linalg.norm(np.indices((_CELLS,) * 3) - (_CELLS - 1) / 2, axis=0), dtype=torch.float32)


@dataclass(frozen=True, eq=False)
class Shape:
    """`share` peaks near 1 and fades to 0 inside its box, whose sides are `sides` times the lesion's diameter."""

    share: torch.Tensor
    sides: np.ndarray


def shapes_in(mask: Image, brightness: np.ndarray | None = None) -> list[Shape]:
    """The mask's lesions, with the texture that a scan with white matter at 1 gives them."""
    shapes, grid = [], mask.grid
    for tight, part in connected_parts(mask.array):
        size = part.sum() * grid.voxel_size
        if not _REAL_MM3[0] < size < _REAL_MM3[1]:
            continue
        box = widened_box(tight, reach_in_voxels(grid, 3), grid.shape)
        rims = [(inner.start - outer.start, outer.stop - inner.stop) for inner, outer in zip(tight, box, strict=True)]
        share = ndimage.gaussian_filter(np.pad(part, rims).astype(np.float32), 0.8 / grid.spacing)
        if brightness is not None:
            share = (3 * share).clip(max=1) * (np.nan_to_num(brightness[box]) - 1).clip(min=0)
        if (peak := np.quantile(share[np.pad(part, rims)], 0.9)) > 0.1:
            sides = grid.cropped(box).extent / (6 * size / np.pi) ** (1 / 3)
            shapes.append(Shape(torch.tensor(share / peak, dtype=torch.float32), sides))
    return shapes


def random_shape(real: Sequence[Shape], random: np.random.Generator) -> Shape:
    if real and random.random() < 0.55:
        return real[int(random.integers(len(real)))]
    lumps, texture = random_field((2, *_RADII.shape), random.uniform(1, 2.5), random)
    depth = 1 - _RADII / (_CELLS / 4) + lumps * random.uniform(0, 0.22)
    share = (depth / random.uniform(0.25, 1.1) + 0.5).clamp_(0, 1) * (1 + texture * random.uniform(0, 0.15))
    stretch = np.exp(0.25 * random.normal(size=3))
    return Shape(share * (_RADII < _CELLS / 2), 2 * stretch / stretch.prod() ** (1 / 3))


def random_turn(random: np.random.Generator) -> np.ndarray:
    return Rotation.from_quat(random.normal(size=4)).as_matrix()


def drawn(shape: Shape, grid: Grid, centre: np.ndarray, diameter_mm: float, turn: np.ndarray) -> torch.Tensor:
    """The shape's share at each voxel of a grid; `centre` is an index."""
    half_sides = shape.sides * diameter_mm / 2
    reach = np.abs(turn.T) @ half_sides * 0.85 / grid.spacing + 1
    first, last = (np.clip(centre + sign * reach, 0, grid.shape).round().astype(int) for sign in (-1, 1))
    result = torch.zeros(grid.shape)
    if (last > first).all():
        steps = torch.tensor((turn * grid.spacing / half_sides[:, None])[::-1].T.copy(), dtype=torch.float32)
        slices, rows, columns = (
            (torch.arange(first[axis], last[axis]) - float(centre[axis]))[:, None] * steps[axis] for axis in range(3)
        )
        places = slices[:, None, None] + (rows[:, None] + columns)
        share = F.grid_sample(shape.share[None, None], places[None], align_corners=False)
        result[tuple(map(slice, first, last))] = share[0, 0]
    return result
