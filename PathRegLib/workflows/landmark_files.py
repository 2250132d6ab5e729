"""A result's landmark errors: their figures in result.json, and their points in landmarks.json."""

import json
from dataclasses import asdict
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from PathRegLib.evaluation.landmark_errors import LandmarkErrors, Spread
from PathRegLib.geometry.landmarks import LandmarkPairs


def tre_record(errors: LandmarkErrors) -> dict[str, Any]:
    left_out = {} if errors.left_out_mm is None else {"leave_one_out": asdict(Spread.of(errors.left_out_mm))}
    return {
        "count": len(errors.mapped),
        **asdict(errors.after),
        "improved_fraction": errors.improved_fraction,
        "before": asdict(errors.before),
        **left_out,
        "paired_by": errors.pairs.paired_by,
        "independent": errors.independent,
        "outside": list(compress(errors.pairs.names, errors.outside)),
        "tg132": {
            "tolerance_mm": errors.tolerance_mm,
            "met": errors.meets_tolerance if errors.independent else None,
            "within_fraction": errors.within.mean(),
        },
        "notes": errors.notes,
    }


def write_errors(path: Path, errors: LandmarkErrors) -> None:
    record = vars(errors) | {"pairs": vars(errors.pairs)}
    path.write_bytes(json.dumps(record, default=lambda array: array.tolist(), allow_nan=False).encode())


def read_errors(path: Path) -> LandmarkErrors:
    record = json.loads(path.read_bytes())
    pairs, left_out = record["pairs"], record["left_out_mm"]
    fixed, moving, mapped = np.array([pairs["fixed"], pairs["moving"], record["mapped"]], dtype=np.float64)
    return LandmarkErrors(
        LandmarkPairs(tuple(pairs["names"]), fixed, moving, pairs["paired_by"], tuple(pairs["notes"])),
        mapped,
        np.array(record["outside"], dtype=bool),
        record["tolerance_mm"],
        record["independent"],
        tuple(record["hints"]),
        None if left_out is None else np.array(left_out),
    )
