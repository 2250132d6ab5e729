"""Sampling volumes through transforms. The one place that knows torch's normalised coordinates."""

from collections.abc import Iterator

import numpy as np
import torch
import torch.nn.functional as F

from PathRegLib.geometry.bspline import SplineField, basis_matrices, knots_covering
from PathRegLib.geometry.grid import Grid, apply_affine, make_affine
from PathRegLib.geometry.separable import Separable
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume

_SLAB_VOXELS = 400_000  # temporaries of this size stay in the processor's cache


def points_to_sampling(grid: Grid) -> np.ndarray:
    """The affine from LPS points to the coordinates that `sample` takes."""
    shape = np.array(grid.shape)
    return make_affine(np.diag(2 / shape)[::-1], (1 / shape - 1)[::-1]) @ np.linalg.inv(grid.affine)


def sample(volume: Volume, coordinates: torch.Tensor, rim: float = 0.5) -> torch.Tensor:
    """Interpolate at coordinates (3, batch, rows, columns); threads share the batch.

    The result is NaN more than `rim` voxels past the outermost voxel centres; ITK allows half a voxel.
    """
    source = volume.values.expand(coordinates.shape[1], 1, -1, -1, -1)
    where = coordinates.movedim(0, -1)[:, None]
    values = F.grid_sample(source, where, padding_mode="border", align_corners=False)[:, 0, 0]
    for along_axis, count in zip(coordinates, volume.grid.shape[::-1], strict=True):
        limit = 1 + (2 * rim - 1) / count
        low, high = along_axis.aminmax()
        if low < -limit or high > limit:
            values += torch.threshold_(along_axis.abs().neg_(), -limit, torch.nan).mul_(0)
    return values


class SplineSlabs:
    """Evaluates splines on a grid that is parallel to their knots, a few slices at a time."""

    def __init__(self, knots: Grid, grid: Grid, device: torch.device, derivative: int | None = None) -> None:
        across_slices, *within_slice = basis_matrices(knots, grid, derivative)
        self.within_slice = Separable([np.eye(knots.shape[0]), *within_slice], device)
        self.across_slices = torch.tensor(across_slices, dtype=torch.float32, device=device)
        threads = torch.get_num_threads()
        thickness = threads * max(1, _SLAB_VOXELS // (threads * grid.shape[1] * grid.shape[2]))
        self.slabs = []
        for start in range(0, grid.shape[0], thickness):
            used = np.flatnonzero(across_slices[start : start + thickness].any(axis=0))
            self.slabs.append(
                (slice(start, start + thickness), slice(*used[[0, -1]] + (0, 1)) if len(used) else slice(0, 1))
            )

    def __call__(self, coefficients: torch.Tensor) -> Iterator[tuple[slice, torch.Tensor]]:
        planes = self.within_slice(coefficients)
        for slab, knots in self.slabs:
            weights = self.across_slices[slab, knots].expand(len(planes), -1, -1)
            yield slab, torch.bmm(weights, planes[:, knots].flatten(2)).unflatten(2, planes.shape[2:])


def warp(volume: Volume, transform: Transform, grid: Grid, rim: float = 0.5) -> Volume:
    """The volume seen from a fixed grid, which must be parallel to the transform's knots; NaN outside its data."""
    spline = transform.spline or still_field(knots_covering(grid, grid.extent.max()))
    return Warper(spline.knots, grid, volume.device)(volume, Transform(transform.linear, spline), rim)


def still_field(knots: Grid) -> SplineField:
    return SplineField(knots, np.zeros((3, *knots.shape)))


class Warper:
    """`warp` for many transforms with the same knots."""

    def __init__(self, knots: Grid, grid: Grid, device: torch.device) -> None:
        self.grid, self.evaluate = grid, SplineSlabs(knots, grid, device)
        self.knot_points = knots.to_points(np.moveaxis(np.indices(knots.shape), 0, -1))

    def __call__(self, volume: Volume, transform: Transform, rim: float = 0.5) -> Volume:
        assert transform.spline is not None
        # B-splines reproduce linear maps, so moving the knots does the whole transform in one evaluation.
        moved = self.knot_points + np.moveaxis(transform.spline.coefficients, 0, -1)
        targets = apply_affine(points_to_sampling(volume.grid) @ transform.linear, moved)
        coefficients = torch.tensor(targets, dtype=torch.float32, device=volume.device).movedim(-1, 0)
        warped = volume.values.new_empty(self.grid.shape)
        for slab, coordinates in self.evaluate(coefficients):
            warped[slab] = sample(volume, coordinates, rim)
        return Volume(warped, self.grid)


def displaced(maps: torch.Tensor, voxels: torch.Tensor) -> torch.Tensor:
    """Maps (batch, maps, *shape), read `voxels` (batch, 3, *shape) further along each axis. Has gradients."""
    places = [
        (voxels[:, axis] + torch.arange(count, device=maps.device).view(-1, *[1] * (2 - axis)) + 0.5) * (2 / count) - 1
        for axis, count in enumerate(maps.shape[2:])
    ]
    return F.grid_sample(maps, torch.stack(places[::-1], -1), padding_mode="border", align_corners=False)
