"""Scores an MS method. Run as: python -m Testing.benchmarks.ms DATA [--method NAME] [--model FILE] [--parts ...]"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from PathRegLib import compare
from PathRegLib.cli.process import tune_process
from PathRegLib.evaluation.lesion_scores import score_lesions
from PathRegLib.io.scan import read_mask
from Testing.benchmarks.cases import read
from Testing.benchmarks.ms_cases import SPOILERS, generator, stable_pair, with_new_lesions

SCANS = ("mslesseg18", "ljubljana20", "tabriz3")
PAIRS = ("ljubljana01", "ljubljana19")
SWAPPED = {"new": "resolved", "resolved": "new", "enlarging": "shrinking", "shrinking": "enlarging"}


def pooled_f1(scores):
    found, true, false = (sum(getattr(score, name) for score in scores) for name in ("found", "true", "false"))
    return f"F1 {2 * found / (found + true + false):.3f} ({found} of {true} found, {false} false)"


def real(options, run):
    for name in options.pairs:
        folder = options.data / "ms_pairs" / name
        visits = read(folder / "baseline.nii.gz"), read(folder / "followup.nii.gz")
        result = run(*visits)
        print(name, score_lesions(result.segments, read_mask(folder / "change.nii.gz")), result.volumes)
        if "swap" in options.parts:
            forward = Counter(finding.kind.name for finding in result.findings)
            backward = Counter(SWAPPED[finding.kind.name] for finding in run(*visits[::-1]).findings)
            print("  as given", sorted(forward.items()), "swapped and renamed", sorted(backward.items()))


def simulated(options, run):
    paths = [options.data / "flair" / name / "flair.nii.gz" for name in options.scans]
    false, scores = [], {}
    for path in paths:
        for seed in range(options.seed, options.seed + options.seeds):
            baseline, followup = stable_pair(path, seed)
            if "stable" in options.parts:
                result = run(baseline, followup)
                false.append(len(result.findings))
                print(path.parent.name, seed, "stable", result.findings, result.volumes, result.run.notes)
            random = generator(path, seed)
            followup, truth = with_new_lesions(followup, random)
            variants = {"clean": (baseline, followup)} if "new" in options.parts else {}
            if "spoiled" in options.parts and seed == options.seed:
                variants["unspoiled"] = baseline, followup
                for name, spoil in SPOILERS.items():
                    variants[f"{name} at baseline"] = spoil(baseline, random), followup
                    variants[f"{name} at follow-up"] = baseline, spoil(followup, random)
            for name, visits in variants.items():
                result = run(*visits)
                scores.setdefault(name, []).append(score_lesions(result.segments, truth))
                kinds = dict(Counter(finding.kind.name for finding in result.findings))
                print(path.parent.name, seed, name, scores[name][-1], kinds, result.run.notes, flush=True)
    for name, each in scores.items():
        print(f"{name}: {pooled_f1(each)}")
    if false:
        print(f"stable: {np.mean(false):.2f} false lesions a pair, of {len(false)} pairs")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--method")
    parser.add_argument("--model")
    parser.add_argument("--parts", nargs="+", default=["real", "swap", "new", "stable", "spoiled"])
    parser.add_argument("--pairs", nargs="+", default=PAIRS)
    parser.add_argument("--scans", nargs="+", default=SCANS)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=4)
    options = parser.parse_args()
    tune_process()

    def run(baseline, followup):
        return compare(baseline.to_sitk(), followup.to_sitk(), preset="ms", method=options.method, model=options.model)

    if "real" in options.parts:
        real(options, run)
    if {"new", "stable", "spoiled"} & set(options.parts):
        simulated(options, run)


if __name__ == "__main__":
    main()
