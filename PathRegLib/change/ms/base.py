"""What the MS methods share. They differ in how they judge a view."""

from abc import ABC, abstractmethod

import numpy as np

from PathRegLib.change.findings import ENLARGING, NEW, RESOLVED, SHRINKING
from PathRegLib.change.method import Changes
from PathRegLib.change.ms.alignment import check_agreement, healthy_pair
from PathRegLib.change.ms.atrophy import volumes
from PathRegLib.change.ms.cautions import cautions
from PathRegLib.change.ms.growth import Beliefs, growths
from PathRegLib.change.ms.old_lesions import old_lesions
from PathRegLib.change.ms.places import zones_on
from PathRegLib.change.ms.suitability import flair_tissues
from PathRegLib.change.ms.tissues import Tissues
from PathRegLib.change.ms.view import Slices, View
from PathRegLib.change.sharpness import blurred
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.warping import warp
from PathRegLib.progress import Progress
from PathRegLib.registration import engine
from PathRegLib.registration.pair import Pair
from PathRegLib.registration.settings import EngineSettings

_MOST_UNSEEN = 0.1  # of the brain; there the transform is a guess, and so would the volumes be
_DENOISING_MM2, _LEAST_GAIN = 0.5, 0.01  # the latter of white matter
_LEAST_BRAIN = 0.1  # share; a lesion may pass for ventricle, or lie at the brain's edge


class MsMethod(ABC):
    """Each visit is searched, in its own slices, for lesion that the other lacks.

    So no lesion is blurred by resampling before it is judged, and swapping the visits swaps the findings.
    """

    model_name: str | None = None
    tissues: list[Tissues]

    @abstractmethod
    def judge(self, view: View, progress: Progress) -> Beliefs: ...

    def check(self, pair: Pair, names: tuple[str, str]) -> None:
        scans = pair.whole_fixed, pair.whole_moving
        self.tissues = [flair_tissues(scan, name, pair.is_stretched) for scan, name in zip(scans, names, strict=True)]

    def align(self, pair: Pair, settings: EngineSettings, progress: Progress) -> Transform:
        self._healthy, self._settings = healthy_pair(pair, self.tissues), settings
        self._forward = engine.align(self._healthy, settings, progress)
        return self._forward

    def detect(self, pair: Pair, transform: Transform, progress: Progress) -> Changes:
        later, earlier = self.tissues
        slices, view, forward = self.view_of(pair, later, progress.part(0, 0.05))
        _, reverse, backward = self.view_of(pair.swapped(), earlier, progress.part(0.05, 0.4))
        check_agreement(later, forward, backward)
        grid = pair.grid
        evidence, kinds = np.zeros(grid.shape, np.float32), np.zeros(grid.shape, np.uint8)
        for searched, onto, (alone, beside_old), part in (
            (view, Transform(), (NEW, ENLARGING), progress.part(0.4, 0.65)),
            (reverse, forward, (RESOLVED, SHRINKING), progress.part(0.65, 0.9)),
        ):
            found = growths(_confined(self.judge(searched, part), searched), old_lesions(searched))
            taken = np.zeros(grid.shape, bool)
            for growth in sorted(found, key=lambda growth: -growth.confidence):
                if outline := growth.outline_on(grid, onto, taken):
                    box, mask = outline
                    taken[box] |= mask
                    mask = mask & (evidence[box] < growth.confidence)
                    evidence[box][mask] = growth.confidence
                    kinds[box][mask] = (beside_old if growth.is_beside_old else alone).label
        progress.report(0.9, "Measuring the brain")
        brain = grid.cropped(grid.box_around(view.grid.corners))
        return Changes(
            Image(evidence, grid),
            _difference(slices, view, brain).placed_in(grid),
            Image(kinds, grid),
            zones_on(brain, later).placed_in(grid),
            volumes(later, transform, brain) if max(view.unseen, reverse.unseen) < _MOST_UNSEEN else {},
            tuple(cautions((view, reverse), self.tissues)),
            self.model_name,
        )

    def view_of(self, pair: Pair, tissues: Tissues, progress: Progress) -> tuple[Slices, View, Transform]:
        is_followup, slices = tissues is self.tissues[0], Slices(pair.fixed, tissues)
        transform = self._forward if is_followup else engine.align(self._healthy.swapped(), self._settings, progress)
        return slices, slices.beside(pair.moving, transform), transform


def _confined(beliefs: Beliefs, view: View) -> Beliefs:
    """To the brain, where both scans have data and the own one is brighter."""
    own, other = blurred(view.own, view.other, view.blur, _DENOISING_MM2)
    outside = ~(own.values - other.values > _LEAST_GAIN) | (view.context[0] < _LEAST_BRAIN)
    beliefs.grown[outside.cpu().numpy()] = -np.inf
    return beliefs


def _difference(slices: Slices, view: View, grid: Grid) -> Image:
    own, other = blurred(view.own, view.other, view.blur)
    change = (own.values - other.values).mul_(slices.level).nan_to_num_(0)
    change *= view.context[0] + view.context[2] >= _LEAST_BRAIN
    image = warp(own.with_values(change), Transform(), grid).to_image()
    return image.with_array(np.nan_to_num(image.array, copy=False))
