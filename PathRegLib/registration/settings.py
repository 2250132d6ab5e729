"""What a preset may choose about the engine. Lengths are in units of `Anatomy.unit_mm`, about 1 mm for a head."""

from dataclasses import dataclass
from typing import Literal, get_args

TransformKind = Literal["rigid", "affine", "deformable"]
TRANSFORM_KINDS: tuple[TransformKind, ...] = get_args(TransformKind)

# Each name's class is imported on first use, so that this table needs no torch.
METRICS = {"local-correlation": "PathRegLib.similarity.local_correlation:LocalCorrelation"}


@dataclass(frozen=True)
class Level:
    """`emphasis` weighs the images against smoothness. Without `masking`, the coarser level's mask is kept."""

    spacing: float
    iterations: int
    emphasis: float
    masking: bool = True


@dataclass(frozen=True)
class EngineSettings:
    transform: TransformKind = "deformable"
    metric: str = "local-correlation"
    knot_spacing: float = 8.0
    levels: tuple[Level, ...] = (Level(4, 5, 4), Level(2, 5, 3.5), Level(1, 2, 1.1, masking=False))
