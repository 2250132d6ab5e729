"""From a pair to its transform."""

from PathRegLib.geometry.transform import Transform
from PathRegLib.progress import Progress
from PathRegLib.registration.deformable import deform
from PathRegLib.registration.pair import Pair
from PathRegLib.registration.pose import find_pose, refine_pose
from PathRegLib.registration.settings import EngineSettings


def align(pair: Pair, settings: EngineSettings, progress: Progress) -> Transform:
    """The transform from fixed to moving points. Whether it can be trusted is for `evaluation` to say."""
    unit_mm, affine = pair.unit_mm, settings.transform != "rigid"
    progress.report(0, "Finding the position")
    # A mask may leave too little to find the way by, so the search starts on the whole scans.
    pose = find_pose(pair.whole_fixed.volume, pair.whole_moving.volume, unit_mm, affine, progress.part(0, 0.15))
    if pair.is_masked:
        pose = refine_pose(pair.fixed.volume, pair.moving.volume, pose, 4 * unit_mm, affine=False)
    if settings.transform != "deformable":
        return Transform(refine_pose(pair.fixed.volume, pair.moving.volume, pose, 2 * unit_mm, affine))
    spline = deform(pair.fixed, pair.moving, pose, unit_mm, settings, progress.part(0.15, 1))
    return Transform(pose, spline.extended_over(pair.grid))
