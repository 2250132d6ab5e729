"""The method that needs no training: masked alignment, then the regions that stand out from the difference."""

import numpy as np

from PathRegLib.change.difference import subtract
from PathRegLib.change.evidence import RegionJudge
from PathRegLib.change.method import Changes
from PathRegLib.geometry.grid import Box, Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform
from PathRegLib.progress import Progress
from PathRegLib.registration import engine
from PathRegLib.registration.pair import Pair
from PathRegLib.registration.settings import EngineSettings


class NonCorrespondenceMethod:
    def check(self, pair: Pair, names: tuple[str, str]) -> None:
        """Any scans will do."""

    def align(self, pair: Pair, settings: EngineSettings, progress: Progress) -> Transform:
        return engine.align(pair, settings, progress)

    def detect(self, pair: Pair, transform: Transform, progress: Progress) -> Changes:
        progress.report(0, "Subtracting the scans")
        difference = subtract(pair.fixed, pair.moving, pair.to_working(transform), pair.unit_mm)
        progress.report(0.6, "Outlining the changes")
        evidence = RegionJudge(difference, pair.unit_mm).evidence()

        anatomy = pair.fixed.volume.grid
        offsets = difference.sharp.resized(anatomy).values.nan_to_num(0).mul_(pair.fixed.brightness).cpu().numpy()
        box = _box_of(anatomy, pair.grid.moved(pair.stretch))
        return Changes(_placed(_nearest(evidence, anatomy), box, pair.grid), _placed(offsets, box, pair.grid))


def _nearest(image: Image, grid: Grid) -> np.ndarray:
    """Interpolating would blur the levels of evidence into each other."""
    array = image.array
    for axis, positions in enumerate(image.grid.axis_positions(grid)):
        if len(positions) != array.shape[axis]:
            array = array.take(positions.round().astype(int), axis, mode="clip")
    return array


def _box_of(part: Grid, whole: Grid) -> Box:
    return tuple(slice(round(positions[0]), round(positions[-1]) + 1) for positions in whole.axis_positions(part))


def _placed(values: np.ndarray, box: Box, grid: Grid) -> Image:
    array = np.zeros(grid.shape, np.float32)
    array[box] = values
    return Image(array, grid)
