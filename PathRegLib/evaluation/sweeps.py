"""The motions of a metric landscape, and the fields of view of Waldkirch's overlap cases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from PathRegLib.geometry.grid import Box, Grid, apply_affine
from PathRegLib.geometry.motion import rigid_motion, slice_frame

_OFFSET = 0.2  # of each axis, that a view of case B lacks
_LEAST_VOXELS = 4


@dataclass(frozen=True, eq=False)
class Sweep:
    """`poses` take fixed to moving points, one for each of `offsets`."""

    motion: str
    unit: str
    offsets: np.ndarray
    poses: list[np.ndarray]


def sweeps_of(grid: Grid, most_mm: float, most_degrees: float, steps: int, direction: np.ndarray | None) -> list[Sweep]:
    """Along and about the patient's axes, or one LPS `direction`. A slice stays in its plane."""
    along = about = dict(zip("LPS", np.eye(3), strict=True))
    if direction is not None:
        along = about = {", ".join(f"{part:g}" for part in direction): direction / np.linalg.norm(direction)}
    if grid.is_2d:
        x, y, normal = slice_frame(grid)
        along, about = {"x": x, "y": y} if direction is None else along, {"the normal": normal}
    shifts, angles = (np.arange(-steps, steps + 1) * most / steps for most in (most_mm, most_degrees))
    centre, none = grid.centre, np.zeros(3)
    return [
        Sweep(f"along {name}", "mm", shifts, [rigid_motion(centre, none, shift * axis) for shift in shifts])
        for name, axis in along.items()
    ] + [
        Sweep(f"about {name}", "degrees", angles, [rigid_motion(centre, angle * axis, none) for angle in angles])
        for name, axis in about.items()
    ]


def case_views(case: str, fixed: Grid, moving: Grid, poses: Sequence[np.ndarray]) -> tuple[Box, Box] | None:
    """The parts of two aligned grids that case "A", "B" or "C" compares; None if there is no room for it."""
    shared = fixed.box_around(moving.corners)
    views: tuple[Box, Box] | None = shared, moving.box_around(fixed.corners)
    if case == "B":
        cuts = [int(_OFFSET * (part.stop - part.start)) for part in shared]
        first = tuple(slice(part.start, part.stop - cut) for part, cut in zip(shared, cuts, strict=True))
        second = tuple(slice(part.start + cut, part.stop) for part, cut in zip(shared, cuts, strict=True))
        views = (first, moving.box_around(_outermost(fixed.cropped(second)))) if _is_roomy(first, fixed) else None
    elif case == "C":
        inner = _always_inside(shared, fixed, moving, poses)
        views = (inner, tuple(slice(0, count) for count in moving.shape)) if inner else None
    return views if views and _is_roomy(views[0], fixed) and _is_roomy(views[1], moving) else None


def _always_inside(box: Box, fixed: Grid, moving: Grid, poses: Sequence[np.ndarray]) -> Box | None:
    """Shrinks the box towards its middle until no pose takes it out of the moving grid."""
    while _is_roomy(box, fixed):
        view = fixed.cropped(box)
        places = moving.to_indices(np.concatenate([apply_affine(pose, _outermost(view)) for pose in poses]))
        beyond = (np.abs(places - (np.array(moving.shape) - 1) / 2) - np.array(moving.shape) / 2).max(axis=0)
        if beyond.max() < 0:
            return box
        # A turn carries a long axis out through a short one, so the longest gives way.
        longest = max(view.spanned_axes, key=lambda axis: view.extent[axis])
        box = tuple(slice(p.start + 1, p.stop - 1) if axis == longest else p for axis, p in enumerate(box))
    return None


def _outermost(grid: Grid) -> np.ndarray:
    """The centres of the eight corner voxels."""
    return grid.to_points(np.argwhere(np.ones((2, 2, 2))) * (np.array(grid.shape) - 1))


def _is_roomy(box: Box, grid: Grid) -> bool:
    return all(part.stop - part.start >= min(count, _LEAST_VOXELS) for part, count in zip(box, grid.shape, strict=True))
