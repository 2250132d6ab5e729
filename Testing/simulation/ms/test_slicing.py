import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from PathRegLib.geometry.grid import Grid
from PathRegLib.simulation.ms.scene import Window
from PathRegLib.simulation.ms.slicing import Slicing


@given(st.floats(2, 8), st.floats(1, 8), st.floats(0, 1))
def test_both_visits_keep_the_brightness_and_place_of_the_anatomy(own_mm, other_mm, phase):
    slicing = Slicing.of(Grid.axial((10, 2, 2), (own_mm, 1, 1)), 1.0, other_mm, phase, np.zeros(2))
    count = slicing.layers.shape[0]
    heights = (torch.arange(count) - (count - 1) / 2).view(-1, 1, 1).expand(-1, 2, 2)
    for seen in (slicing.seen_by_own, slicing.seen_by_other):
        assert torch.allclose(seen(torch.ones(count, 2, 2)), torch.tensor(1.0))
        assert seen(heights)[3:7, 0, 0].numpy() == pytest.approx(np.arange(-1.5, 2) * own_mm, abs=0.2)


def test_the_blur_is_that_of_the_others_slices_and_their_interpolation():
    grid = Grid.axial((30, 2, 2), (2, 1, 1))
    assert Slicing.of(grid, 0.5, 5, 0.3, np.zeros(2)).blur[0] == pytest.approx(5**2 / 4 - 2**2 / 12, rel=0.1)


@pytest.mark.parametrize("widening", [1.0, -1.0])
def test_the_sign_of_the_widening_says_which_visit_is_softer(widening):
    slicing = Slicing.of(Grid.axial((4, 9, 9), (2, 1, 1)), 1.0, 2.0, 0, np.full(2, widening))
    line = torch.zeros(slicing.layers.shape)
    line[:, 4, 4] = 1
    assert np.sign(float(slicing.seen_by_own(line).max() - slicing.seen_by_other(line).max())) == widening


@given(st.tuples(*[st.integers(-9, 16)] * 3), st.permutations(range(3)))
def test_a_window_may_lie_anywhere_with_any_axes(centre, axes):
    array, shape = np.arange(2 * 5 * 6 * 7).reshape(2, 5, 6, 7), (3, 4, 5)
    padded = np.pad(array, [(0, 0), *[(20, 20)] * 3], constant_values=-1).transpose(0, *np.add(axes, 1))
    starts = [20 + centre[axis] - count // 2 for axis, count in zip(axes, shape, strict=True)]
    expected = padded[(slice(None), *map(slice, starts, np.add(starts, shape)))]
    assert np.array_equal(Window(np.array(centre), shape, tuple(axes)).of(array, -1), expected)
