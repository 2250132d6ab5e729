"""Which fixed landmark belongs to which moving one."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import compress

import numpy as np

from PathRegLib.errors import InputError
from PathRegLib.geometry.landmark_choices import PAIRINGS
from PathRegLib.geometry.landmarks import LandmarkPairs, Landmarks, coincident, listed


def pair_landmarks(fixed: Landmarks, moving: Landmarks, by: str = "auto") -> LandmarkPairs:
    """By name where both lists have the same names, else by order. Pairs with an unplaced point are left out.

    `by="name"` pairs the names that the lists share, and `by="order"` ignores names.
    """
    return pair_rows(fixed, moving, by)[0]


def pair_rows(fixed: Landmarks, moving: Landmarks, by: str = "auto") -> tuple[LandmarkPairs, np.ndarray]:
    """The pairs, and for each its row in the fixed list and in the moving list, as (n, 2)."""
    if by not in PAIRINGS:
        raise InputError(f"Landmarks are paired by one of {', '.join(PAIRINGS)}, not {by!r}.")
    keys = _keys(fixed, moving)
    if by == "auto":
        # Repeated names that run alike in both lists say nothing against the order.
        in_step = keys[0] == keys[1] and bool(_repeated(fixed, keys[0]))
        by = "name" if set(keys[0]) == set(keys[1]) and all(keys[0] + keys[1]) and not in_step else "order"
    rows, notes = (_by_name if by == "name" else _by_order)(fixed, moving, keys)
    labels = fixed.labels
    names = [fixed.names[first] or moving.names[second] or labels[first] for first, second in rows]
    sides = fixed.points[rows[:, 0]], moving.points[rows[:, 1]]
    placed = np.isfinite((sides[0] + sides[1]).sum(axis=1))
    if not placed.any():
        raise InputError(f"No landmark is placed in both {fixed.source} and {moving.source}.")
    if not placed.all():
        notes.append(f"Left out, because not placed on both scans: {listed(compress(names, ~placed))}.")
    kept = tuple(compress(names, placed))
    notes += _coincidences(kept, sides[0][placed], sides[1][placed])
    return LandmarkPairs(kept, sides[0][placed], sides[1][placed], by, tuple(notes)), rows[placed]


def _keys(*lists: Landmarks) -> list[list[str]]:
    """Letter case counts only where it tells two landmarks of one list apart."""
    exact = [[unicodedata.normalize("NFC", name) for name in part.names] for part in lists]
    folded = [[name.casefold() for name in names] for names in exact]
    return folded if all(len(set(a)) == len(set(b)) for a, b in zip(exact, folded, strict=True)) else exact


def _repeated(landmarks: Landmarks, keys: list[str]) -> list[str]:
    counts = Counter(filter(None, keys))
    return list({key: name for key, name in zip(keys, landmarks.names, strict=True) if counts[key] > 1}.values())


def _unmatched(fixed: Landmarks, moving: Landmarks, keys: list[list[str]]) -> list[list[str]]:
    shared = set(keys[0]) & set(keys[1]) - {""}
    return [
        [label for label, key in zip(part.labels, own, strict=True) if key not in shared]
        for part, own in zip((fixed, moving), keys, strict=True)
    ]


def _by_name(fixed: Landmarks, moving: Landmarks, keys: list[list[str]]) -> tuple[np.ndarray, list[str]]:
    for part, own in zip((fixed, moving), keys, strict=True):
        if repeated := _repeated(part, own):
            raise InputError(f"{part.source} has duplicate names: {listed(repeated)}; rename or remove the repeats.")
    row_of = {key: row for row, key in enumerate(keys[1]) if key}
    rows = [(row, row_of[key]) for row, key in enumerate(keys[0]) if key in row_of]
    if not rows:
        raise InputError(f"{fixed.source} and {moving.source} share no landmark name; pair them by order.")
    first, second = _unmatched(fixed, moving, keys)
    return np.array(rows), [f"Left out, because named in one list only: {listed(first + second)}."] * any(
        first + second
    )


def _by_order(fixed: Landmarks, moving: Landmarks, keys: list[list[str]]) -> tuple[np.ndarray, list[str]]:
    if len(keys[0]) != len(keys[1]):
        raise InputError(
            f"{fixed.source} has {len(keys[0])} landmarks and {moving.source} has {len(keys[1])}; "
            f"{_surplus(fixed, moving, keys)}."
        )
    notes = []
    if repeated := dict.fromkeys(_repeated(fixed, keys[0]) + _repeated(moving, keys[1])):
        notes.append(f"Paired by order, with duplicate names: {listed(repeated)}.")
    others = set(keys[1]) - {""}
    if crossed := [name for name, a, b in zip(fixed.names, *keys, strict=True) if a != b and a in others]:
        notes.append(f"Paired by order, although these names stand elsewhere in the other list: {listed(crossed)}.")
    return np.arange(len(keys[0])).repeat(2).reshape(-1, 2), notes


def _surplus(fixed: Landmarks, moving: Landmarks, keys: list[list[str]]) -> str:
    first, second = _unmatched(fixed, moving, keys)
    if len(first) < len(keys[0]) and first + second:
        return f"without a partner: {listed(first + second)} (--pair-by name uses the names they share)"
    shorter, longer = sorted((fixed.labels, moving.labels), key=len)
    return f"by order, these have no partner: {listed(longer[len(shorter) :])}"


def _coincidences(names: tuple[str, ...], *sides: np.ndarray) -> Iterator[str]:
    for role, points in zip(("fixed", "moving"), sides, strict=True):
        if twins := coincident(names, points):
            yield f"Duplicate positions among the {role} landmarks: {listed(twins)}."
