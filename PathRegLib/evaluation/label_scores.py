"""How well two label images agree, label by label and as a whole."""

from collections.abc import Iterator
from dataclasses import dataclass

from PathRegLib.errors import InputError
from PathRegLib.evaluation.common_grid import grid_holding, resampled_mask
from PathRegLib.evaluation.lesion_scores import SMALLEST_LESION, LesionScores, score_lesions
from PathRegLib.evaluation.mask_scores import ROWS, MaskScores, score_masks
from PathRegLib.geometry.image import Image
from PathRegLib.io.labels import Label, Labels
from PathRegLib.io.voxels import MAX_VOXELS

ALL_LABELS = "all"


@dataclass(frozen=True)
class LabelScores:
    masks: MaskScores
    lesions: LesionScores


def score_labels(
    predicted: Labels, reference: Labels, projected_axis: int = ROWS, smallest_lesion: float = SMALLEST_LESION
) -> dict[str, LabelScores]:
    """Under "all" the marked voxels whatever their label, then each label that is marked in either."""
    whole = predicted.mask(), reference.mask()
    grid = grid_holding(*whole)
    if grid.voxel_count > MAX_VOXELS:
        raise InputError(f"{predicted.name} lies too far from {reference.name}; check their origins and voxel sizes.")

    def scored(marked: Image, true: Image) -> LabelScores:
        first, second = (Image(resampled_mask(mask, grid), grid) for mask in (marked, true))
        masks = score_masks(first.array, second.array, grid, projected_axis)
        return LabelScores(masks, score_lesions(first, second, smallest_lesion))

    scores = {ALL_LABELS: scored(*whole)}
    for name, own, other in paired_labels(predicted, reference):
        masks = predicted.mask(own), reference.mask(other)
        if any(mask.array.any() for mask in masks):
            scores[name] = scored(*masks)
    return scores


def paired_labels(first: Labels, second: Labels) -> Iterator[tuple[str, list[Label], list[Label]]]:
    """Each structure's name, and its labels in both files; one may have none.

    Labels pair by name if the files share one, since Slicer numbers segments as they are drawn; else by value.
    """
    by_name = any({_plain_name(one) for one in first.labels} & {_plain_name(one) for one in second.labels})
    groups: dict[object, tuple[list[Label], list[Label]]] = {}
    for side, labels in ((1, second), (0, first)):
        for label in labels.labels:
            # Every layer may start again at 1, so a value alone does not always tell segments apart.
            rank = [other for other in labels.labels if other.value == label.value].index(label)
            groups.setdefault((by_name and _plain_name(label)) or (label.value, rank), ([], []))[side].append(label)
    used = {ALL_LABELS}
    for ones, others in groups.values():
        label = max(others + ones, key=lambda label: bool(label.name))
        name = label.name or str(label.value)
        name = f"{name} ({label.value}, layer {label.layer})" if name in used else name
        used.add(name)
        yield name, ones, others


def _plain_name(label: Label) -> str:
    return label.name.strip().casefold()
