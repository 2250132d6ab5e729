from math import inf

import numpy as np
import pytest

from PathRegLib.evaluation.capture_range import Trial, summarise
from PathRegLib.evaluation.curves import Curve


def trials(*errors):
    return [Trial(1, {}, before, 9, after, after, after < 1, 0) for before, after in errors]


def test_the_range_ends_before_the_first_unreliable_band():
    summary = summarise(trials((2, 0.1), (8, 0.2), (10, 0.1), (12, inf), (21, 0.3)), 1, 5)
    assert (summary.range_mm, summary.limit_found, summary.success_rate) == (8, True, 0.8)
    assert [(band.low_mm, band.rate) for band in summary.bands] == [(0, 1), (5, 1), (10, 0.5), (20, 1)]


def test_without_a_miss_the_range_is_a_lower_bound():
    summary = summarise(trials((2, 0.1), (21, 0.3)), 1, 5)
    assert (summary.range_mm, summary.limit_found) == (21, False)


@pytest.mark.parametrize(
    ("costs", "best", "false", "reach"),
    [
        ([3, 2, 1, 0, 1, 2, 3], 0, 0, 6),
        ([1, 2, 1, 0, 1, 2, 3], 0, 1, 4),
        ([5, 4, 3, 2, 1, 0, 1], 4, 0, 0),
        ([np.nan, 2, 1, 0, 1, 2, 3], 0, 0, 4),
        ([1] * 7, np.nan, 0, 0),
        ([np.nan] * 7, np.nan, 0, 0),
    ],
)
@pytest.mark.parametrize("higher", [False, True])
def test_a_curve_tells_where_an_optimiser_would_end(costs, best, false, reach, higher):
    values = np.multiply(costs, -1.0 if higher else 1.0)
    curve = Curve("m", higher, "A2", "along L", "mm", np.arange(-6.0, 7, 2), values, np.ones(7))
    np.testing.assert_equal((curve.best_offset, curve.false_optima, curve.reach), (best, false, reach))
