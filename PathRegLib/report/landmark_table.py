"""landmarks.csv: each pair's error, for people and their spreadsheets."""

import csv
from pathlib import Path

import numpy as np

from PathRegLib.evaluation.landmark_errors import LandmarkErrors
from PathRegLib.report.spreadsheet import inert


def write_landmark_table(path: Path, errors: LandmarkErrors) -> None:
    lengths = {"before_mm": errors.before_mm, "after_mm": errors.after_mm}
    if errors.left_out_mm is not None:
        lengths["leave_one_out_mm"] = errors.left_out_mm
    for role, points in (("fixed", errors.pairs.fixed), ("moving", errors.pairs.moving), ("mapped", errors.mapped)):
        lengths |= {f"{role}_{axis}_mm": values for axis, values in zip("lps", points.T, strict=True)}
    numbers, flags = np.transpose(list(lengths.values())).tolist(), np.c_[errors.within, errors.outside].astype(int)
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow(["name", *lengths, "within_tolerance", "outside"])
        for name, values, marks in zip(errors.pairs.names, numbers, flags.tolist(), strict=True):
            table.writerow([inert(name), *(f"{value + 0:.9g}" for value in values), *marks])
