"""What every method of comparison offers."""

from dataclasses import dataclass
from typing import Protocol

from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform
from PathRegLib.progress import Progress
from PathRegLib.registration.pair import Pair
from PathRegLib.registration.settings import EngineSettings


@dataclass(frozen=True, eq=False)
class Changes:
    """On the follow-up's own grid. `difference` is in follow-up units, and 0 where nothing was compared."""

    evidence: Image
    difference: Image


class Method(Protocol):
    """The follow-up is the pair's fixed scan. The alignment is judged between the two steps."""

    def align(self, pair: Pair, settings: EngineSettings, progress: Progress) -> Transform: ...

    def detect(self, pair: Pair, transform: Transform, progress: Progress) -> Changes: ...
