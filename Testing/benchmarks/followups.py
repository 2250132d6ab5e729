"""Simulate follow-ups of real head scans, and score PathReg beside its peers.

    python -m Testing.benchmarks.followups CASES [CASES ...] [--peers greedy-fast elastix] [--peer-python PYTHON]

CASES is a scan, or a folder that is searched for scans called --name. A `brain.nii.gz` beside a scan says where
errors are measured. Each tool runs in its own process, one after the other.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from PathRegLib import load_result
from Testing.benchmarks import peers
from Testing.benchmarks.cases import displaced_points, make_case
from Testing.benchmarks.timing import measure, measure_pathreg

COLUMNS = ("Registration s", "Command s", "Healthy mm", "Lesion mm", "Dice", "Findings", "Folds", "Peak GB")


def score_pathreg(case, baseline, followup, scratch):
    ran = measure_pathreg("compare", baseline, followup, "-o", scratch / "out", "--device", "cpu")
    if ran.status:
        raise RuntimeError(ran.output)
    result = load_result(scratch / "out")
    peers.save_displacement(sitk.ReadTransform(scratch / "out" / "transform.h5"), followup, scratch / "field.nrrd")
    errors, folds = _score_field(case, scratch)
    dice = case.lesion_dice(result.segments.array)
    return [result.run.seconds["registration"], ran.seconds, *errors, dice, len(result.findings), folds, ran.peak_gb]


def score_peer(case, baseline, followup, scratch, python, name):
    ran = measure(python, peers.__file__, name, followup, baseline, scratch / "field.nrrd")
    if ran.status:
        raise RuntimeError(ran.output)
    errors, folds = _score_field(case, scratch)
    return [float(ran.output.split()[-1]), np.nan, *errors, np.nan, np.nan, folds, np.nan]


def _score_field(case, scratch):
    points = displaced_points(scratch / "field.nrrd", case.pair.followup.grid)
    return case.errors(points), case.folds(points)


def print_row(*cells):
    texts = [cell if isinstance(cell, str) else "" if np.isnan(cell) else f"{cell:.3g}" for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--name", default="flair.nii.gz", help="file name or pattern; default: %(default)s")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1], help="even: bright lesion, odd: dark")
    parser.add_argument("--peers", nargs="*", choices=peers.PEERS, default=[])
    parser.add_argument("--peer-python", default=sys.executable, help="the interpreter that has the peers")
    options = parser.parse_args()
    scans = [
        scan for path in options.cases for scan in ([path] if path.is_file() else sorted(path.rglob(options.name)))
    ]
    if not scans:
        parser.error(f"no scan called {options.name} was found")

    print_row("Case", "Voxel mm", "Tool", *COLUMNS)
    print_row(*["---"] * (3 + len(COLUMNS)))
    rows = {tool: [] for tool in ("pathreg", *options.peers)}
    for scan in scans:
        for seed in options.seeds:
            case = make_case(scan, seed)
            voxel = " x ".join(f"{step:.2g}" for step in case.pair.followup.grid.spacing[::-1])
            with tempfile.TemporaryDirectory() as folder:
                scratch = Path(folder)
                files = scratch / "baseline.nii.gz", scratch / "followup.nii.gz"
                for image, file in zip((case.pair.baseline, case.pair.followup), files, strict=True):
                    sitk.WriteImage(image.to_sitk(), file)
                for tool, scores in rows.items():
                    if tool == "pathreg":
                        scores.append(score_pathreg(case, *files, scratch))
                    else:
                        scores.append(score_peer(case, *files, scratch, options.peer_python, tool))
                    print_row(f"{scan.parent.name}, seed {seed}", voxel, tool, *scores[-1])
    for tool, scores in rows.items():
        print_row("Mean", "", tool, *np.mean(scores, axis=0))


if __name__ == "__main__":
    main()
