"""Starting poses that need no help from the user, wherever the two scans' origins lie."""

import itertools

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume
from PathRegLib.geometry.warping import warp

_PEAK_RADIUS = 2  # voxels


def header_rotation(fixed: Grid, moving: Grid) -> np.ndarray:
    """The headers' own orientation; two single slices are first laid into one plane."""
    if not fixed.is_2d:
        return np.eye(3)
    first, second = _normal(fixed), _normal(moving)
    axis = np.cross(first, second * (np.sign(first @ second) or 1))
    sine = float(np.linalg.norm(axis))
    return Rotation.from_rotvec(axis * np.arcsin(min(sine, 1)) / max(sine, 1e-12)).as_matrix()


def _normal(grid: Grid) -> np.ndarray:
    normal = np.cross(*grid.direction[:, grid.spanned_axes].T)
    return normal / np.linalg.norm(normal)


def half_turns(fixed: Grid) -> np.ndarray:
    """A body's outline hardly changes under these, so no score can rule them out untried."""
    axes = _normal(fixed)[None] if fixed.is_2d else np.eye(3)
    return Rotation.from_rotvec(np.pi * axes).as_matrix()


def other_rotations(fixed: Grid) -> np.ndarray:
    """Turns to try when the headers' orientation leads nowhere: a tilted patient, or one who lay another way."""
    if fixed.is_2d:
        return Rotation.from_rotvec(np.outer(np.arange(15, 360, 15), _normal(fixed)), degrees=True).as_matrix()
    axes = np.array([axis for axis in itertools.product((-1, 0, 1), repeat=3) if any(axis)])
    axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
    tilts = Rotation.from_rotvec(np.r_[28 * axes, 55 * axes], degrees=True)
    return np.r_[tilts.as_matrix(), Rotation.create_group("O").as_matrix()]


def best_shifts(fixed: Volume, moving: Volume, rotation: np.ndarray, count: int) -> list[np.ndarray]:
    """The poses with this rotation at the highest peaks of cross-correlation over all shifts."""
    grid = fixed.grid
    centred = make_affine(rotation, moving.grid.centre - rotation @ grid.centre)
    reach = np.abs(np.linalg.solve(centred @ grid.affine, moving.grid.affine)[:3, :3]) @ moving.grid.shape
    margin = np.ceil((reach - grid.shape) / 2).clip(min=0).astype(int) * (np.array(grid.shape) > 1)
    canvas = Grid(tuple(grid.shape + 2 * margin), make_affine(grid.affine[:3, :3], grid.to_points(-margin)))
    turned = warp(moving, Transform(centred), canvas).values
    size = [
        (wide + own // 2 + 7) // 8 * 8 if own > 1 else 1 for wide, own in zip(canvas.shape, grid.shape, strict=True)
    ]
    first, second = (torch.fft.rfftn(values.nan_to_num(0), size) for values in (fixed.values, turned))
    scores = torch.fft.irfftn(first.conj() * second, size).cpu().numpy()
    poses, half = [], np.array(size) // 2
    for _ in range(count):
        peak = np.array(np.unravel_index(scores.argmax(), scores.shape))
        nearby = (peak[:, None] + np.arange(-_PEAK_RADIUS, _PEAK_RADIUS + 1)) % np.array(size)[:, None]
        scores[np.ix_(*nearby)] = -np.inf
        shift = (peak - margin + half) % size - half
        poses.append(centred @ make_affine(np.eye(3), grid.affine[:3, :3] @ shift))
    return poses
