import numpy as np
import pytest
import torch

from PathRegLib.simulation.fields import random_field


def test_a_field_has_unit_variance_and_its_own_length_along_each_axis():
    lengths = np.array([1, 2, 4])
    field = random_field((16, 24, 32, 48), lengths, np.random.default_rng(0)).numpy()
    assert field.mean() == pytest.approx(0, abs=0.08) and field.std() == pytest.approx(1, abs=0.05)
    for axis, length in enumerate(lengths, 1):
        along = np.moveaxis(field, axis, 0)
        assert (along[2 * length :] * along[: -2 * length]).mean() == pytest.approx(np.exp(-1), abs=0.08)


def test_a_field_depends_on_its_generator_alone():
    first, second = (random_field((1, 5, 6), 0.0, np.random.default_rng(3)) for _ in range(2))
    assert first.isfinite().all() and torch.equal(first, second)
