"""Whether mistaken axes or a reversed transform would explain a large landmark error."""

import itertools
from dataclasses import replace

import numpy as np

from PathRegLib.evaluation.landmark_errors import LandmarkErrors
from PathRegLib.geometry.landmarks import PointMap, other_axes

_EXPLAINED = 0.4  # of the error is left at most
_AS_GOOD = 1.25  # under a plain shift, two mix-ups cannot be told apart
_SAMPLE = 300
_FLIPS = {
    (False, False): "",
    (True, True): "RAS and LPS flipped in both lists",
    (True, False): "RAS and LPS flipped in the fixed list",
    (False, True): "RAS and LPS flipped in the moving list",
}
_REVERSED = "the transform's direction reversed (it must map fixed points to moving points)"


def with_hints(errors: LandmarkErrors, transform: PointMap, own_transform: bool = False) -> LandmarkErrors:
    """Adds a hint for each mix-up that fits. PathReg's `own_transform` cannot be reversed, but the lists can."""
    every = len(errors.mapped) // _SAMPLE + 1
    lists = errors.pairs.fixed[::every], errors.pairs.moving[::every]
    actual = errors.after_mm[::every].mean()
    if errors.meets_tolerance and actual <= 0.02 * np.ptp(lists[0], axis=0).max():
        return errors
    reversal = "the two landmark lists exchanged" if own_transform else _REVERSED
    means = {}
    for reverse, (flips, words) in itertools.product((False, True), _FLIPS.items()):
        sides = [other_axes(points) if flip else points for points, flip in zip(lists, flips, strict=True)]
        source, target = sides[::-1] if reverse else sides
        causes = tuple(filter(None, (words, reversal * reverse)))
        means[causes] = np.linalg.norm(transform.map_points(source) - target, axis=1).mean()
    limit = min(_EXPLAINED * actual, _AS_GOOD * np.nanmin(list(means.values())) + 1e-6 * actual)
    fitting = [causes for causes, mean in means.items() if mean < limit]
    hints = [
        f"With {' and '.join(causes)}, the mean error would be {means[causes]:.2f} mm, not {actual:.2f} mm."
        for causes in fitting
        if len(causes) == min(map(len, fitting))
    ]
    return replace(errors, hints=tuple(hints))
