import pytest

from PathRegLib.errors import Cancelled
from PathRegLib.progress import Progress


def test_nested_parts_report_their_share_of_the_whole():
    heard = []
    inner = Progress(lambda *report: heard.append(report)).part(0.5, 1).part(0.25, 0.75)
    for fraction in (0, 0.5, 1):
        inner.report(fraction, "Working")
    assert heard == [(0.625, "Working"), (0.75, "Working"), (0.875, "Working")]


def test_a_part_stops_at_its_first_report_after_cancelling():
    heard = []
    part = Progress(lambda _, message: heard.append(message), cancel=lambda: bool(heard)).part(0, 0.5)
    part.report(0, "First")
    with pytest.raises(Cancelled):
        part.report(1, "Second")
    assert heard == ["First"]


def test_cancelling_needs_no_listener():
    with pytest.raises(Cancelled):
        Progress(cancel=lambda: True).report(0, "Working")
