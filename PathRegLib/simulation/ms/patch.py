"""One training example: a scene, seen at two visits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.morphology import connected_parts, local_maximum
from PathRegLib.geometry.warping import displaced
from PathRegLib.simulation.fields import log_uniform, random_field
from PathRegLib.simulation.ms.artefacts import misalignment, recontrasted, spoiled
from PathRegLib.simulation.ms.lesions import History, lifted_lesion, random_lesions
from PathRegLib.simulation.ms.scene import Scene, Window
from PathRegLib.simulation.ms.shapes import Shape
from PathRegLib.simulation.ms.slicing import Slicing, across

_VISIBLE, _FAINT = 0.1, 0.06  # of white matter; between them a change is neither wanted nor wrong
_OUTLINE, _PLAIN = 0.36, 0.22  # of a change's peak; a change of this contrast is inside, however high the peak
_OLD_LESION = 0.1
_TOUCHING_MM = 4.5  # lesions in neighbouring slices further apart may be separate
_TYPICAL_MM3 = 100


@dataclass(frozen=True, eq=False)
class Patch:
    """`own`, `other`, `context` and `blur` are as in a `Scene`; `other` was read `slip` voxels off along each axis.

    `grown` marks what is lesion in `own` only, and `enlarged` those parts of it that touch an older lesion.
    `weight` is 0 where the truth is unknown, and higher in small changes.
    """

    grid: Grid
    own: torch.Tensor
    other: torch.Tensor
    context: torch.Tensor
    blur: np.ndarray
    slip: torch.Tensor
    grown: torch.Tensor
    enlarged: torch.Tensor
    weight: torch.Tensor


@dataclass(frozen=True, eq=False)
class _Stage:
    """What a patch is made from. `tissue`, `context` and `lesions` are in thin layers; `pair` in slices."""

    slicing: Slicing
    window: Window
    tissue: torch.Tensor
    context: torch.Tensor
    lesions: torch.Tensor
    known: torch.Tensor


def random_patch(scene: Scene, shapes: Sequence[Shape], shape: tuple[int, ...], random: np.random.Generator) -> Patch:
    """The slices of `shape` must be square."""
    stage = _random_stage(scene, shape, random)
    slicing, window, grid = stage.slicing, stage.window, stage.slicing.grid
    own, other, histories = _visits(scene, stage, shapes, random)
    context = across(slicing.own, stage.context)
    own_gain, other_gain = (
        sum((getattr(history, visit) for history in histories), torch.zeros_like(stage.tissue))
        for visit in ("own", "other")
    )
    own, other = own + slicing.seen_by_own(own_gain), other + slicing.seen_by_other(other_gain)
    old = across(slicing.own, (stage.lesions > 0) * (stage.tissue - 1)) > _OLD_LESION
    grown, unsure = _truth(histories, slicing)
    if scene.grown is not None and scene.unsure is not None:
        grown, unsure = grown | (window.of(scene.grown) > 0), unsure | (window.of(scene.unsure) > 0)
        old &= other > 1 + 2 * _OLD_LESION  # the scan's own lesions may be new
    old |= across(slicing.own, other_gain) > _OLD_LESION
    if random.random() < 0.5:  # the anatomy network may take a lesion for grey matter
        context[1] *= 1 - (across(slicing.own, own_gain) * random.uniform(0, 2.5)).clamp_(max=0.9)

    strength = random.uniform(0, 0.7) if scene.other is not None else random.uniform(0.4, 1.3)
    slip = misalignment(context, grid, strength, random) / torch.tensor(grid.spacing).view(3, 1, 1, 1).float()
    other = recontrasted(displaced(other[None, None], slip[None].float())[0, 0], context, strength, random)
    own, other = (
        spoiled(scan, context, _elsewhere(scene, shape, random), grid, strength, random) for scan in (own, other)
    )
    contrast = log_uniform(0.7, 1.3, random)
    own, other = (scan.lerp(1 + (scan - 1) * contrast, (scan > 1).float()) for scan in (own, other))
    known = stage.known & _covered(context, random)
    own, other = own.masked_fill(~stage.known, torch.nan), other.masked_fill(~known, torch.nan)
    enlarged, weight = _graded(grown, old, grid)
    blur = slicing.blur * random.uniform(0.7, 1.3) + strength * np.array([0.03 * grid.spacing[0] ** 2, 0.1, 0.1])
    patch = Patch(grid, own, other, context, blur, slip.float(), grown, enlarged, weight * (known & (grown | ~unsure)))
    return _turned(patch, random)


def _random_stage(scene: Scene, shape: tuple[int, ...], random: np.random.Generator) -> _Stage:
    centre = scene.random_place(random) + (random.uniform(-0.3, 0.3, 3) * shape).astype(int)
    own_mm = max(2.0, log_uniform(1.4, 7.5, random)) if scene.is_thin else scene.slice_mm
    if scene.blur is None:
        other_mm = own_mm if random.random() < 0.5 else log_uniform(1, 7.5, random)
        widening = np.full(2, random.uniform(-0.6, 1) * (random.random() < 0.6))
    else:
        other_mm, widening = float(np.sqrt(max(4 * scene.blur[0] + own_mm**2 / 3, 1))), scene.blur[1:]
    grid = Grid.axial(shape, (own_mm, 1, 1))
    layer_mm = scene.slice_mm if scene.is_thin else max(own_mm / 3, 1)
    slicing = Slicing.of(grid, layer_mm, max(other_mm, layer_mm), random.random(), widening)
    if scene.is_thin:
        axes = (0, 1, 2) if random.random() < 0.75 else tuple(random.permutation(3).tolist())
        window, rising = Window(centre, slicing.layers.shape, axes), torch.eye(slicing.layers.shape[0])
    else:
        window, rising = Window(centre, shape), slicing.rising
    own = window.of(scene.own, np.nan)
    missing = (own if scene.other is None else own + window.of(scene.other, np.nan)).isnan()
    known = across(slicing.own, missing.float()) < 0.3 if scene.is_thin else ~missing
    tissue, context = across(rising, own.nan_to_num_(0)), across(rising, window.of(scene.context) / 255)
    return _Stage(slicing, window, tissue, context, window.of(scene.lesions)[rising.argmax(1)], known)


def _visits(
    scene: Scene, stage: _Stage, shapes: Sequence[Shape], random: np.random.Generator
) -> tuple[torch.Tensor, torch.Tensor, list[History]]:
    """Both visits without the lesions whose histories are given. A lifted lesion leaves `stage.tissue` too."""
    slicing, tissue, (brain, white, ventricles, low) = stage.slicing, stage.tissue, stage.context
    plausible = white * (1 + 6 * ventricles + 1.5 * (stage.lesions > 0)) + 0.3 * low + 0.06 * brain
    plausible *= (tissue > 0.8) & (brain > 0.6)
    histories = list(random_lesions(tissue, plausible, slicing.layers, shapes, random))
    if scene.other is not None:
        own, other = (stage.window.of(scan).nan_to_num_(0) for scan in (scene.own, scene.other))
        return own, other, histories
    plain = stage.window.of(scene.own).nan_to_num_(0)
    if random.random() < 0.3 and (lifted := lifted_lesion(tissue, stage.lesions, slicing.layers, random)):
        tissue -= lifted.own
        histories.append(lifted)
        if not scene.is_thin:
            plain = torch.where(across(slicing.own, lifted.own) > 0.005, across(slicing.own, tissue), plain)
    if scene.is_thin:
        return slicing.seen_by_own(tissue), slicing.seen_by_other(tissue), histories
    # Slicing a thick scan again blurs it, so what that lost is given back, to both visits.
    lost = plain - across(slicing.own @ slicing.rising, plain)
    return slicing.seen_by_own(tissue) + lost, slicing.seen_by_other(tissue) + random.random() * lost, histories


def _truth(histories: list[History], slicing: Slicing) -> tuple[torch.Tensor, torch.Tensor]:
    grown, unsure = (torch.zeros(slicing.grid.shape, dtype=torch.bool) for _ in range(2))
    for history in histories:
        if history.has_grown:
            change = across(slicing.own, history.own - history.other)
            peak = float(change.max())
            if peak > _FAINT:
                (grown if peak > _VISIBLE else unsure).logical_or_(change > np.clip(_OUTLINE * peak, _FAINT, _PLAIN))
    return grown, unsure


def _graded(grown: torch.Tensor, old: torch.Tensor, grid: Grid) -> tuple[torch.Tensor, torch.Tensor]:
    enlarged, weight = np.zeros(grid.shape, bool), np.ones(grid.shape, np.float32)
    near_old = local_maximum(old.numpy(), np.array([grid.spacing[0] < _TOUCHING_MM, 1, 1], int))
    for box, part in connected_parts(grown.numpy()):
        enlarged[box][part] = near_old[box][part].sum() >= max(2, 0.04 * part.sum())
        weight[box][part] = np.clip(np.sqrt(_TYPICAL_MM3 / (part.sum() * grid.voxel_size)), 0.4, 2.5)
    return torch.from_numpy(enlarged), torch.from_numpy(weight)


def _elsewhere(scene: Scene, shape: tuple[int, ...], random: np.random.Generator) -> torch.Tensor:
    return Window(random.integers(scene.own.shape), shape).of(scene.own).nan_to_num_(0)


def _covered(context: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    """Where the other visit has data: it may end early, or have lost its skull."""
    shape, luck = context.shape[1:], random.random()
    if luck < 0.08:
        return random_field(shape, np.array([8, 80, 80]), random) > -0.8
    if luck < 0.16:
        return context[0] + context[2] > random.uniform(0.01, 0.3)
    return torch.ones(shape, dtype=torch.bool)


def _turned(patch: Patch, random: np.random.Generator) -> Patch:
    """Mirrored and transposed at random, since files store their axes in any order."""
    flips, order = np.flatnonzero(random.random(3) < 0.5), [0, 2, 1] if random.random() < 0.5 else [0, 1, 2]
    maps = {
        name: value.flip((flips - 3).tolist()).transpose(-2, order[1] - 3).contiguous()
        for name, value in vars(patch).items()
        if isinstance(value, torch.Tensor)
    }
    maps["slip"][flips] *= -1
    maps["slip"] = maps["slip"][order]
    return replace(patch, blur=patch.blur[order], **maps)  # type: ignore[arg-type]
