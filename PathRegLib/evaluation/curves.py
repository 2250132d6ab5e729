"""A similarity measure's values along one motion, and what an optimiser would make of them."""

from dataclasses import dataclass

import numpy as np

CASES = {
    "A1": "same field of view; what leaves the view counts as background",
    "A2": "same field of view; only the overlap counts",
    "B1": "offset fields of view; what leaves the view counts as background",
    "B2": "offset fields of view; only the overlap counts",
    "C": "a small field of view that stays inside the other",
}


@dataclass(frozen=True, eq=False)
class Curve:
    """`offsets` run evenly through 0, the true alignment, in `unit`: "mm" for a shift and "degrees" for a turn.

    `overlap` is the share of the fixed view that the moving scan covers. A value that is undefined is NaN.
    """

    measure: str
    higher_is_better: bool
    case: str
    motion: str
    unit: str
    offsets: np.ndarray
    values: np.ndarray
    overlap: np.ndarray

    @property
    def _costs(self) -> np.ndarray:
        return np.where(np.isnan(self.values), np.inf, -self.values if self.higher_is_better else self.values)

    @property
    def best_offset(self) -> float:
        """NaN if the values single out no place."""
        best = self.offsets[self._costs == self._costs.min()]
        return float(best[0]) if len(best) == 1 else np.nan

    @property
    def false_optima(self) -> int:
        """Places other than the best at which an optimiser would stop, the two ends included."""
        costs = np.r_[np.inf, self._costs, np.inf]
        return max(int(((costs[1:-1] < costs[:-2]) & (costs[1:-1] <= costs[2:])).sum()) - 1, 0)

    @property
    def reach(self) -> float:
        """From this far on both sides, each step improves until it is within one step of the truth."""
        costs, middle = self._costs, len(self.offsets) // 2
        bottom = middle - 1 + int(costs[middle - 1 : middle + 2].argmin())
        low = high = bottom
        while low > 0 and costs[low] < costs[low - 1] < np.inf:
            low -= 1
        while high < len(costs) - 1 and costs[high] < costs[high + 1] < np.inf:
            high += 1
        return float(min(-self.offsets[low], self.offsets[high])) if low < bottom < high else 0.0
