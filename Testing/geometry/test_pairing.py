import numpy as np
import pytest
from hypothesis import given

from PathRegLib import InputError, Landmarks
from PathRegLib.geometry.pairing import pair_landmarks, pair_rows
from Testing.made_geometry import seeds
from Testing.made_landmarks import scattered


def named(names, source="a.fcsv"):
    return Landmarks(scattered(len(names)), tuple(names), source)


@given(seeds)
def test_the_same_names_pair_in_any_order_and_case(seed):
    fixed, order = named("abcdef"), np.random.default_rng(seed).permutation(6)
    pairs, rows = pair_rows(fixed, Landmarks(fixed.points[order], tuple(np.array(list("ABCDEF"))[order])))
    assert pairs.paired_by == "name" and np.array_equal(pairs.fixed, pairs.moving) and not pairs.notes
    assert np.array_equal(order[rows[:, 1]], rows[:, 0])


@pytest.mark.parametrize(
    ("first", "second", "note"),
    [("abc", "xyz", ""), ("abc", [""] * 3, ""), ("aab", "aab", "duplicate names: 'a'"), ("abc", "bax", "'a', 'b'")],
)
def test_other_names_pair_by_order(first, second, note):
    pairs = pair_landmarks(named(first), named(second))
    assert pairs.paired_by == "order" and np.array_equal(pairs.fixed, pairs.moving)
    assert note in " ".join(pairs.notes) and bool(note) == bool(pairs.notes)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("abcd", "abd", "a.fcsv has 4 landmarks and b.fcsv has 3; without a partner: 'c'"),
        ([""] * 2, [""] * 4, "no partner: '3', '4'"),
        ("abc", "abbc", "b.fcsv has duplicate names: 'b'"),
    ],
)
def test_what_cannot_be_paired_is_named(first, second, message):
    with pytest.raises(InputError, match=message):
        pair_landmarks(named(first), named(second, "b.fcsv"))


def test_pairing_by_name_leaves_out_the_rest_and_says_so():
    pairs = pair_landmarks(named("abcd"), named("dxa"), "name")
    assert pairs.names == ("a", "d") and "'b', 'c', 'x'" in pairs.notes[0]


def test_unplaced_and_coincident_points_are_named():
    moving = named("wxyz")
    moving.points[0], moving.points[3] = np.nan, moving.points[2]
    pairs = pair_landmarks(named("abcd"), moving)
    assert pairs.names == ("b", "c", "d") and np.array_equal(pairs.fixed[0], pairs.moving[0])
    assert "not placed on both scans: 'a'" in pairs.notes[0] and "moving landmarks: 'c', 'd'" in pairs.notes[1]
