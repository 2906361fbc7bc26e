from datetime import datetime
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.core.dates import days_of
from learnscope.engine.results.marks import Points
from learnscope.engine.results.result import Axis, Plot, Press
from learnscope.gui.plot.axes import layout_ticks
from learnscope.gui.plot.date_ticks import date_ticks
from learnscope.gui.plot.hover import describe
from learnscope.gui.style.theme import LIGHT


def day(text):
    return days_of(datetime.fromisoformat(text))


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        ("1968-05-01", "2001-01-01", ["1970", "1980", "1990", "2000"]),
        ("2023-09-15", "2024-07-15", ["2023-10", "2024-01", "2024-04", "2024-07"]),
        ("2024-02-20", "2024-03-15", ["2024-02-26", "2024-03-04", "2024-03-11"]),
        ("2024-02-28 17:00", "2024-02-29 13:00", ["18:00", "2024-02-29", "06:00", "12:00"]),
        ("2024-02-28 09:00:01", "2024-02-28 09:00:14", ["2024-02-28 09:00:05", "09:00:10"]),
    ],
)
def test_ticks_fall_on_calendar_steps(low, high, labels):
    assert [text for _at, text in date_ticks(day(low), day(high), 4)] == labels


@settings(derandomize=True, max_examples=150, deadline=None)
@given(low=st.floats(-700_000, 2_900_000), power=st.floats(-6, 7), pixels=st.integers(80, 1500))
def test_at_any_zoom_there_are_labels_and_none_overlap(qapp, low, power, pixels):
    span = low, low + 10**power
    ticks = layout_ticks(Axis("", *span, is_date=True), span, pixels, LIGHT, True, True)
    assert ticks or span[1] > day("9999-01-01")
    assert all(-1 <= tick.at <= pixels + 1 for tick in ticks)
    assert all(a.start + a.label.width < b.start for a, b in pairwise(ticks))


def test_hover_gives_a_points_own_time_and_elsewhere_the_day():
    x = Axis("when", day("2024-01-01"), day("2024-12-31"), is_date=True)
    moment = day("2024-03-01 08:30:15")
    plot = Plot("", "", x, Axis("y", 0, 1), [Points("", np.array([moment]), np.array([0.5]))])
    texts = [describe(plot, plot.panels[0], Press(moment, y, 5, 0.01)) for y in (0.5, 0.9)]
    assert texts == ["when = 2024-03-01 08:30:15\ny = 0.5", "when = 2024-03-01\ny = 0.9"]
