"""Results by point, kept so that a drag costs only the point that moved."""

from collections.abc import Callable

import numpy as np

_MOST_KEPT = 50_000


def remembering(function: Callable[[np.ndarray], np.ndarray]) -> Callable[[np.ndarray], np.ndarray]:
    """For a function of points (n, 3) that treats each by itself."""
    known: dict[tuple[float, ...], object] = {}

    def remembered(points: np.ndarray) -> np.ndarray:
        if len(known) > _MOST_KEPT:
            known.clear()
        keys = list(map(tuple, points.tolist()))
        if new := [key for key in keys if key not in known]:
            known.update(zip(new, function(np.array(new)).tolist(), strict=True))
        return np.array([known[key] for key in keys])

    return remembered
