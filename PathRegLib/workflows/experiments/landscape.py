"""How a similarity measure changes as one scan is shifted and turned away from the true alignment."""

import time
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from PathRegLib.errors import InputError
from PathRegLib.evaluation.curves import CASES
from PathRegLib.evaluation.sweeps import case_views, sweeps_of
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.motion import slice_frame
from PathRegLib.io.point_maps import TransformSource
from PathRegLib.io.scan import ScanSource
from PathRegLib.progress import CancelCheck, Progress, ProgressCallback
from PathRegLib.similarity.catalogue import DEFAULT_MEASURES
from PathRegLib.workflows.catalogue import chosen
from PathRegLib.workflows.experiments.aligned_pair import read_aligned
from PathRegLib.workflows.experiments.results import Landscape
from PathRegLib.workflows.inputs import Source
from PathRegLib.workflows.limits import check_count, check_size
from PathRegLib.workflows.results import Run

MeasureSource: TypeAlias = str | Callable[..., Any]

_VOXELS_ACROSS = {False: 64, True: 256}  # by whether the scan is 2D


def landscape(
    fixed: ScanSource,
    moving: ScanSource | None = None,
    *,
    truth: TransformSource | None = None,
    measures: MeasureSource | Sequence[MeasureSource] = DEFAULT_MEASURES,
    cases: str | Sequence[str] = tuple(CASES),
    shift_mm: float = 30.0,
    degrees: float = 30.0,
    steps: int = 15,
    direction: Sequence[float] | None = None,
    voxel_mm: float | None = None,
    spacing: Sequence[float] | None = None,
    progress: ProgressCallback | None = None,
    cancel: CancelCheck | None = None,
) -> Landscape:
    """Sample each measure at `steps` places to either side, along and about the patient's axes or one LPS `direction`.

    `moving` and `truth` are as for `capture`; without them the scan is compared with itself. A measure is a name, or
    a function `(fixed, moving, mask)` of three arrays that returns a cost. The case "A" stands for "A1" and "A2".
    The scans are first averaged to voxels of `voxel_mm`, by default 1/64 of the field of view.
    """
    started, bar = time.perf_counter(), Progress(progress, cancel)
    check_size("largest shift", shift_mm)
    check_size("largest angle", degrees, 180)
    check_count("number of steps", steps, 1, 1000)
    groups = {name: [case for case in CASES if case.startswith(name)] for name in sorted({*"AB", *CASES})}
    wanted = {case for name in ([cases] if isinstance(cases, str) else cases) for case in chosen("case", name, groups)}
    if voxel_mm is not None:
        check_size("voxel size", voxel_mm)

    # This needs torch, which importing this module must not.
    from PathRegLib.workflows.experiments.sampling import Sampler, chosen_measures

    found = chosen_measures([measures] if isinstance(measures, str) or callable(measures) else measures)
    if not (found and wanted):
        raise InputError("A landscape needs at least one measure and one case.")
    bar.report(0, "Reading the scans")
    other = None if moving is None else Source("moving scan", moving, None)
    first, second = read_aligned(Source("fixed scan", fixed, None), other, truth, spacing)
    grid = first.scan.image.grid
    voxel_mm = float(voxel_mm or grid.extent.max() / _VOXELS_ACROSS[grid.is_2d])
    sampler = Sampler(first.scan.image, second.scan.image, voxel_mm, found)
    sweeps = sweeps_of(grid, shift_mm, degrees, steps, None if direction is None else _checked(direction, grid))
    poses = [pose for sweep in sweeps for pose in sweep.poses]

    curves, cramped, letters = [], [], sorted({case[0] for case in wanted})
    for number, letter in enumerate(letters):
        views = case_views(letter, *sampler.grids, poses)
        if views is None:
            cramped.append(letter)
            continue
        stretch = bar.part(number / len(letters), (number + 1) / len(letters))
        curves += sampler.curves(views, sorted(wanted & {*groups[letter]}), sweeps, stretch)
    lack = f"{first.scan.name} leaves no room for case {' or '.join(cramped)}"
    remedy = "try smaller shifts, angles or voxels."
    if not curves:
        raise InputError(f"{lack}; {remedy}")
    notes = [f"The scans leave no room for case {letter}, which is left out; {remedy}" for letter in cramped]
    if moving is None:
        notes.append("A scan against itself is every measure's easiest case; a second scan tells more.")
    settings: dict[str, object] = {
        "moving_scan": "identical" if moving is None else "given",
        "shift_mm": float(shift_mm),
        "degrees": float(degrees),
        "steps": int(steps),
        "voxel_mm": float(f"{voxel_mm:.3g}"),
    }
    bar.report(1, "Done")
    return Landscape(tuple(curves), Run(settings, None, {"total": time.perf_counter() - started}, tuple(notes)))


def _checked(direction: Sequence[float], grid: Grid) -> np.ndarray:
    vector = np.asarray(direction, float)
    if vector.shape != (3,) or not 0 < np.linalg.norm(vector) < np.inf:
        raise InputError("A direction is three numbers, L P S, that are not all zero.")
    if grid.is_2d and abs(vector @ slice_frame(grid)[2]) > 1e-4 * np.linalg.norm(vector):
        raise InputError("The direction must lie in the plane of the slice; on a picture it is x y 0.")
    return vector
