"""Transforms from landmark pairs alone: rigid, affine and thin-plate."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import apply_affine, make_affine
from PathRegLib.geometry.landmark_choices import FIT_KINDS
from PathRegLib.geometry.landmarks import LandmarkPairs, coincident, listed

MOST_THIN_PLATE_PAIRS = 1000
_FLAT = 1e-3  # of the widest spread
_DISTANCES_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class Bending:
    """The thin-plate part: a weight (n, 3) for each centre (n, 3). `axes` (3, 2 or 3) span the centres."""

    centres: np.ndarray
    weights: np.ndarray
    axes: np.ndarray

    def at(self, points: np.ndarray) -> np.ndarray:
        flat = points.reshape(-1, 3)
        parts = np.array_split(flat, len(flat) * len(self.centres) // _DISTANCES_AT_ONCE + 1)
        shifts = [_kernel(part @ self.axes, self.centres @ self.axes) @ self.weights for part in parts]
        return np.concatenate(shifts).reshape(points.shape)


@dataclass(frozen=True, eq=False)
class PointFit:
    """x -> linear(x) + bending(x), from fixed to moving points. `is_flat`: the landmarks lie in one plane."""

    linear: np.ndarray
    bending: Bending | None
    is_flat: bool

    def map_points(self, points: ArrayLike) -> np.ndarray:
        points = np.asarray(points, dtype=np.float64)
        return apply_affine(self.linear, points) + (0 if self.bending is None else self.bending.at(points))


def fit_points(pairs: LandmarkPairs, kind: str) -> PointFit:
    """The least-squares rigid or affine fit, or the thin-plate spline through the pairs.

    Landmarks in one plane are fitted within it, and the rest of space moves along rigidly.
    """
    if kind not in FIT_KINDS:
        raise InputError(f"A landmark fit is one of {', '.join(FIT_KINDS)}, not {kind!r}.")
    centres = pairs.fixed.mean(axis=0), pairs.moving.mean(axis=0)
    fixed, moving = pairs.fixed - centres[0], pairs.moving - centres[1]
    axes = _spanned(fixed)
    if min(axes.shape[1], _spanned(moving).shape[1]) < 2:
        raise InputError(f"A landmark fit ({kind}) needs at least three pairs that do not lie on one line.")
    left, _, right = np.linalg.svd(moving.T @ fixed)
    matrix = left * (1, 1, np.linalg.det(left @ right)) @ right
    shift, bending = np.zeros(3), None
    if kind != "rigid":
        matrix = matrix + (axes @ np.linalg.lstsq(fixed @ axes, moving - fixed @ matrix.T, rcond=None)[0]).T
        if np.linalg.det(matrix) < _FLAT * np.linalg.norm(matrix, axis=0).prod():
            raise InputError(f"The landmark fit ({kind}) mirrors or flattens the scan; check the pairs and their axes.")
    if kind == "thin-plate":
        if twins := coincident(pairs.names, pairs.fixed):
            raise InputError(f"A thin-plate fit cannot take fixed landmarks that share a position: {listed(twins)}.")
        weights, shift, slopes = _thin_plate(fixed @ axes, moving - fixed @ matrix.T)
        matrix, bending = matrix + (axes @ slopes).T, Bending(pairs.fixed, weights, axes)
    return PointFit(make_affine(matrix, centres[1] + shift - matrix @ centres[0]), bending, axes.shape[1] == 2)


def _spanned(centred: np.ndarray) -> np.ndarray:
    _, spreads, directions = np.linalg.svd(centred, full_matrices=False)
    return directions[spreads > _FLAT * spreads[0]].T


def _kernel(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """What bends least: r in space, and r² log r in a plane."""
    squares = sum((points[:, axis, None] - centres[:, axis]) ** 2 for axis in range(points.shape[1]))
    return np.sqrt(squares) if points.shape[1] == 3 else squares * np.log(np.maximum(squares, 1e-300)) / 2


def _thin_plate(centres: np.ndarray, shifts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    count, rank = centres.shape
    if count > MOST_THIN_PLATE_PAIRS:
        raise InputError(f"A thin-plate fit takes at most {MOST_THIN_PLATE_PAIRS} landmark pairs, not {count}.")
    linear = np.c_[np.ones(count), centres]
    system = np.block([[_kernel(centres, centres), linear], [linear.T, np.zeros((rank + 1, rank + 1))]])
    solution = np.linalg.solve(system, np.r_[shifts, np.zeros((rank + 1, 3))])
    return solution[:count], solution[count], solution[count + 1 :]
