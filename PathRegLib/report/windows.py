"""Grey scales that show the same tissue alike in both scans."""

from dataclasses import dataclass

import numpy as np

_SAMPLE_COUNT = 60_000
_PERCENTILES = (0.5, 99.8)
_HEADROOM = 1.15  # keeps the brightest healthy tissue short of white


@dataclass(frozen=True)
class Window:
    """The intensities shown as black and as white."""

    low: float
    high: float

    @classmethod
    def covering(cls, values: np.ndarray) -> "Window":
        values = values[np.isfinite(values)]
        low, high = np.percentile(values, _PERCENTILES) if values.size else (0, 0)
        high = high if high > low else values.max(initial=low)
        return cls(float(low), float(low + _HEADROOM * (high - low)))

    @property
    def width(self) -> float:
        return self.high - self.low or 1.0

    def greys(self, values: np.ndarray) -> np.ndarray:
        """0 to 255; missing data is black."""
        scaled = (values.astype(np.float32) - self.low) * (255 / self.width)
        return np.fmin(np.fmax(scaled + 0.5, 0), 255).astype(np.uint8)

    def for_baseline(self, baseline: np.ndarray, followup: np.ndarray, difference: np.ndarray) -> "Window":
        """This follow-up window in the baseline's units.

        Follow-up minus difference is the baseline in follow-up units, so a large change cannot skew the match.
        """
        own, harmonised = baseline.astype(np.float64), followup.astype(np.float64) - difference
        usable = np.isfinite(own + harmonised)
        compared = usable & (difference != 0)  # exactly zero where the scans were not compared
        own, harmonised = (
            values[compared if compared.sum() > 0.1 * usable.sum() else usable] for values in (own, harmonised)
        )
        if not own.size:
            return self
        gain = own.std() / harmonised.std() if own.std() and harmonised.std() else 1.0
        low, high = own.mean() + gain * (np.array([self.low, self.high]) - harmonised.mean())
        return Window(float(low), float(high))


def thinning(array: np.ndarray) -> tuple[slice, ...]:
    """Slices that thin an array to enough voxels for its statistics."""
    kept = _SAMPLE_COUNT ** (1 / max(sum(count > 1 for count in array.shape), 1))
    return tuple(slice(None, None, max(round(count / kept), 1)) for count in array.shape)
