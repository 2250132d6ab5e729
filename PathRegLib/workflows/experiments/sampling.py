"""Evaluating measures along the sweeps of a landscape."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch

from PathRegLib.evaluation.curves import Curve
from PathRegLib.evaluation.sweeps import Sweep
from PathRegLib.geometry.grid import Box
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume, presence
from PathRegLib.geometry.warping import warp
from PathRegLib.progress import Progress
from PathRegLib.similarity.anatomy import Anatomy
from PathRegLib.similarity.catalogue import MEASURES
from PathRegLib.workflows.catalogue import chosen
from PathRegLib.workflows.experiments.functions import blaming, function_name, load_function

_LEAST_VOXELS = 16


@dataclass(frozen=True)
class Measure:
    """One of PathReg's takes two volumes. A user's takes arrays in the scans' own units, and a mask."""

    name: str
    function: Callable[..., Any]
    higher_is_better: bool = False
    is_users: bool = False


def chosen_measures(sources: Sequence[str | Callable[..., Any]]) -> list[Measure]:
    measures: dict[str, Measure] = {}
    for source in dict.fromkeys(sources):
        if isinstance(source, str) and ":" not in source:
            entry = chosen("measure", source.lower(), MEASURES)
            measure = Measure(source.lower(), resolve_name(entry.location), entry.higher_is_better)
        else:
            function = load_function(source)
            name = function_name(function)
            while name in measures or name in MEASURES:
                name += "_"
            measure = Measure(name, function, is_users=True)
        measures[measure.name] = measure
    return list(measures.values())


class Sampler:
    """Holds both scans, equally blurred and on `Anatomy`'s scale, where the background is 0.

    The moving scan keeps finer voxels. With coarse ones, interpolation would blur it at some offsets and not at
    others, and every curve would ripple.
    """

    def __init__(self, fixed: Image, moving: Image, voxel_mm: float, measures: Sequence[Measure]) -> None:
        self._measures, self._scans, self._scales = measures, [], []
        for image in fixed, moving:
            volume = Volume.from_image(image, torch.device("cpu"))
            anatomy, blurred = Anatomy.of(volume), volume.coarsened(voxel_mm / 3).smoothed(voxel_mm / 2)
            self._scans.append(blurred.with_values((blurred.values - anatomy.background) / anatomy.brightness))
            self._scales.append((anatomy.background, anatomy.brightness))
        self._scans[0] = warp(self._scans[0], Transform(), fixed.grid.coarsened(voxel_mm))
        self.grids = self._scans[0].grid, self._scans[1].grid

    def curves(
        self, views: tuple[Box, Box], cases: Sequence[str], sweeps: Sequence[Sweep], progress: Progress
    ) -> list[Curve]:
        """The cases share their views, and so each resampling."""
        fixed, moving = (scan.cropped(box) for scan, box in zip(self._scans, views, strict=True))
        curves = []
        for number, sweep in enumerate(sweeps):
            values, overlap = np.empty((len(cases), len(self._measures), len(sweep.poses))), np.empty(len(sweep.poses))
            for step, pose in enumerate(sweep.poses):
                progress.report((number + step / len(sweep.poses)) / len(sweeps), f"Case {cases[0][0]}, {sweep.motion}")
                warped = warp(moving, Transform(pose), fixed.grid)
                overlap[step] = presence(warped.values).mean()
                for row, case in zip(values, cases, strict=True):
                    seen = warped.with_values(warped.values.nan_to_num(0)) if case.endswith("1") else warped
                    row[:, step] = self._values(fixed, seen)
            curves += [
                Curve(
                    measure.name, measure.higher_is_better, case, sweep.motion, sweep.unit, sweep.offsets, line, overlap
                )
                for case, rows in zip(cases, values, strict=True)
                for measure, line in zip(self._measures, rows, strict=True)
            ]
        return curves

    def _values(self, fixed: Volume, warped: Volume) -> np.ndarray:
        values, shared = np.full(len(self._measures), np.nan), presence(fixed.values + warped.values)
        for place, measure in enumerate(self._measures if shared.sum() >= _LEAST_VOXELS else ()):
            if measure.is_users:
                scans = zip((fixed, warped), self._scales, strict=True)
                arrays = [(low + scale * scan.values.nan_to_num(0)).numpy() for scan, (low, scale) in scans]
                with blaming(f"The measure {measure.name}"):
                    values[place] = float(measure.function(*arrays, shared.bool().numpy()))
            else:
                values[place] = float(measure.function(fixed, warped))
        return np.where(np.isfinite(values), values, np.nan)
