"""From a subject's files to the scenes and lesion shapes that the MS simulator works with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from scipy import ndimage

from PathRegLib.change.ms.alignment import healthy_pair
from PathRegLib.change.ms.suitability import flair_tissues
from PathRegLib.change.ms.tissues import Tissues
from PathRegLib.change.ms.view import Slices, View
from PathRegLib.change.sharpness import blurred
from PathRegLib.errors import AlignmentError, InputError
from PathRegLib.evaluation.verdict import judge
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.morphology import local_maximum, reach_in_voxels
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume
from PathRegLib.geometry.warping import warp
from PathRegLib.io.scan import read_mask, read_scan
from PathRegLib.progress import SILENT
from PathRegLib.registration.engine import align
from PathRegLib.registration.pair import Pair
from PathRegLib.registration.settings import EngineSettings
from PathRegLib.similarity.anatomy import Anatomy
from PathRegLib.simulation.any_head import painted_flair
from PathRegLib.simulation.ms.patch import Patch, random_patch
from PathRegLib.simulation.ms.scene import THIN_MM, Scene
from PathRegLib.simulation.ms.shapes import Shape, shapes_in
from PathRegLib.simulation.painting import LabelledHead
from PathRegLib.training.recipe import Subject

# Each source's share of the patches: for each patient, and at most.
_SHARES = {"pairs": (0.25, 0.55), "thin": (0.1, 0.2), "thick": (0.04, 0.22), "painted": (0.01, 0.08)}
_BRIGHT, _LEAST_LESION, _SUSPICIOUS, _CHANGED = 1.3, 1.03, 0.1, 0.04  # of white matter


@dataclass(frozen=True, eq=False)
class LesionCase:
    """`scenes` are listed under the names of `_SHARES`."""

    patient: str
    scenes: dict[str, list[Scene]] = field(default_factory=dict)
    shapes: list[Shape] = field(default_factory=list)


def random_patches(
    cases: Sequence[LesionCase], count: int, shape: tuple[int, ...], random: np.random.Generator
) -> Iterator[Patch]:
    """A patient with many visits counts as much as any other."""
    sources: dict[str, dict[str, list[Scene]]] = {}
    for case in cases:
        for source, scenes in case.scenes.items():
            sources.setdefault(source, {}).setdefault(case.patient, []).extend(scenes)
    if not sources:
        raise InputError("The training data hold no scan, pair or label map.")
    shares = np.array([min(_SHARES[name][0] * len(patients), _SHARES[name][1]) for name, patients in sources.items()])
    shapes = [lesion for case in cases for lesion in case.shapes]
    for source in random.choice(list(sources), count, p=shares / shares.sum()):
        scenes = list(sources[source].values())[random.integers(len(sources[source]))]
        yield random_patch(scenes[random.integers(len(scenes))], shapes, shape, random)


@torch.no_grad()
def lesion_case(subject: Subject, device: torch.device) -> LesionCase:
    case = LesionCase(subject.patient)
    if subject.shapes:
        case.shapes.extend(shapes_in(read_mask(subject.shapes, allow_empty=True)))
    if subject.labels:
        flair = painted_flair(LabelledHead(read_scan(subject.labels).image, str(subject.labels)))
        anatomy = Anatomy.of(Volume.from_image(flair, device))
        case.scenes["painted"] = [_scene(Slices(anatomy, Tissues.of(anatomy.volume), 1).alone(), None)]
    if subject.scan:
        _add_scan(case, subject.scan, subject.lesions, device)
    if subject.baseline and subject.followup:
        visits = [
            _add_scan(case, subject.followup, subject.followup_lesions, device),
            _add_scan(case, subject.baseline, subject.baseline_lesions, device),
        ]
        case.scenes["pairs"] = list(_pair_scenes(subject, visits, device))
    return case


@dataclass(frozen=True, eq=False)
class _Visit:
    scan: Image
    tissues: Tissues
    lesions: Volume | None


def _add_scan(case: LesionCase, path: Path, lesions: Path | None, device: torch.device) -> _Visit:
    scan = read_scan(path)
    anatomy = Anatomy.of(Volume.from_image(scan.image, device))
    visit = _Visit(scan.image, flair_tissues(anatomy, scan.name), _mask(lesions, scan.image.grid, device))
    is_thin = scan.image.grid.spacing.max() < THIN_MM
    view = Slices(anatomy, visit.tissues, 1 if is_thin else 2).alone()
    scene = _scene(view, _on(view.grid, visit.lesions))
    case.scenes.setdefault("thin" if is_thin else "thick", []).append(scene)
    if scene.slice_mm < 4:
        case.shapes.extend(shapes_in(Image(scene.lesions > 0, view.grid), scene.own.astype(np.float32)))
    return visit


def _pair_scenes(subject: Subject, visits: list[_Visit], device: torch.device) -> Iterator[Scene]:
    """Each visit in its own slices, the follow-up first."""
    change = _mask(subject.change, visits[0].scan.grid, device)
    for own, other in (visits, visits[::-1]):
        pair = Pair.of(own.scan, other.scan, device)
        transform = align(healthy_pair(pair, (own.tissues, other.tissues)), EngineSettings(), SILENT)
        if judge(pair, transform, for_comparison=True)[0].verdict == "failed":
            raise AlignmentError(f"{subject.baseline} could not be aligned with {subject.followup}.")
        slices = Slices(pair.fixed, own.tissues)
        view, onto = slices.beside(pair.moving, transform), transform.permuted(slices.axes)
        marked = _on(view.grid, change, Transform() if own is visits[0] else onto)
        lesions = _on(view.grid, own.lesions), _on(view.grid, other.lesions, onto)
        grown, unsure = _pair_truth(view, marked, *lesions)
        scene = _scene(view, lesions[0])
        yield replace(scene, other=_stored(view.other), blur=view.blur, grown=grown, unsure=unsure & ~grown)


def _pair_truth(
    view: View, marked: np.ndarray | None, lesions: np.ndarray | None, old: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """A mask of changes holds both directions. Without one, whatever looks like a change is left out of the loss."""
    own, other = blurred(view.own, view.other, view.blur, shared=0.7)
    difference, reach = (own.values - other.values).cpu().numpy(), reach_in_voxels(view.grid, 1.5)
    if marked is not None:
        is_bright = (own.values > _LEAST_LESION).cpu().numpy()  # masks also mark what merely differs, such as iron
        return marked & is_bright & (difference > _CHANGED), marked & is_bright & (difference > -_CHANGED)
    if lesions is None or old is None:
        suspicious = (difference > _SUSPICIOUS) & (own.values > 1.1).cpu().numpy()
        return np.zeros_like(suspicious), local_maximum(suspicious, reach)
    grown = lesions & ~old & (difference > 1.8 * _SUSPICIOUS)
    doubtful = local_maximum(lesions, reach) & (difference > _SUSPICIOUS)
    return ndimage.binary_opening(grown, np.ones((1, 2, 2))), local_maximum(doubtful, reach * (0, 1, 1))


def _scene(view: View, lesions: np.ndarray | None) -> Scene:
    """Without a mask, the scan's lesions are the bright spots deep in white matter."""
    if lesions is None:
        deep = view.own.with_values(view.context[1] + view.context[2]).smoothed(2).values > 0.75
        lesions = ((view.own.smoothed(0.7).values > _BRIGHT) & deep & (view.context[2] < 0.3)).cpu().numpy()
    context = (view.context * 255).round().clamp(0, 255).byte().cpu().numpy()
    numbers = ndimage.label(lesions, np.ones((3, 3, 3)))[0].astype(np.uint16)
    return Scene(_stored(view.own), context, numbers, float(view.grid.spacing[0]))


def _stored(scan: Volume) -> np.ndarray:
    return scan.values.clamp(-1, 10).half().cpu().numpy()


def _mask(path: Path | None, scan: Grid, device: torch.device) -> Volume | None:
    if path is None:
        return None
    mask = read_mask(path, allow_empty=True)
    inside = scan.contains(mask.grid.to_points(np.argwhere(mask.array)))
    if 2 * inside.sum() < len(inside):
        raise InputError(f"{path} lies outside its scan.")
    return Volume.from_image(mask, device)


def _on(grid: Grid, mask: Volume | None, transform: Transform | None = None) -> np.ndarray | None:
    return None if mask is None else (warp(mask, transform or Transform(), grid).values > 0.45).cpu().numpy()
