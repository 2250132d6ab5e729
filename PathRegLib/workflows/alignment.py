"""The steps that `compare` and `register` share: align, judge, resample."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import torch

from PathRegLib.errors import AlignmentError
from PathRegLib.evaluation.quality import Quality
from PathRegLib.evaluation.verdict import judge
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume
from PathRegLib.geometry.warping import warp
from PathRegLib.progress import Progress
from PathRegLib.registration.pair import Pair
from PathRegLib.registration.settings import EngineSettings
from PathRegLib.workflows.inputs import Input

Aligner = Callable[[Pair, EngineSettings, Progress], Transform]


@dataclass(frozen=True, eq=False)
class Alignment:
    """`seconds` runs from images in memory to the transform."""

    pair: Pair
    transform: Transform
    warped: Image
    jacobian: Image
    quality: Quality
    seconds: float


def align_inputs(
    inputs: tuple[Input, Input],
    aligner: Aligner,
    settings: EngineSettings,
    device: torch.device,
    progress: Progress,
    for_comparison: bool,
) -> Alignment:
    """Raises AlignmentError if the verdict is "failed"."""
    fixed, moving = inputs
    started = time.perf_counter()
    pair = Pair.of(fixed.scan.image, moving.scan.image, device, fixed.mask, moving.mask)
    transform = aligner(pair, settings, progress.part(0, 0.8))
    seconds = time.perf_counter() - started

    progress.report(0.8, "Checking the alignment")
    quality, jacobian = judge(pair, transform, for_comparison)
    if quality.verdict == "failed":
        cause = quality.summary[0].lower() + quality.summary[1:]
        raise AlignmentError(f"{moving.scan.name} could not be aligned with {fixed.scan.name}: {cause}")
    warped = warp(Volume.from_image(moving.scan.image, device), transform, pair.grid)
    warped.values.nan_to_num_(moving.scan.fill)
    return Alignment(pair, transform, warped.to_image(), jacobian, quality, seconds)
