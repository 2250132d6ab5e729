"""The method that needs no training: masked alignment, then the regions that stand out from the difference."""

from PathRegLib.change.difference import subtract
from PathRegLib.change.evidence import RegionJudge
from PathRegLib.change.method import Changes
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
        whole = pair.grid.moved(pair.stretch)
        parts = evidence.nearest_on(anatomy), Image(offsets, anatomy)  # interpolating would blur evidence's levels
        belief, change = (Image(part.placed_in(whole).array, pair.grid) for part in parts)
        return Changes(belief, change)
