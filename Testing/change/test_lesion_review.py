"""Cutting and reviewing findings whose kinds and zones come from the method."""

from dataclasses import replace

import pytest

from PathRegLib.change.findings import SHRINKING, ReviewState
from PathRegLib.change.regions import label_array
from PathRegLib.change.review import Review
from Testing.made_lesions import GRID, LISTED, MISSED_BOX, NEW_BOX, made_changes, make_lesion_comparison, places


def new_review(sign=1):
    made = make_lesion_comparison()
    difference = made.difference.with_array(sign * made.difference.array)
    return Review(made.evidence, difference, ReviewState(made.findings), made.kinds, made.zones)


def test_touching_kinds_stay_apart_whatever_the_sign_of_the_difference():
    review = new_review(-1)
    review.recut(0.2)
    assert places(review.state.findings) == [*LISTED, ("resolved", "right", "infratentorial")]


@pytest.mark.parametrize(("sign", "kind"), [(1, "resolved"), (-1, "new")])
def test_a_click_adds_a_new_or_resolved_lesion(sign, kind):
    added = new_review(sign).add(GRID.cropped(MISSED_BOX).centre)
    assert places([added]) == [(kind, "right", "juxtacortical")]


def test_an_edit_can_change_kind_and_region():
    review = new_review()
    labels = label_array(review.state.kept, GRID.shape)
    labels[NEW_BOX] = SHRINKING.label
    labels[:, 2] = 0
    review.take_edits(labels)
    review.recut(0.4)
    assert places(review.state.findings) == [("shrinking", "left", "deep white matter"), LISTED[1]]


def test_evidence_without_a_kind_is_not_dropped_in_silence():
    changes = made_changes()
    with pytest.raises(ValueError, match="without a kind"):
        replace(changes, kinds=changes.kinds.with_array(0 * changes.kinds.array))
