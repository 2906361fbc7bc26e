import os
import re
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QRectF

from learnscope.engine.export.numbers import plot_table
from learnscope.engine.export.page import Page
from learnscope.engine.project.presets import presets
from learnscope.engine.project.project import Project
from learnscope.engine.results.marks import Band, Bars, ColourRole, Line, Points, Regions, Rule
from learnscope.engine.results.pins import compared
from learnscope.engine.results.result import Axis, Facet, Plot, Press, Result, padded
from learnscope.engine.studies.registry import STUDIES
from learnscope.gui.export.figures import figure_bytes
from learnscope.gui.plot.axes import AxisPainter, layout_ticks
from learnscope.gui.plot.hover import describe
from learnscope.gui.plot.view import PlotView
from learnscope.gui.style.theme import LIGHT

pytestmark = pytest.mark.usefixtures("qapp")

X, Y = Axis("x", 0, 10), Axis("y", 0, 10)
LEVELS = Axis("level", -0.5, 1.5, ticks=((0, "a"), (1, "b")))


def floats(*columns):
    return [np.array(column, dtype=float, ndmin=1) for column in columns]


def plot_of(*marks, x=X, y=Y, **more):
    return Plot("p", "Title", x, y, marks, **more)


def hover(plot, x, y):
    return describe(plot, plot.panels[0], Press(x, y, 0.5, 0.5)).splitlines()


def on_screen(*plots):
    """The last of some plots that one view shows in turn."""
    view = PlotView(LIGHT, 0)
    view.resize(400, 300)
    view.show()
    for plot in plots:
        view.figure.show_plot(plot)
        image = view.grab().toImage()
    view.hide()
    view.deleteLater()
    return image


def test_hints_and_cursors_are_on_the_screen_and_in_no_export():
    plain = plot_of(Line("fit", *floats([1, 9], [2, 8]), label="Fit"), caption="A caption.")
    cursor = Rule("cursor", "x", 5, label="Cursor", screen_only=True)
    hinted, pointed = replace(plain, hint="Click."), replace(plain, marks=[*plain.marks, cursor])
    assert on_screen(hinted) == on_screen(replace(plain, caption="A caption. Click."))
    for plot in hinted, pointed:
        assert on_screen(plot) != on_screen(plain)
        assert figure_bytes(plot, "svg", Page()) == figure_bytes(plain, "svg", Page())
        assert list(plot_table(plot).rows()) == [("Fit", 1, 2), ("Fit", 9, 8)]


@pytest.mark.parametrize(("study", "name"), [(s, name) for s in STUDIES for name in presets(s)])
def test_no_exported_figure_speaks_to_a_pointer_or_has_an_unnamed_cursor(study, name):
    for view in presets(study)[name].applied(Project(study)).views():
        first_draft = next(step for step in view.run() if callable(step))
        for plot in map(Plot.for_export, first_draft().plots):
            marks = [mark for panel in plot.panels for mark in panel.marks]
            label = [plot.title, plot.caption, *(getattr(m, "text", m.label) for m in marks)]
            assert not re.search(r"(?i)\b(click|drag|press|hover)\b", " ".join(label))
            rules = [m for m in marks if isinstance(m, Rule) and m.colour == ColourRole.ACCENT]
            assert all(rule.label for rule in rules), plot.key


def test_a_line_is_still_drawn_after_its_axes_have_moved_far():
    near = plot_of(Line("fit", *floats([1, 9], [2, 8])))
    far = Axis("", 4000, 4010)
    moved = plot_of(Line("fit", *floats([4001, 4009], [4002, 4008])), x=far, y=far)
    assert on_screen(near, moved) == on_screen(moved)


def test_a_legend_counts_the_entries_that_it_has_no_room_for():
    marks = [Points(str(k), *floats(k / 10, 5), colour=k, label=f"Class {k}") for k in range(90)]
    svg = figure_bytes(plot_of(*marks), "svg", Page()).decode()
    assert f"and {90 - svg.count('>Class ')} more" in svg


def test_a_rows_weight_is_not_the_size_of_its_marker():
    x, y, scales, weights = floats(5, 5, 1.67, 0.167)
    row = Points("rows", x, y, rows=np.array([3]), scales=scales, weights=weights)
    plot = plot_of(row, Points("ring", x, y, shape="ring", scales=scales))
    assert hover(plot, 5, 5) == ["Row 3", "Weight: 0.167", "x = 5", "y = 5"]
    assert next(plot_table(plot).rows())[-1] == 0.167


def test_hover_names_the_nearest_point_of_any_class():
    plot = plot_of(Points("a", *floats(5, 5), label="A"), Points("b", *floats(5.3, 5), label="B"))
    assert (hover(plot, 5.1, 5)[0], hover(plot, 5.2, 5)[0]) == ("A", "B")


def test_hover_tells_a_pinned_point_from_a_live_one():
    live, pinned = (Result([], [plot_of(Points("a", *floats(x, 5)))]) for x in (2, 8))
    assert hover(compared(live, pinned, []).plots[0], 8, 5)[0] == "Pinned"


def test_hover_reads_each_curve_where_it_is_drawn():
    plot = plot_of(
        Line("coarse", *floats([0, 10], [0, 5]), label="Coarse"),
        Line("fine", *floats(range(11), range(11)), label="Fine"),
        Line("short", *floats([0, 1], [9, 9]), label="Short"),
    )
    assert hover(plot, 4.2, 1) == ["x = 4", "Coarse: 2", "Fine: 4"]


