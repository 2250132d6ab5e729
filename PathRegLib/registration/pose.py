"""The linear stage: from no idea where the scans lie to a rigid or affine pose."""

import numpy as np

from PathRegLib.geometry.volume import Volume
from PathRegLib.progress import Progress
from PathRegLib.registration.initialisation import best_shifts, header_rotation, other_rotations
from PathRegLib.registration.linear import LinearLevel

_CONVINCING = 0.7  # correlation of detail at 4 units; outlines alone reach about 0.5
_FINALISTS = 4


def find_pose(fixed: Volume, moving: Volume, unit_mm: float, affine: bool, progress: Progress) -> np.ndarray:
    """A pose good to a fraction of a unit, as a matrix from fixed to moving points."""
    coarse = LinearLevel(fixed, moving, 7 * unit_mm, 3000)
    middle = LinearLevel(fixed, moving, 4 * unit_mm, 12_000)

    def best_of(starts: list[np.ndarray], finalists: int) -> np.ndarray:
        poses = coarse.refine(np.array(starts), 15)
        poses = middle.refine(poses[np.argsort(-coarse.merit(poses), kind="stable")[:finalists]], 12)
        return poses[[middle.merit(poses).argmax()]]

    upright = header_rotation(fixed.grid, moving.grid)
    starts = best_shifts(coarse.fixed, coarse.moving, upright, 3)
    pose = best_of(starts if fixed.grid.is_2d else [np.eye(4), *starts], 1)
    if middle.agreement(pose)[0] < _CONVINCING:
        progress.report(0.5, "Trying other orientations")
        turned = [
            best_shifts(coarse.fixed, coarse.moving, upright @ turn, 1)[0] for turn in other_rotations(fixed.grid)
        ]
        rivals = np.r_[pose, best_of([*starts, *turned], _FINALISTS)]
        pose = rivals[[middle.merit(rivals).argmax()]]
    return (middle.refine(pose, 12, affine=True) if affine else pose)[0]


def refine_pose(fixed: Volume, moving: Volume, pose: np.ndarray, spacing_mm: float, affine: bool) -> np.ndarray:
    """Improve a nearly right pose on detail of this size."""
    return LinearLevel(fixed, moving, spacing_mm, 60_000).refine(pose[None], 15, affine)[0]
