"""Local regression against R's `loess(statistics = "exact")`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from learnscope.engine.data.rows import Rows
from learnscope.engine.models.smoothers.models import Loess
from tests.engine.models.smoothers.cars import CARS, DISTANCE, SPEED, at, predicted, values_of


@pytest.mark.parametrize(
    ("model", "fitted", "errors", "summary"),
    [
        (
            Loess(),
            [5.89362799, 31.27700542, 61.95972888, 95.32404744],
            [9.880147379, 3.715483793, 4.023938642, 8.297547388],
            [44.75219192, 15.28672946, 5.238780613, 4.82681787],
        ),
        (
            Loess(span=0.4),
            [5.846091229, 29.76020909, 54.24177613, 99.8997299],
            [10.09309369, 4.957980338, 5.904371067, 10.37520253],
            [40.37222702, 14.59388683, 9.138846706, 8.355671891],
        ),
        (
            Loess(span=0.3, degree=1),
            [5.658684925, 29.37490233, 56.06767902, 96.64237674],
            [9.391734862, 4.495937671, 5.365168572, 7.945195516],
            [41.55386782, 14.58759343, 7.809341642, 6.595165042],
        ),
    ],
)
def test_the_fit_its_band_and_its_summary_are_r_s(model, fitted, errors, summary):
    fit, (df_for_t, *expected) = model.fit(CARS), summary
    low, high = fit.intervals(at(4, 12.5, 21, 25), model.span, 0.95)["confidence"]
    assert_allclose((low + high) / 2, fitted)
    assert_allclose((high - low) / 2 / stats.t.ppf(0.975, df_for_t), errors)
    values = values_of(fit, model.span)
    assert_allclose([values[key] for key in ("sigma", "df", "parameters")], expected)
    assert not fit.warnings(model.span)


def test_it_goes_on_straight_beyond_the_data():
    beyond = predicted(Loess(), CARS, at(26, 27, 28, 3, 2, 1)).reshape(2, 3)
    assert_allclose(np.diff(beyond, 2), 0, atol=1e-9)
    assert beyond[0, 2] > beyond[0, 0]


def test_a_span_within_the_ties_is_widened_and_says_so():
    fit, knots = Loess().fit(CARS), np.arange(8.0, 20)
    # Each window there holds three speeds, so its parabola passes through their means.
    means = [DISTANCE[knot == SPEED].mean() for knot in knots]
    assert_allclose(fit.predict(knots[:, None], [0.02]).values[0], means)
    assert "widened" in fit.warnings(0.02)[0]


@given(st.lists(st.integers(0, 30), min_size=3, max_size=40), st.floats(0.01, 1))
@settings(max_examples=60)
def test_local_parabolas_find_a_parabola_whatever_the_span_and_the_ties(tenths, span):
    x = 0.1 * np.array(tenths)
    y = 1 + 2 * x - x**2
    assert_allclose(predicted(Loess(span=span), Rows(x[:, None], y)), y, atol=1e-7)