def test_hover_and_numbers_use_a_panels_own_axis():
    plot = plot_of(facets=[Facet("Sex", [Points("a", *floats(1, 5))], replace(LEVELS, label=""))])
    assert hover(plot, 1, 5) == ["Sex = b", "y = 5"]
    assert list(plot_table(plot).rows()) == [("Sex", "a", "b", 5)]


def test_hover_over_regions_names_the_class_and_not_the_boundary():
    x, y, share = floats([0, 10], [0, 10], [[0.75, 0.75]] * 2)
    regions = Regions("r", x, y, np.array([[0, 1], [0, 1]]), ["a", "b"], share, "Pr({})")
    plot = plot_of(regions, Line("boundary", x, y, label="Boundary"))
    assert hover(plot, 8, 2)[2:] == ["Predicted: b", "Pr(b): 0.75"]


def test_hover_tells_timestamps_apart():
    plot = plot_of(Points("a", *floats(1_700_000_012_345, 5)), x=Axis("t", 1.7e12, 1.7e12 + 1e5))
    assert hover(plot, 1_700_000_012_345, 5)[0] == "t = 1700000012345"


def test_hover_gives_lengths_of_bars_amounts_of_layers_and_ends_of_intervals():
    lying = Bars("b", *floats([0, 0], [7, 3], [-0.3, 0.7], [0.3, 1.3]), label="Mean")
    assert hover(plot_of(lying, y=LEVELS), 2, 1)[-1] == "Mean: 3"
    x, zero, low, high = floats([1, 9], [0, 0], [2, 2], [5, 5])
    lower, upper = Band("l", x, zero, low, label="Lower"), Band("u", x, low, high, label="Upper")
    assert hover(plot_of(lower, upper), 3, 3) == ["x = 3", "Lower: 2", "Upper: 3"]
    assert hover(plot_of(upper), 3, 3) == ["x = 3", "Upper: 2 – 5"]
    assert hover(plot_of(upper), 9.5, 3) == ["x = 9.5", "y = 3"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.floats(-10, 10), st.integers(-30, 30), st.floats(-12, 1), st.integers(60, 1200))
@example(1.7, 12, -6, 600)
@example(1.7, 12, -11.9, 600)
def test_tick_labels_never_touch_and_each_is_its_ticks_value(digits, power, spread, pixels):
    low = digits * 10.0**power
    low, high = padded([low, low + 10.0 ** (power + spread)])
    ticks = layout_ticks(Axis("", low, high), (low, high), pixels, LIGHT, True, True)
    values = [float(tick.label.text.text().replace("−", "-")) for tick in ticks]
    assert len(set(values)) == len(values) >= (2 if pixels >= 500 else 1)
    assert all(a.start + a.label.width < b.start for a, b in pairwise(ticks))
    places = [pixels * (value - low) / (high - low) for value in values]
    assert places == pytest.approx([tick.at for tick in ticks], abs=0.5)


def test_levels_that_differ_only_at_the_end_keep_their_ends():
    axis = Axis("", -0.5, 3.5, ticks=tuple((k, f"Treatment group number {k}") for k in range(4)))
    ticks = layout_ticks(axis, (-0.5, 3.5), 300, LIGHT, True, True)
    assert [tick.label.text.text()[-1] for tick in ticks] == list("0123")


@pytest.mark.parametrize(("pixels", "title"), [(400, ""), (150, ""), (100, "7 of 14 named")])
def test_every_category_is_named_or_the_axis_says_how_many_are(qapp, pixels, title):
    axis = Axis("", -0.5, 13.5, ticks=tuple((k, f"term {k}") for k in range(14)))
    area, options = QRectF(0, 0, 200, pixels), {"numbered": True, "gridded": True}
    painter = AxisPainter(axis, (-0.5, 13.5), area, LIGHT, horizontal=False, **options)
    assert painter.titled("") == title
    assert len(layout_ticks(axis, (-0.5, 13.5), pixels, LIGHT, False, True)) == (7 if title else 14)


INK_OF_LINES = """
import numpy as np
import shiboken6
from learnscope.gui.style.start import start_qt
application = start_qt(with_display=False)
from learnscope.engine.results.marks import Line, Rule
from learnscope.engine.results.result import Axis, Plot
from learnscope.gui.plot.view import PlotView
from learnscope.gui.style.theme import LIGHT

def ink(*marks):
    view = PlotView(LIGHT, 0)
    view.resize(300, 200)
    view.show()
    view.figure.show_plot(Plot("p", "", Axis("", 0, 1), Axis("", 0, 1), marks, has_axes=False))
    image = view.grab().toImage()
    shiboken6.delete(view)  # left to the end of the process, it would outlive Qt
    return (255 - np.array(image.constBits())[::4]).sum() / image.devicePixelRatio() ** 2

x = np.linspace(0.1, 0.9, 500)
print(ink(Line("l", x[::499], x[::499])), ink(Rule("r", "y", 0.4, stroke="dashed")))
print(ink(Line("l", x, x, width=1, opacity=0.2)), ink(Line("l", x, 0.4 + x / 9, width=1)))
"""


def test_lines_have_as_much_ink_on_a_dense_screen():
    def inks(factor):
        environment = os.environ | {"QT_SCALE_FACTOR": factor}
        printed = subprocess.check_output([sys.executable, "-c", INK_OF_LINES], env=environment)
        return np.array(printed.split(), dtype=float)

    usual = inks("1")
    for factor in "1.5", "2":
        assert inks(factor) / usual == pytest.approx(1, abs=0.35)
