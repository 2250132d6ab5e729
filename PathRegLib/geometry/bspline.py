"""Smooth displacement fields as cubic B-splines."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from PathRegLib.geometry.grid import Grid, make_affine


def cubic_weight(offset: np.ndarray) -> np.ndarray:
    distance = np.abs(offset)
    return np.where(distance < 1, 2 / 3 - distance**2 + distance**3 / 2, np.clip(2 - distance, 0, None) ** 3 / 6)


def cubic_slope(offset: np.ndarray) -> np.ndarray:
    distance = np.abs(offset)
    slope = np.where(distance < 1, 1.5 * distance**2 - 2 * distance, -(np.clip(2 - distance, 0, None) ** 2) / 2)
    return np.sign(offset) * slope


def knots_covering(grid: Grid, step: float) -> Grid:
    """Knots `step` mm apart, parallel to a grid and centred on it, whose spline is defined on all of it."""
    shape = np.floor(grid.extent / step + 1e-6).astype(int) + 4
    matrix = grid.direction * step
    return Grid(tuple(shape), make_affine(matrix, grid.centre - matrix @ (shape - 1) / 2))


def basis_matrices(knots: Grid, grid: Grid, derivative: int | None = None) -> list[np.ndarray]:
    """A (voxels, knots) matrix an axis, which together evaluate a spline on a parallel grid.

    With `derivative`, they give its slope along that axis, per knot step.
    """
    return [
        (cubic_slope if axis == derivative else cubic_weight)(positions[:, None] - np.arange(knots.shape[axis]))
        for axis, positions in enumerate(knots.axis_positions(grid))
    ]


@dataclass(frozen=True, eq=False)
class SplineField:
    """LPS displacements in mm: `coefficients` has shape (3, *knots.shape)."""

    knots: Grid
    coefficients: np.ndarray

    def __post_init__(self) -> None:
        if self.coefficients.shape != (3, *self.knots.shape) or not np.isfinite(self.coefficients).all():
            raise ValueError("a spline field needs three finite coefficients a knot")

    def at(self, points: ArrayLike) -> np.ndarray:
        """Displacements at points (..., 3). As in ITK, they are zero where the knots give no full support."""
        return self._evaluate(points, None)

    def gradient_at(self, points: ArrayLike) -> np.ndarray:
        """Matrices (..., 3, 3) of each LPS component's slope along each LPS axis."""
        per_knot_step = np.stack([self._evaluate(points, axis) for axis in range(3)], axis=-1)
        return per_knot_step @ np.linalg.inv(self.knots.affine[:3, :3])

    def _evaluate(self, points: ArrayLike, derivative: int | None) -> np.ndarray:
        indices = self.knots.to_indices(points)
        last = np.array(self.knots.shape) - 1
        first = np.clip(np.floor(indices).astype(int) - 1, 0, last - 3)
        weights = [
            (cubic_slope if axis == derivative else cubic_weight)((indices - first)[..., axis, None] - np.arange(4))
            for axis in range(3)
        ]
        vectors, total = np.moveaxis(self.coefficients, 0, -1), np.zeros_like(indices)
        for k, j, i in np.ndindex(4, 4, 4):
            weight = weights[0][..., k] * weights[1][..., j] * weights[2][..., i]
            total += weight[..., None] * vectors[first[..., 0] + k, first[..., 1] + j, first[..., 2] + i]
        return total * np.all((indices >= 1) & (indices <= last - 1), axis=-1, keepdims=True)

    def extended_over(self, grid: Grid) -> "SplineField":
        """The same field, with its outer knots repeated until it is defined on the whole of a parallel grid."""
        corners = self.knots.to_indices(grid.to_points([np.zeros(3) - 0.5, np.array(grid.shape) - 0.5]))
        missing = np.ceil([1.01 - corners[0], corners[1] + 2.01 - self.knots.shape]).clip(min=0).astype(int).T
        coefficients = np.pad(self.coefficients, [(0, 0), *missing.tolist()], mode="edge")
        affine = make_affine(self.knots.affine[:3, :3], self.knots.to_points(-missing[:, 0]))
        return SplineField(Grid(coefficients.shape[1:], affine), coefficients)
