"""Score segmentations against their references. Needs no torch."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeAlias

from PathRegLib.errors import InputError
from PathRegLib.evaluation.label_scores import ALL_LABELS, LabelScores, score_labels
from PathRegLib.evaluation.lesion_scores import SMALLEST_LESION, DetectionRates, detection_rates
from PathRegLib.geometry.landmarks import listed
from PathRegLib.io.labels import Labels, read_labels
from PathRegLib.io.nifti import NIFTI_SUFFIXES
from PathRegLib.io.pictures import PICTURE_SUFFIXES
from PathRegLib.io.scan import ScanSource
from PathRegLib.io.volumes import IMAGE_IO_BY_SUFFIX
from PathRegLib.report.csv_tables import write_rows
from PathRegLib.report.score_tables import score_record
from PathRegLib.workflows.assessments import write_assessment
from PathRegLib.workflows.catalogue import chosen
from PathRegLib.workflows.layout import SEGMENTATION

SCORES = "scores.csv"
_AXES = {"slices": 0, "rows": 1, "columns": 2}
_SUFFIXES = (".seg.nrrd", *NIFTI_SUFFIXES, *IMAGE_IO_BY_SUFFIX, *PICTURE_SUFFIXES)
_ONE_PATIENT = ""

Segmentations: TypeAlias = ScanSource | Mapping[str, ScanSource]


@dataclass(frozen=True)
class Scores:
    """`patients` holds each patient's scores by label, with "all" first. A lone patient's name is empty."""

    patients: dict[str, dict[str, LabelScores]]
    settings: dict[str, object]
    notes: tuple[str, ...] = ()

    @property
    def labels(self) -> dict[str, LabelScores]:
        """The scores of a lone patient."""
        if len(self.patients) > 1:
            raise ValueError("there are several patients; take one from `patients`")
        return next(iter(self.patients.values()))

    @property
    def rates(self) -> DetectionRates:
        return detection_rates([labels[ALL_LABELS].lesions for labels in self.patients.values()])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write scores.csv and result.json, whole or not at all."""
        rows = [
            {"patient": patient, "label": label, **score_record(scores)}
            for patient, labels in self.patients.items()
            for label, scores in labels.items()
        ]
        record = {"settings": self.settings, "scores": rows, "rates": asdict(self.rates), "notes": self.notes}
        write_assessment(Path(folder), "score", {SCORES: lambda path: write_rows(path, rows)}, record)


def score(
    predicted: Segmentations,
    reference: Segmentations,
    *,
    project_along: str = "rows",
    smallest_lesion: float = SMALLEST_LESION,
    spacing: Sequence[float] | None = None,
) -> Scores:
    """Score label images or Slicer segmentations, which may lie on different grids.

    For several patients give two folders, whose files pair by name, or two mappings from patient to image.
    `project_along` is the reference's axis that projected Dice looks along. `smallest_lesion` is in mm³, or mm² in 2D.

    >>> score("found.seg.nrrd", "true.nii.gz").labels["all"].masks.dice  # doctest: +SKIP
    """
    axis = chosen("axis", project_along, _AXES)
    if not 0 <= smallest_lesion < math.inf:
        raise InputError(f"The smallest lesion must be a size of 0 or more, not {smallest_lesion}.")
    predictions, references = _by_patient(predicted), _by_patient(reference)
    _check_pairing(predictions, references)
    patients, notes = {}, []
    for patient, source in references.items():
        marked = read_labels(predictions[patient], f"{patient} prediction".strip(), spacing)
        true = read_labels(source, f"{patient} reference".strip(), spacing)
        if spacing is not None and marked.grid.shape != true.grid.shape:  # a picture has no header that places it
            raise InputError(f"{marked.name} and {true.name} are pictures of different sizes; resize the prediction.")
        patients[patient] = score_labels(marked, true, axis, smallest_lesion)
        notes += [f"{patient}: {note}" if patient else note for note in _notes(patients[patient], marked, true)]
    return Scores(patients, {"project_along": project_along, "smallest_lesion": float(smallest_lesion)}, tuple(notes))


def _by_patient(source: Segmentations) -> Mapping[str, ScanSource]:
    if isinstance(source, Mapping):
        if not source:
            raise InputError("There are no patients to score.")
        return source
    if not isinstance(source, str | os.PathLike) or not os.path.isdir(source):  # noqa: PTH112 (Path("") is a folder)
        return {_ONE_PATIENT: source}
    folder, found = Path(source), dict[str, Path]()
    if (folder / SEGMENTATION).is_file():
        return {_ONE_PATIENT: folder / SEGMENTATION}
    for path in sorted(folder.glob("[!.]*")):
        suffix = next((suffix for suffix in _SUFFIXES if path.name.lower().endswith(suffix)), "")
        patient, file = (path.name, path / SEGMENTATION) if path.is_dir() else (path.name[: -len(suffix)], path)
        if patient and file.is_file() and found.setdefault(patient, file) != file:
            raise InputError(f"{found[patient]} and {file} are both of patient {patient}; keep one of them.")
    if not found:
        raise InputError(f"{folder} holds no label images and no results of pathreg compare.")
    return found


def _check_pairing(predictions: Mapping[str, ScanSource], references: Mapping[str, ScanSource]) -> None:
    """A missing prediction is not taken for an empty one: it would count as a stable patient who is right."""
    if (_ONE_PATIENT in predictions) != (_ONE_PATIENT in references):
        raise InputError("Give one prediction and one reference, or a folder of each.")
    for role, own, other in (("prediction", predictions, references), ("reference", references, predictions)):
        if missing := [str(patient) for patient in other if patient not in own]:
            raise InputError(f"There is no {role} for {listed(missing)}; patients pair by name.")


def _notes(scores: dict[str, LabelScores], predicted: Labels, reference: Labels) -> list[str]:
    whole, *labels = scores.values()
    notes, is_marked = [], whole.masks.predicted_size and whole.masks.reference_size
    if is_marked and not any(each.masks.predicted_size and each.masks.reference_size for each in labels):
        notes.append(f'The files share no label, so only the row "{ALL_LABELS}" compares them.')
    if is_marked and not whole.masks.dice and not predicted.grid.matches(reference.grid):
        notes.append("The files lie on different grids and do not overlap; check that they are of the same scan.")
    elif predicted.grid.shape == reference.grid.shape and not predicted.grid.matches(reference.grid):
        notes.append("The files are equal in size, but their headers differ; check that the prediction kept its own.")
    if not whole.masks.predicted_size and predicted.layers.any():
        notes.append("The prediction's marks fall between the reference's larger voxels, and count as empty.")
    if whole.masks.reference_size and not whole.lesions.true:
        notes.append("Every part of the reference is below the smallest lesion's size, so none counts as a lesion.")
    return notes
