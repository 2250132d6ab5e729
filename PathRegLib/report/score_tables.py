"""The scores of segmentations, as a spreadsheet and as text."""

import math
from collections.abc import Mapping
from dataclasses import asdict

from PathRegLib.evaluation.label_scores import LabelScores
from PathRegLib.evaluation.lesion_scores import DetectionRates
from PathRegLib.report.wording import number_text, percent_text

_HEADINGS = ("Label", "Dice", "Jaccard", "Proj. Dice", "ASSD mm", "HD mm", "HD95 mm", "Found", "False", "False size")


def score_record(scores: LabelScores) -> dict[str, float]:
    lesions = scores.lesions
    return asdict(scores.masks) | {
        "true_lesions": lesions.true,
        "found_lesions": lesions.found,
        "marked_lesions": lesions.marked,
        "false_lesions": lesions.false,
        "false_size": lesions.false_size,
        "lesion_sensitivity": lesions.sensitivity,
        "lesion_precision": lesions.precision,
        "lesion_f1": lesions.f1 if lesions.true else math.nan,
    }


def scores_text(patients: Mapping[str, Mapping[str, LabelScores]]) -> str:
    rows: list[tuple[str, ...]] = [_HEADINGS]
    for patient, labels in patients.items():
        for label, scores in labels.items():
            masks, lesions = scores.masks, scores.lesions
            rows.append(
                (
                    f"{patient}: {label}" if patient else label,
                    *(f"{overlap:.3f}" for overlap in (masks.dice, masks.jaccard, masks.projected_dice)),
                    *map(measure_text, (masks.assd_mm, masks.hausdorff_mm, masks.hausdorff95_mm)),
                    f"{lesions.found} of {lesions.true}",
                    str(lesions.false),
                    measure_text(lesions.false_size),
                )
            )
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)


def rates_text(rates: DetectionRates) -> str:
    lines = [f"Patients judged rightly: {percent_text(rates.patient_accuracy)}"]
    if rates.progressing:
        lines.append(
            f"{rates.progressing} with lesions: {percent_text(rates.patient_sensitivity)} detected; mean lesion "
            f"sensitivity {rates.lesion_sensitivity:.3f}, precision {rates.lesion_precision:.3f}, "
            f"F1 {rates.lesion_f1:.3f}, Dice {rates.dice:.3f}"
        )
    if rates.stable:
        lines.append(
            f"{rates.stable} without: {percent_text(rates.patient_specificity)} left unmarked; mean false lesions "
            f"{rates.false_lesions:.2f}, false size {measure_text(rates.false_size)}"
        )
    return "\n".join(lines)


def measure_text(number: float) -> str:
    return number_text(number) if math.isfinite(number) else "-"
