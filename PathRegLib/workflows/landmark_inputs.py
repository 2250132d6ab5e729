"""Reading and checking the landmarks of a job."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from PathRegLib.errors import InputError
from PathRegLib.evaluation.landmark_errors import LandmarkErrors, measure_errors
from PathRegLib.evaluation.mix_ups import with_hints
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.landmarks import LandmarkPairs, PointMap, other_axes
from PathRegLib.geometry.pairing import pair_landmarks
from PathRegLib.geometry.point_fits import fit_points
from PathRegLib.geometry.transform import Transform
from PathRegLib.io.landmarks.reading import LandmarkSource, read_declared
from PathRegLib.io.point_maps import read_point_map
from PathRegLib.io.scan import Scan, ScanSource, read_grid
from PathRegLib.registration.start import Start
from PathRegLib.workflows.limits import check_size

Grids = tuple[Grid | None, Grid | None]
_ROLES = ("fixed", "moving")
_IN_PLANE_MM = 1e-3


def checked_length(what: str, millimetres: float) -> float:
    check_size(what, millimetres)
    return float(millimetres)


def read_grids(fixed: ScanSource | None, moving: ScanSource | None, spacing: Sequence[float] | None) -> Grids:
    if spacing is not None and fixed is None and moving is None:
        raise InputError("A spacing is the pixel size of pictures, so it needs --fixed-image or --moving-image.")
    first, second = (
        None if image is None else read_grid(image, f"{role} image", spacing)
        for image, role in zip((fixed, moving), _ROLES, strict=True)
    )
    return first, second


def read_pairs(
    fixed: LandmarkSource,
    moving: LandmarkSource,
    grids: Grids,
    axes: str | None,
    pair_by: str,
    transform: PointMap | None = None,
) -> LandmarkPairs:
    """A list of two coordinates a point is refused if the other list, or the `transform`, leaves its plane."""
    first, second = (
        read_declared(source, axes, grid, role)
        for source, grid, role in zip((fixed, moving), grids, _ROLES, strict=True)
    )
    pairs = pair_landmarks(first.landmarks, second.landmarks, pair_by)
    if flat := next((one.landmarks.source for one in (first, second) if one.lacks_s), None):
        mapped = pairs.fixed if transform is None else transform.map_points(pairs.fixed)
        for what, points in ("the other list", np.r_[pairs.fixed, pairs.moving]), ("the transform", mapped):
            if np.abs(points[:, 2]).max() > _IN_PLANE_MM:
                raise InputError(f"{flat} has two coordinates a point, but {what} leaves that plane; add the third.")
    if axes in (None, first.axes, second.axes):
        return pairs
    return replace(pairs, notes=(*pairs.notes, f"Both lists declare their own axes, so --axes {axes} was not used."))


@dataclass(frozen=True, eq=False)
class JobLandmarks:
    """The landmarks of `compare` or `register`, and the engine's start if they give it."""

    pairs: LandmarkPairs
    grids: Grids
    start: Start | None

    def errors(self, transform: Transform) -> LandmarkErrors:
        errors = measure_errors(read_point_map(transform), self.pairs, self.grids, independent=self.start is None)
        return with_hints(errors, transform, own_transform=True)


def read_job_landmarks(
    sources: dict[str, LandmarkSource | None],
    scans: tuple[Scan, Scan],
    axes: str | None,
    pair_by: str,
    start: str | None,
) -> JobLandmarks | None:
    """`sources` holds the fixed and then the moving list, each under its role in the command's options."""
    fixed, moving = sources.values()
    if fixed is None or moving is None:
        if fixed is None and moving is None and (axes, pair_by, start) == (None, "auto", None):
            return None
        raise InputError(
            f"Landmarks come in pairs: give both {' and '.join(f'--{role}-landmarks' for role in sources)}."
        )
    grids = scans[0].image.grid, scans[1].image.grid
    pairs = read_pairs(fixed, moving, grids, axes, pair_by)
    for role, scan, points in zip(sources, scans, (pairs.fixed, pairs.moving), strict=True):
        if not scan.image.grid.contains(points).any():
            fits = scan.image.grid.contains(other_axes(points)).mean() > 0.5
            cause = "flipping RAS and LPS would put them inside" if fits else "check their axes and unit"
            raise InputError(f"All the landmarks of --{role}-landmarks lie outside {scan.name}; {cause}.")
    if start is None:
        return JobLandmarks(pairs, grids, None)
    fit_points(pairs, start)  # refuses unusable pairs now, before the work
    return JobLandmarks(pairs, grids, Start(pairs, start))
