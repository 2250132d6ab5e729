"""Where the voxels of an array lie in the patient."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

Box = tuple[slice, ...]


def apply_affine(affine: np.ndarray, points: ArrayLike) -> np.ndarray:
    """Map points of shape (..., 3) through a 4x4 matrix."""
    return np.asarray(points, dtype=np.float64) @ affine[:3, :3].T + affine[:3, 3]


def make_affine(matrix: ArrayLike, offset: ArrayLike) -> np.ndarray:
    affine = np.eye(4)
    affine[:3, :3], affine[:3, 3] = matrix, offset
    return affine


def checked_affine(affine: ArrayLike) -> np.ndarray:
    """A read-only float64 copy of an invertible 4x4 affine matrix."""
    checked = np.array(affine, dtype=np.float64)
    if checked.shape != (4, 4) or not np.isfinite(checked).all() or not np.allclose(checked[3], (0, 0, 0, 1)):
        raise ValueError("the geometry is not a finite 4x4 affine matrix")
    if abs(np.linalg.det(checked)) <= 1e-3 * np.linalg.norm(checked[:3, :3], axis=0).prod():
        raise ValueError("the geometry's axes do not span space")
    checked.setflags(write=False)
    return checked


@dataclass(frozen=True, eq=False)
class Grid:
    """A lattice of voxel centres.

    `affine` takes an array index (slice, row, column) to LPS millimetres. Every per-axis quantity is in that
    array order. Axes may be oblique, flipped or sheared.
    """

    shape: tuple[int, ...]
    affine: np.ndarray

    def __post_init__(self) -> None:
        if len(self.shape) != 3 or min(self.shape) < 1:
            raise ValueError(f"a grid has three axes of at least one voxel, not {self.shape}")
        object.__setattr__(self, "shape", tuple(int(count) for count in self.shape))
        object.__setattr__(self, "affine", checked_affine(self.affine))

    @classmethod
    def axial(cls, shape: Sequence[int], spacing: ArrayLike = 1.0, origin: ArrayLike = 0.0) -> "Grid":
        """The upright grid whose slices, rows and columns advance along S, P and L."""
        return cls(tuple(shape), make_affine(np.eye(3)[::-1] * np.asarray(spacing), origin))

    @property
    def spacing(self) -> np.ndarray:
        return np.linalg.norm(self.affine[:3, :3], axis=0)

    @property
    def direction(self) -> np.ndarray:
        """One unit LPS vector an array axis, as columns."""
        return self.affine[:3, :3] / self.spacing

    @property
    def origin(self) -> np.ndarray:
        return self.affine[:3, 3]

    @property
    def extent(self) -> np.ndarray:
        return self.spacing * self.shape

    @property
    def centre(self) -> np.ndarray:
        return self.to_points((np.array(self.shape) - 1) / 2)

    @property
    def corners(self) -> np.ndarray:
        """The eight corners of the field of view."""
        return self.to_points(np.argwhere(np.ones((2, 2, 2))) * self.shape - 0.5)

    @property
    def voxel_count(self) -> int:
        return int(np.prod(self.shape, dtype=np.int64))

    @property
    def spanned_axes(self) -> list[int]:
        """The axes with more than one voxel."""
        return [axis for axis, count in enumerate(self.shape) if count > 1]

    @property
    def is_2d(self) -> bool:
        return len(self.spanned_axes) < 3

    @property
    def voxel_size(self) -> float:
        """A voxel's volume in mm³, or a pixel's area in mm² on a 2D grid."""
        edges = self.affine[:3, self.spanned_axes]
        return float(np.sqrt(np.linalg.det(edges.T @ edges)))

    def to_points(self, indices: ArrayLike) -> np.ndarray:
        return apply_affine(self.affine, indices)

    def to_indices(self, points: ArrayLike) -> np.ndarray:
        return apply_affine(np.linalg.inv(self.affine), points)

    def contains(self, points: ArrayLike) -> np.ndarray:
        indices = self.to_indices(points)
        return np.all((indices >= -0.5) & (indices < np.array(self.shape) - 0.5), axis=-1)

    def box_around(self, points: ArrayLike) -> Box:
        """The voxels that span these points (n, 3), as far as the grid reaches; perhaps none."""
        indices = self.to_indices(points)
        first, last = (np.clip(edge, 0, self.shape) for edge in (indices.min(axis=0), indices.max(axis=0) + 2))
        return tuple(map(slice, first.astype(int).tolist(), last.astype(int).tolist()))

    def matches(self, other: "Grid") -> bool:
        """Whether both grids hold the same voxels, allowing for rounded headers."""
        corners = np.argwhere(np.ones((2, 2, 2))) * self.shape
        return self.shape == other.shape and np.allclose(other.to_indices(self.to_points(corners)), corners, atol=0.01)

    def moved(self, affine: np.ndarray) -> "Grid":
        """The same voxels after a linear motion of the patient."""
        return Grid(self.shape, affine @ self.affine)

    def cropped(self, box: Box) -> "Grid":
        ranges = [range(count)[part] for count, part in zip(self.shape, box, strict=True)]
        steps = make_affine(np.diag([part.step for part in ranges]), [part.start for part in ranges])
        return Grid(tuple(map(len, ranges)), self.affine @ steps)

    def permuted(self, axes: Sequence[int]) -> "Grid":
        """The same voxels, with the axes in this order."""
        return Grid(tuple(self.shape[axis] for axis in axes), self.affine[:, [*axes, 3]])

    def resized(self, shape: Sequence[int]) -> "Grid":
        """The same field of view, divided into another number of voxels."""
        ratio = np.divide(self.shape, shape)
        return Grid(tuple(shape), self.affine @ make_affine(np.diag(ratio), (ratio - 1) / 2))

    def coarsened(self, spacing: ArrayLike) -> "Grid":
        """The same field of view with voxels of about this size. Axes that are nearly that coarse stay as they are."""
        ratio = np.asarray(spacing) / self.spacing
        shape = np.where(ratio < 1.3, self.shape, np.maximum(np.round(self.shape / ratio), np.minimum(self.shape, 3)))
        return self.resized(shape.astype(int).tolist())

    def axis_positions(self, other: "Grid") -> list[np.ndarray]:
        """For a grid with parallel axes: where its voxels lie along each axis, in this grid's indices."""
        steps = np.linalg.solve(self.affine, other.affine)
        if not np.allclose(steps[:3, :3], np.diag(np.diag(steps)[:3]), atol=1e-6):
            raise ValueError("the grids' axes are not parallel")
        return [steps[axis, axis] * np.arange(count) + steps[axis, 3] for axis, count in enumerate(other.shape)]
