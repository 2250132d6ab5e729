"""From a pair to its transform."""

from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from PathRegLib.geometry.grid import Grid, apply_affine, make_affine
from PathRegLib.geometry.transform import Transform
from PathRegLib.progress import Progress
from PathRegLib.registration.deformable import deform
from PathRegLib.registration.pair import Pair
from PathRegLib.registration.pose import find_pose, refine_pose
from PathRegLib.registration.settings import EngineSettings


def align(pair: Pair, settings: EngineSettings, progress: Progress) -> Transform:
    """The transform from fixed to moving points. Whether it can be trusted is for `evaluation` to say."""
    unit_mm, rigid = pair.unit_mm, settings.transform == "rigid"
    affine = pair.is_stretched or not rigid  # stretching turns a rotation into a shear
    progress.report(0, "Finding the position")
    pose = _pose(pair, rigid, affine, progress.part(0, 0.15))
    if settings.transform == "deformable":
        guess = partial(pair.start.spline, pair.stretch, pose) if pair.start else None
        spline = deform(pair.fixed, pair.moving, pose, unit_mm, settings, progress.part(0.15, 1), guess)
        return pair.to_patient(Transform(pose, spline.extended_over(pair.grid.moved(pair.stretch))))
    linear = pair.to_patient(Transform(refine_pose(pair.fixed.volume, pair.moving.volume, pose, 2 * unit_mm, affine)))
    return Transform(_nearest_rigid(linear.linear, pair.grid)) if rigid and affine else linear


def _pose(pair: Pair, rigid: bool, affine: bool, progress: Progress) -> np.ndarray:
    unit_mm = pair.unit_mm
    # A mask may leave too little to find the way by, so the search starts on the whole scans.
    whole = pair.whole_fixed.level(2 * unit_mm, unit_mm), pair.whole_moving.level(2 * unit_mm, unit_mm)
    if pair.start is None:
        pose = refine_pose(*whole, find_pose(*whole, unit_mm, progress), 4 * unit_mm, affine)
    elif pair.is_masked:  # the landmarks know the way, and what lies outside the mask would lead away from it
        pose = pair.start.pose(pair.stretch, rigid)
    else:
        pose = refine_pose(*whole, pair.start.pose(pair.stretch, rigid), 4 * unit_mm, affine)
    if pair.is_masked:
        pose = refine_pose(pair.fixed.volume, pair.moving.volume, pose, 4 * unit_mm, affine=False)
    return pose


def _nearest_rigid(linear: np.ndarray, grid: Grid) -> np.ndarray:
    edges = (grid.direction * grid.extent).T
    rotation = Rotation.align_vectors(edges @ linear[:3, :3].T, edges)[0].as_matrix()
    return make_affine(rotation, apply_affine(linear, grid.centre) - rotation @ grid.centre)
