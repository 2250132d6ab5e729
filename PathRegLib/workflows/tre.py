"""Check any tool's transform against landmarks."""

import time
from collections.abc import Sequence
from itertools import compress

import numpy as np

from PathRegLib.errors import InputError
from PathRegLib.evaluation.landmark_errors import LandmarkErrors, measure_errors
from PathRegLib.evaluation.mix_ups import with_hints
from PathRegLib.geometry.landmarks import LandmarkPairs, PointMap, listed
from PathRegLib.io.landmarks.reading import LandmarkSource
from PathRegLib.io.point_maps import TransformSource, read_point_map, transform_name
from PathRegLib.io.scan import ScanSource
from PathRegLib.workflows.landmark_inputs import Grids, checked_length, read_grids, read_pairs
from PathRegLib.workflows.results import LandmarkCheck, Run


def tre(
    transform: TransformSource,
    fixed: LandmarkSource,
    moving: LandmarkSource,
    *,
    axes: str | None = None,
    pair_by: str = "auto",
    fixed_image: ScanSource | None = None,
    moving_image: ScanSource | None = None,
    spacing: Sequence[float] | None = None,
    tolerance: float | None = None,
) -> LandmarkCheck:
    """The target registration error of an ITK transform or displacement field from fixed to moving points.

    >>> tre("transform.h5", "fixed.mrk.json", "moving.mrk.json").tre.after.mean_mm  # doctest: +SKIP

    `axes` is "lps", "ras", "index" or "index1", for lists that declare none. The images place voxel indices, and give
    the field of view and the default `tolerance` in mm. `spacing` is the pixel size of 2D pictures.
    """
    started = time.perf_counter()
    tolerance = None if tolerance is None else checked_length("tolerance", tolerance)
    grids = read_grids(fixed_image, moving_image, spacing)
    mapping, name = read_point_map(transform), transform_name(transform)
    pairs = read_pairs(fixed, moving, grids, axes, pair_by, mapping)
    if mapping.rank == 2 and np.ptp([pairs.fixed[:, 2], pairs.moving[:, 2]]) > 1e-6:
        raise InputError(f"{name} is 2D, but the landmarks do not lie in one axial plane.")
    errors = check_pairs(mapping, pairs, grids, tolerance, name)
    settings = {"axes": axes, **check_settings(pair_by, tolerance, grids)}
    return LandmarkCheck(errors, Run(settings, None, {"total": time.perf_counter() - started}))


def check_pairs(
    mapping: PointMap, pairs: LandmarkPairs, grids: Grids, tolerance: float | None, name: str
) -> LandmarkErrors:
    """The errors with their hints. `name` stands for the transform in messages."""
    errors = measure_errors(mapping, pairs, grids, tolerance)
    if (lost := ~(np.abs(errors.mapped) < 1e30).all(axis=1)).any():
        raise InputError(f"{name} holds no finite displacement at {listed(compress(pairs.names, lost))}.")
    return with_hints(errors, mapping)


def check_settings(pair_by: str, tolerance: float | None, grids: Grids) -> dict[str, object]:
    fixed_image, moving_image = (grid is not None for grid in grids)
    return {"pair_by": pair_by, "tolerance": tolerance, "fixed_image": fixed_image, "moving_image": moving_image}
