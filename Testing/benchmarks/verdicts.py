"""The verdict without landmarks, against the error at the landmarks.

python -m Testing.benchmarks.verdicts FOLDER

Each subfolder holds fixed.nii.gz and moving.nii.gz, and LPS tables fixed*.csv and moving*.csv that pair by row.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from scipy import ndimage, stats

from PathRegLib.evaluation.verdict import judge
from PathRegLib.geometry.bspline import SplineField
from PathRegLib.geometry.transform import Transform
from PathRegLib.io.scan import read_scan
from PathRegLib.progress import SILENT
from PathRegLib.registration.engine import align
from PathRegLib.registration.pair import Pair
from PathRegLib.registration.settings import EngineSettings
from PathRegLib.workflows.check import check
from Testing.made_geometry import CPU, points_of, turn

BANDS = {"up to 3 mm": 3, "3 to 5 mm": 5, "over 5 mm": np.inf}
DIRECTION = np.array([0.6, 0.48, 0.64])


def variants(own, centre):
    """`centre` is that of the fixed landmarks."""
    knots = own.spline.knots

    def bent(shifts):
        return Transform(own.linear, SplineField(knots, own.spline.coefficients + shifts))

    def moved(motion):
        return Transform(motion @ own.linear, own.spline)

    bump = np.exp(-0.5 * (np.linalg.norm(points_of(knots) - centre, axis=-1) / 30) ** 2)
    waves = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(3, *knots.shape)), (0, *30 / knots.spacing))
    return {
        "PathReg": own,
        "linear part": Transform(own.linear),
        "identity": Transform(),
        **{f"shifted {mm} mm": moved(turn((0, 0, 0), shift=mm * DIRECTION)) for mm in (2, 5, 10)},
        "turned 4°": moved(turn(4 * DIRECTION, own.map_points(centre))),
        "bump of 12 mm": bent(np.multiply.outer(12 * DIRECTION, bump)),
        "waves of 6 mm": bent(6 * waves / np.sqrt(3 * np.mean(waves**2))),
    }


def landmarks(folder, role):
    return np.concatenate([np.loadtxt(path, delimiter=",", skiprows=1) for path in sorted(folder.glob(f"{role}*.csv"))])


def rows(folder):
    fixed, moving = (read_scan(folder / f"{role}.nii.gz") for role in ("fixed", "moving"))
    starts, ends = landmarks(folder, "fixed"), landmarks(folder, "moving")
    pair = Pair.of(fixed.image, moving.image, CPU)
    for name, transform in variants(align(pair, EngineSettings(), SILENT), starts.mean(axis=0)).items():
        errors = np.linalg.norm(transform.map_points(starts) - ends, axis=1)
        result = check(fixed, moving, transform)
        quality, compared = result.quality, judge(pair, transform, for_comparison=True)[0]
        print(
            f"{folder.name:9} {name:14} TRE {errors.mean():4.1f} (95% {np.percentile(errors, 95):4.1f})",
            f"misalignment {quality.misalignment_median_mm:4.1f} (95% {quality.misalignment_p95_mm:4.1f})",
            f"beyond {quality.misaligned_fraction:4.0%} correlation {quality.correlation:.2f}",
            f"folds {quality.folded_voxels:5} check {quality.verdict:8} compare {compared.verdict}",
            flush=True,
        )
        yield errors.mean(), quality.misalignment_median_mm, quality.verdict, compared.verdict


if __name__ == "__main__":
    with torch.inference_mode():
        table = [row for folder in sorted(Path(sys.argv[1]).glob("*/")) if folder.is_dir() for row in rows(folder)]
    errors, estimates, *verdicts = zip(*table, strict=True)
    bands = [next(band for band, limit in BANDS.items() if error <= limit) for error in errors]
    for command, column in zip(("check", "compare"), verdicts, strict=True):
        counts = Counter(zip(bands, column, strict=True))
        for band in BANDS:
            print(command, band, {verdict: counts[band, verdict] for verdict in ("good", "doubtful", "failed")})
    print(f"Rank correlation of median misalignment with mean TRE: {stats.spearmanr(errors, estimates)[0]:.2f}")
