"""What a set of trials says about the displacements that a method recovers from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

RELIABLE = 0.95  # the success rate that bounds the capture range
_FEW = 0.15


@dataclass(frozen=True)
class Trial:
    """Errors are mean distances over points in the body; they are infinite where the method gave no transform.

    `headers_mm` is what lining up the two fields of view leaves, without a look at any voxel. `displacement` holds
    the trial's parameters. For a miss, `remark` has PathReg's own verdict, or the error that the method raised.
    """

    number: int
    displacement: dict[str, float]
    before_mm: float
    headers_mm: float
    after_mm: float
    worst_point_mm: float
    success: bool
    seconds: float
    remark: str = ""


@dataclass(frozen=True)
class Band:
    """The trials whose error before lies from `low_mm` to under `high_mm`."""

    low_mm: float
    high_mm: float
    trials: int
    successes: int

    @property
    def rate(self) -> float:
        return self.successes / self.trials


@dataclass(frozen=True)
class CaptureSummary:
    """`range_mm` is the largest error before in the bands below the first unreliable one.

    If `limit_found` is false, no band was unreliable, and the true range is at least that.
    """

    trials: int
    successes: int
    success_rate: float
    range_mm: float
    limit_found: bool
    median_after_mm: float
    max_after_mm: float
    successes_by_headers: int
    mean_seconds: float
    bands: tuple[Band, ...]


def summarise(trials: Sequence[Trial], threshold_mm: float, band_mm: float) -> CaptureSummary:
    before, after = np.transpose([(trial.before_mm, trial.after_mm) for trial in trials])
    won = np.array([trial.success for trial in trials])
    places = np.floor(before / band_mm + 1e-6).astype(int)  # a shift of exactly one band must not depend on rounding
    bands = {
        place: Band(
            place * band_mm, (place + 1) * band_mm, int((places == place).sum()), int(won[places == place].sum())
        )
        for place in np.unique(places).tolist()
    }
    limit = min((place for place, band in bands.items() if band.rate < RELIABLE), default=inf)
    return CaptureSummary(
        trials=len(trials),
        successes=int(won.sum()),
        success_rate=float(won.mean()),
        range_mm=float(before[places < limit].max(initial=0)),
        limit_found=limit < inf,
        median_after_mm=float(np.median(after)),
        max_after_mm=float(after.max()),
        successes_by_headers=sum(trial.headers_mm < threshold_mm for trial in trials),
        mean_seconds=float(np.mean([trial.seconds for trial in trials])),
        bands=tuple(bands.values()),
    )


def capture_cautions(trials: Sequence[Trial], summary: CaptureSummary, pair_given: bool) -> Iterator[str]:
    if summary.successes_by_headers > _FEW * summary.trials:
        yield (
            f"Lining up the fields of view, without a look at any voxel, also wins {summary.successes_by_headers} of "
            "these trials, so they say little about a method that starts that way."
        )
    misses = np.array([trial.after_mm for trial in trials if not trial.success])
    typical = summary.median_after_mm
    alike = typical < inf and np.sum(np.abs(misses - typical) < _FEW * typical) > max(summary.trials / 2, 2)
    if pair_given and alike:
        yield (
            f"Most trials miss by about the same {typical:.3g} mm, wherever they start, "
            "so the two scans may not be aligned to begin with."
        )
