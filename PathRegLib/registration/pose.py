"""The linear stage: from no idea where the scans lie to a rigid or affine pose."""

import numpy as np
from numpy.typing import ArrayLike

from PathRegLib.geometry.grid import make_affine
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume
from PathRegLib.geometry.warping import warp
from PathRegLib.progress import Progress
from PathRegLib.registration.initialisation import best_shifts, half_turns, header_rotation, other_rotations
from PathRegLib.registration.linear import LinearLevel

_CONVINCING = 0.7  # correlation of detail at 4 units; outlines alone reach about 0.5
_FINALISTS = 3
_TOLERATED_LOSS = 0.03  # interpolation costs a little agreement; more means that the search strayed


def find_pose(fixed: Volume, moving: Volume, unit_mm: float, progress: Progress) -> np.ndarray:
    """A rigid pose good to about a unit, as a matrix from fixed to moving points."""
    coarse = LinearLevel(fixed, moving, 7 * unit_mm, 3000)
    middle = LinearLevel(fixed, moving, 4 * unit_mm, 12_000)

    upright = header_rotation(fixed.grid, moving.grid)

    def finalists(starts: list[np.ndarray]) -> np.ndarray:
        poses = coarse.refine(np.array(starts), 15)
        return poses[np.argsort(-coarse.merit(poses), kind="stable")[:_FINALISTS]]

    def best_of(*groups: ArrayLike) -> np.ndarray:
        poses = middle.refine(np.concatenate(groups), 12)
        return poses[[middle.merit(poses).argmax()]]

    def turned(turns: np.ndarray) -> list[np.ndarray]:
        return [best_shifts(coarse.fixed, coarse.moving, upright @ turn, 1)[0] for turn in turns]

    # A small field of view has too little coarse detail, so the headers' own pose also skips that level.
    as_stored = [
        make_affine(upright, moving.grid.centre - upright @ fixed.grid.centre) if fixed.grid.is_2d else np.eye(4)
    ]
    shifted = best_shifts(coarse.fixed, coarse.moving, upright, 3)
    pose = best_of(as_stored, finalists(as_stored + shifted + turned(half_turns(fixed.grid))))
    if middle.agreement(pose)[0] < _CONVINCING:
        progress.report(0.5, "Trying other orientations")
        shifted = best_shifts(middle.fixed, middle.moving, upright, _FINALISTS)
        pose = best_of(pose, shifted, finalists(turned(other_rotations(fixed.grid))))
    return pose[0]


def refine_pose(fixed: Volume, moving: Volume, pose: np.ndarray, spacing_mm: float, affine: bool) -> np.ndarray:
    """Improve a nearly right pose on detail of this size.

    Detail near the end of the data depends on where it ends, so both scans are first cut to what they share.
    """
    fixed = fixed.coarsened(spacing_mm / 2)
    warped = warp(moving.coarsened(spacing_mm / 2), Transform(pose), fixed.grid)
    fixed = fixed.with_values(fixed.values.add(warped.values, alpha=0))
    warped.values.add_(fixed.values, alpha=0)
    level = LinearLevel(fixed, warped, spacing_mm, 30_000)
    rivals = np.r_[np.eye(4)[None], level.refine(np.eye(4)[None], 12, affine)]
    before, after = level.agreement(rivals)
    return pose @ rivals[int(after > before - _TOLERATED_LOSS)]
