"""The measures that users name. Imports no torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MeasureEntry:
    """`location` names a function like those in `similarity.measures`."""

    title: str
    location: str
    higher_is_better: bool


_IN = "PathRegLib.similarity.measures:"

MEASURES = {
    "msd": MeasureEntry("Mean squared difference", _IN + "mean_squared_difference", False),
    "ncc": MeasureEntry("Normalised cross-correlation", _IN + "cross_correlation", True),
    "mi": MeasureEntry("Mutual information", _IN + "mutual_information", True),
    "nmi": MeasureEntry("Normalised mutual information", _IN + "normalised_mutual_information", True),
    "local-correlation": MeasureEntry("Local correlation cost", _IN + "local_correlation", False),
    "detail-correlation": MeasureEntry("Correlation of fine detail", _IN + "detail_correlation", True),
}
DEFAULT_MEASURES = ("msd", "ncc", "mi", "local-correlation")
