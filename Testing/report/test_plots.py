from xml.etree import ElementTree

import numpy as np
import pytest

from PathRegLib.report.plots import Axis, Guide, Series, bar_plot, line_plot, scatter_plot

NASTY = '<b a="1">&'


def elements(svg, tag):
    return list(ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}" + tag))


def test_dots_lie_at_their_ticks_on_plain_and_logarithmic_axes():
    svg = scatter_plot([Series("", [5, 20, np.nan], [0.01, 100, 1])], Axis("x", 0), Axis("y", log=True))
    ticks = {text.text: text for text in elements(svg, "text")}
    first, second = elements(svg, "circle")
    assert (first.get("cx"), second.get("cx")) == (ticks["5"].get("x"), ticks["20"].get("x"))
    assert float(first.get("cy")) == pytest.approx(float(ticks["0.01"].get("y")), abs=5)
    assert float(second.get("cy")) == pytest.approx(float(ticks["100"].get("y")), abs=5)


def test_every_text_is_escaped():
    svg = bar_plot([NASTY], {NASTY: [1]}, NASTY, Axis(NASTY), [Guide("y", 2, NASTY)])
    assert [text.text for text in elements(svg, "text")].count(NASTY) == 5


def test_a_line_breaks_where_a_value_is_missing():
    svg = line_plot([Series("", range(5), [1, 2, np.nan, 2, 1], "red")], Axis("x"), Axis("y"))
    (line,) = (path.get("d") for path in elements(svg, "path") if path.get("stroke") == "red")
    assert line.count("M") == line.count("L") == 2


@pytest.mark.parametrize("values", [[], [0, 0], [7, 7], [np.nan], [np.inf, -1e-9]])
@pytest.mark.parametrize("log", [False, True])
def test_degenerate_data_still_gives_a_picture(values, log):
    svg = scatter_plot([Series("a", values, values)], Axis("x"), Axis("y", log=log), [Guide("diagonal")])
    assert elements(svg, "text") and "nan" not in svg
