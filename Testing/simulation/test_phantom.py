import numpy as np
import pytest

from PathRegLib.geometry.grid import Grid
from PathRegLib.simulation.phantom import head_phantom
from Testing.made_geometry import points_of, turn


def test_the_head_keeps_its_size_and_posture_on_any_grid():
    grid = Grid.axial((44, 54, 60), (5, 4, 3.6)).moved(turn((50, 20, -30), shift=(300, -200, 100)))
    offsets = points_of(grid)[head_phantom(grid).array > 20] - grid.centre
    assert offsets.max(axis=0) == pytest.approx((72, 90, 70), abs=7)
    assert offsets.min(axis=0) == pytest.approx((-72, -90, -70), abs=7)


def test_each_seed_is_another_person():
    first, again, other = (head_phantom(Grid.axial((1, 100, 80), 2), seed).array for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert np.abs(first - other)[first > 0].mean() > 20
