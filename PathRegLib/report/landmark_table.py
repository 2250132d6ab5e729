"""landmarks.csv: each pair's error, for people and their spreadsheets."""

from pathlib import Path

from PathRegLib.evaluation.landmark_errors import LandmarkErrors
from PathRegLib.report.csv_tables import write_rows


def write_landmark_table(path: Path, errors: LandmarkErrors) -> None:
    lengths = {"before_mm": errors.before_mm, "after_mm": errors.after_mm}
    if errors.left_out_mm is not None:
        lengths["leave_one_out_mm"] = errors.left_out_mm
    for role, points in (("fixed", errors.pairs.fixed), ("moving", errors.pairs.moving), ("mapped", errors.mapped)):
        lengths |= {f"{role}_{axis}_mm": values for axis, values in zip("lps", points.T, strict=True)}
    flags = {"within_tolerance": errors.within.astype(int), "outside": errors.outside.astype(int)}
    columns = {"name": errors.pairs.names} | {name: values.tolist() for name, values in (lengths | flags).items()}
    write_rows(path, [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)])
