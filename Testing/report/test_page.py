import re
from dataclasses import replace

import numpy as np
import pytest

from PathRegLib.change.findings import DARKER
from PathRegLib.geometry.grid import Grid
from PathRegLib.report.page import PICTURED_FINDINGS, render_report
from Testing.made_results import QUALITY, RUN, make_comparison, make_finding

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_the_page_is_complete_and_self_contained(grid):
    page = render_report(make_comparison(grid))
    for text in ("not a medical device", "Alignment: good", QUALITY.summary, "A note.", "grew 20%", "engine: levels"):
        assert text in page
    assert re.findall(r'id="finding-(\d+)"', page) == ["1", "2", "7"]
    assert set(re.findall(r'(?:src|href)="(data:|#|.)', page)) == {"data:", "#"}
    assert not re.search(r"<script|<link|url\(|@import", page)


def test_every_text_is_escaped(grid):
    comparison, markup = make_comparison(grid), "<u>text</u>"
    page = render_report(
        replace(
            comparison,
            findings=(replace(comparison.findings[0], region=markup),),
            quality=replace(QUALITY, summary=markup),
            run=replace(RUN, settings={markup: markup}, model=markup, notes=(markup,)),
            identifiers={markup: markup},
        )
    )
    assert "<u>" not in page
    assert page.count("&lt;u&gt;text") == 9


@pytest.mark.parametrize("verdict", ["good", "doubtful"])
def test_no_findings_is_said_plainly_and_qualified_by_the_alignment(grid, verdict):
    page = render_report(replace(make_comparison(grid), findings=(), quality=replace(QUALITY, verdict=verdict)))
    assert "No findings" in page
    assert "<table" not in page
    assert ("does not show that nothing changed" in page) == (verdict != "good")


def test_the_table_lists_findings_beyond_the_pictured_ones(grid):
    findings = tuple(make_finding(grid, number, DARKER, (number % 14, number % 19, 2)) for number in range(1, 34))
    page = render_report(replace(make_comparison(grid), findings=findings))
    assert page.count("<article") == PICTURED_FINDINGS
    assert page.count("<tr>") == 1 + 33
    assert f"first {PICTURED_FINDINGS} of 33" in page


def test_a_2d_result_gives_areas():
    page = render_report(make_comparison(Grid.axial((1, 20, 30), 0.01)))
    assert "0.0015 mm²" in page
    assert "30 µm" in page
    assert "mm³" not in page


@pytest.mark.parametrize("value", [0, np.nan])
def test_blank_scans_still_give_a_page(grid, value):
    comparison = make_comparison(grid)
    for image in (comparison.followup, comparison.difference, comparison.jacobian):
        image.array[:] = value
    assert render_report(comparison).count("<article") == 3
