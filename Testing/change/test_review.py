import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from PathRegLib.change.cutting import Cutter
from PathRegLib.change.findings import ReviewState
from PathRegLib.change.regions import label_array
from PathRegLib.change.review import Review
from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.workflows.findings_file import parse_review, review_text

GRID = Grid.axial((20, 60, 60), (2, 1, 1))
STRONG, HALO, DARK = np.s_[4:8, 10:18, 10:18], np.s_[4:8, 9:19, 9:19], np.s_[10:13, 30:36, 10:16]
FAINT, MISSED = np.s_[4:7, 40:45, 40:45], np.s_[13:17, 12:20, 40:48]


def new_review():
    evidence = np.zeros(GRID.shape, np.float32)
    difference = np.random.default_rng(0).normal(0, 1, GRID.shape).astype(np.float32)
    for box, belief, offset in ((HALO, 0.3, 2), (STRONG, 0.9, 20), (DARK, 0.6, -20), (FAINT, 0.2, 5), (MISSED, 0, -12)):
        evidence[box] = belief
        difference[box] += offset
    images = Image(evidence, GRID), Image(difference, GRID)
    return Review(*images, ReviewState(Cutter(*images).findings()))


def labels_of(review):
    return label_array(review.state.kept, GRID.shape)


def summary(review):
    return [(finding.id, finding.decision, int(finding.mask.sum())) for finding in review.state.findings]


def edit(review, box, label):
    labels = labels_of(review)
    labels[box] = label
    review.take_edits(labels)
    return labels


def test_undecided_findings_follow_the_threshold_and_keep_their_numbers():
    review = new_review()
    review.recut(0.1)
    assert summary(review) == [(1, "", 400), (2, "", 108), (3, "", 75)]
    review.recut(0.8)
    assert summary(review) == [(1, "", 256)]
    review.recut(0.1)
    assert summary(review) == [(1, "", 400), (2, "", 108), (3, "", 75)]


@pytest.mark.parametrize("threshold", [0.1, 0.95])
def test_decided_findings_stay_as_they_were_without_a_halo(threshold):
    review = new_review()
    review.decide(1, accepted=False)
    review.decide(2, accepted=True)
    review.recut(threshold)
    assert summary(review)[:2] == [(1, "rejected", 256), (2, "accepted", 108)]
    assert not labels_of(review)[HALO].any()


def test_a_finding_does_not_vanish_in_the_halo_of_a_rejected_neighbour():
    review = new_review()
    review.evidence.array[4:7, 19:22, 12:15], review.difference.array[4:7, 19:22, 12:15] = 0.7, 20
    review = Review(review.evidence, review.difference, review.state)
    review.decide(1, accepted=False)
    for threshold in (0.5, 0.1):
        review.recut(threshold)
        assert summary(review)[:2] == [(1, "rejected", 256), (3, "", 27)]


def test_a_click_on_a_faint_spot_does_not_run_along_a_fainter_streak():
    review = new_review()
    review.difference.array[16:19, 27:30, 5:55] = 2.2
    review.difference.array[16:19, 26:31, 28:33] = 3.2
    assert review.add(GRID.to_points((17, 28, 30))).diameter_mm < 10


def test_a_click_grows_the_change_under_it():
    review = new_review()
    added = review.add(GRID.cropped(MISSED).centre)
    assert (added.id, added.kind.name, added.decision) == (3, "darker", "added")
    assert labels_of(review)[MISSED].mean() > 0.8 * 2
    assert added.mask.sum() < 1.1 * 256


def test_a_click_on_a_rejected_finding_brings_it_back():
    review = new_review()
    review.decide(2, accepted=False)
    assert review.add(GRID.cropped(DARK).centre).id == 2
    assert summary(review) == [(1, "", 256), (2, "accepted", 108)]


@pytest.mark.parametrize(("index", "reason"), [((17, 50, 20), "stands out"), ((17, 90, 20), "outside")])
def test_a_click_on_nothing_is_refused(index, reason):
    review = new_review()
    review.difference.array[16:19, 47:54, 17:24] *= 0.5  # no chance peak of the noise
    with pytest.raises(InputError, match=reason):
        review.add(GRID.to_points(index))
    assert len(review.state.findings) == 2


def test_erased_voxels_do_not_come_back_with_a_recut():
    review = new_review()
    labels = edit(review, np.s_[5:8, 10:18, 10:18], 0)
    review.recut(0.5)
    assert summary(review) == [(1, "edited", 64), (2, "", 108)]
    np.testing.assert_array_equal(labels_of(review), labels)


def test_painting_extends_splits_adds_and_rejects():
    review = new_review()
    edit(review, np.s_[8, 10:18, 10:18], 1)
    assert summary(review)[0] == (1, "edited", 320)
    edit(review, np.s_[4:9, 12, 10:18], 0)
    assert summary(review)[:2] == [(1, "edited", 200), (3, "edited", 80)]
    edit(review, np.s_[18, 50:52, 50:52], 2)
    edit(review, DARK, 0)
    assert summary(review)[2:] == [(2, "rejected", 108), (4, "added", 4)]


corners = st.tuples(st.integers(2, 14), st.integers(6, 44), st.integers(6, 44))
steps = st.one_of(
    st.tuples(st.just("paint"), corners, st.integers(0, 2)),
    st.tuples(st.just("decide"), st.integers(0, 9), st.booleans()),
    st.tuples(st.just("recut"), st.sampled_from([0.1, 0.25, 0.5, 0.7, 1.0])),
)


@given(st.lists(steps, max_size=12))
def test_whatever_is_done_edits_are_followed_decisions_survive_and_numbers_are_unique(history):
    review = new_review()
    for action, *arguments in history:
        findings = review.state.findings
        if action == "paint":
            box = tuple(slice(start, start + size) for start, size in zip(arguments[0], (4, 12, 12), strict=True))
            labels = edit(review, box, arguments[1])
            np.testing.assert_array_equal(labels_of(review), labels)
        elif action == "decide" and findings:
            review.decide(findings[arguments[0] % len(findings)].id, arguments[1])
        elif action == "recut":
            review.recut(*arguments)
            assert all(finding in review.state.findings for finding in findings if finding.decision)
        assert len({finding.id for finding in review.state.findings}) == len(review.state.findings)
        assert sum(finding.mask.sum() for finding in review.state.kept) == np.count_nonzero(labels_of(review))
    restored = Review(review.evidence, review.difference, parse_review(review_text(review.state, GRID)))
    assert summary(restored) == summary(review)
