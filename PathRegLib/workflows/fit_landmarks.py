"""Align by landmarks alone."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from PathRegLib.evaluation.landmark_errors import leave_one_out, measure_errors
from PathRegLib.geometry.bspline import knots_covering
from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.geometry.landmarks import LandmarkPairs
from PathRegLib.geometry.point_fits import PointFit, fit_points
from PathRegLib.geometry.spline_fits import pinned, sampled_transform
from PathRegLib.geometry.transform import Transform
from PathRegLib.io.landmarks.reading import LandmarkSource
from PathRegLib.io.scan import ScanSource
from PathRegLib.workflows.landmark_inputs import read_grids, read_pairs
from PathRegLib.workflows.results import LandmarkFit, Run

_KNOT_STEPS = 48  # along the longest side
_MARGIN = 0.25  # of the landmarks' widest spread, where no scan says how far the field must reach
_FLAT = "The fixed landmarks lie in one plane, so the fit knows nothing of stretching or bending across it."
_HALF_TURN = "The fit turns the scan half round its long axis, as it does if RAS and LPS are flipped in one list."


def fit_landmarks(
    fixed: LandmarkSource,
    moving: LandmarkSource,
    *,
    transform: str = "rigid",
    axes: str | None = None,
    pair_by: str = "auto",
    fixed_image: ScanSource | None = None,
    moving_image: ScanSource | None = None,
    spacing: Sequence[float] | None = None,
) -> LandmarkFit:
    """The "rigid", "affine" or "thin-plate" transform from fixed to moving landmarks, and its residual.

    The other arguments are those of `tre`. A thin-plate transform covers `fixed_image`, or else the landmarks.
    """
    started = time.perf_counter()
    grids = read_grids(fixed_image, moving_image, spacing)
    pairs = read_pairs(fixed, moving, grids, axes, pair_by)
    fit = fit_points(pairs, transform)
    found = Transform(fit.linear) if fit.bending is None else _as_spline(fit, pairs, grids[0])
    errors = replace(
        measure_errors(found, pairs, grids, independent=False), left_out_mm=leave_one_out(pairs, transform)
    )
    is_picture = grids[0].is_2d if grids[0] else not pairs.fixed[:, 2].any()
    notes = (_FLAT,) * (fit.is_flat and transform != "rigid" and not is_picture)
    # That flip is a rotation, so the residual does not show it.
    notes += (_HALF_TURN,) * bool((fit.linear.diagonal()[:2] < -0.8 * np.linalg.norm(fit.linear[:3, :2], axis=0)).all())
    settings: dict[str, object] = {"transform": transform, "axes": axes, "pair_by": pair_by}
    return LandmarkFit(found, errors, Run(settings, None, {"total": time.perf_counter() - started}, notes))


def _as_spline(fit: PointFit, pairs: LandmarkPairs, scan: Grid | None) -> Transform:
    """SimpleITK reads no thin-plate transform, and every ITK tool reads a B-spline."""
    axes = np.eye(3) if scan is None else np.linalg.qr(scan.direction)[0]
    places = (pairs.fixed if scan is None else np.r_[pairs.fixed, scan.corners]) @ axes
    low, sides = places.min(axis=0), np.ptp(places, axis=0)
    margin = sides.max() * (_MARGIN if scan is None else 1e-3)
    box = Grid((1, 1, 1), make_affine(axes * (sides + 2 * margin), axes @ (low + sides / 2)))
    knots = knots_covering(box, box.extent.max() / _KNOT_STEPS)
    return pinned(sampled_transform(fit.map_points, fit_points(pairs, "affine").linear, knots), pairs)
