"""The smoothing spline against R's `smooth.spline` and mgcv, SciPy, and its own definition."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from scipy.interpolate import CubicSpline, make_smoothing_spline

from learnscope.engine.data.rows import Rows
from learnscope.engine.models.predicting import fit_each_step
from learnscope.engine.models.smoothers.models import SmoothingSpline
from tests.engine.models.smoothers.cars import (
    CARS,
    DISTANCE,
    SPEED,
    at,
    hat_matrix,
    predicted,
    values_of,
)

SPEEDS = at(2, 4, 12.5, 21, 25, 30)


@pytest.mark.parametrize(
    ("df", "penalty", "expected"),
    [
        (3, 0.05055117, [-3.237210, 2.970188, 30.693493, 65.069452, 85.826178, 112.306289]),
        (6.5, 7.895507e-4, [1.484321, 5.852841, 31.163912, 58.985844, 95.135929, 142.927921]),
        (12, 3.600376e-5, [1.010532, 6.027874, 29.013978, 53.520229, 92.777411, 94.208241]),
    ],
)
def test_ties_and_extrapolation_follow_r(df, penalty, expected):
    """R's penalty has 0.333 for a third, which moves its fit and its λ by about a thousandth."""
    fit = SmoothingSpline().fit(CARS)
    assert_allclose(fit.predict(SPEEDS, [df]).values[0], expected, rtol=1e-3, atol=0.01)
    assert values_of(fit, df)["lambda"] == pytest.approx(penalty, rel=3e-3)


def test_copies_of_rows_are_r_s_weights():
    copies = CARS.take(np.repeat(np.arange(50), np.tile([1, 2, 3, 4, 5], 10)))
    expected = [1.702424, 6.604651, 30.468257, 62.374205, 92.660451, 133.602072]
    assert_allclose(predicted(SmoothingSpline(df=5), copies, SPEEDS), expected, atol=0.01)


def test_it_is_scipys_spline_at_the_penalty_that_it_reports():
    random = np.random.default_rng(0)
    x, y, new = np.linspace(0, 1, 40) ** 2, random.normal(size=40), random.random(30)
    fit = SmoothingSpline().fit(Rows(x[:, None], y))
    peer = make_smoothing_spline(x, y, lam=values_of(fit, 9)["lambda"])
    assert_allclose(fit.predict(new[:, None], [9]).values[0], peer(new), atol=1e-8)


def test_two_df_is_the_least_squares_line_with_its_intervals():
    peer = sm.OLS(DISTANCE, sm.add_constant(SPEED)).fit().get_prediction(sm.add_constant(SPEEDS))
    intervals = SmoothingSpline().fit(CARS).intervals(SPEEDS, 2, 0.9)
    assert_allclose(np.transpose(intervals["confidence"]), peer.conf_int(alpha=0.1))
    assert_allclose(np.transpose(intervals["prediction"]), peer.conf_int(obs=True, alpha=0.1))


def test_the_band_is_mgcvs():
    """gam(dist ~ s(speed, bs = "cr", k = 19), sp = 30), with a knot at each speed."""
    fit, df = SmoothingSpline().fit(CARS), 10.64316789
    low, high = fit.intervals(at(4, 12, 20, 25), df, 0.95)["confidence"]
    assert_allclose((low + high) / 2, [6.016956723, 25.12561108, 51.15046568, 94.36452747])
    errors = (high - low) / 2 / stats.t.ppf(0.975, 50 - df)
    assert_allclose(errors, [10.13282153, 5.577537238, 5.698149184, 12.03626001])
    assert values_of(fit, df)["sigma"] == pytest.approx(14.45806043)


def test_more_df_than_distinct_values_interpolates_their_means_and_says_so():
    fit, knots = SmoothingSpline().fit(CARS), np.unique(SPEED)
    peer = CubicSpline(knots, [DISTANCE[knot == SPEED].mean() for knot in knots], bc_type="natural")
    assert_allclose(fit.predict(at(5, 12, 21), [30]).values[0], peer([5, 12, 21]), atol=1e-4)
    assert values_of(fit, 30)["df"] == 19
    assert "fewer for x1" in fit.warnings(30)[0]
    assert not fit.warnings(19)


def test_values_that_differ_by_rounding_are_one_knot():
    rows = Rows(at(0.1, 0.1 + 0.2, 0.3, 0.5, 0.7), np.array([0.0, 1, 3, 0, 1]))
    assert_allclose(predicted(SmoothingSpline(df=5), rows), [0, 2, 2, 0, 1], atol=1e-5)


@given(st.integers(0, 10**6), st.floats(0, 1), st.sampled_from([1, 5, 12]))
@settings(max_examples=25)
def test_the_trace_is_the_df_however_uneven_the_gaps(seed, share, skew):
    """With the most skew, gaps differ by ten orders of magnitude."""
    x = np.cumsum(np.random.default_rng(seed).uniform(0.1, 1, 20) ** skew)
    df = 2 + 12 * share
    hat = hat_matrix(SmoothingSpline(df=df), x)
    assert np.trace(hat) == pytest.approx(df, abs=1e-6)
    assert_allclose(hat, hat.T, atol=1e-6)
    assert_allclose(hat @ x, x, atol=1e-6)


def test_leave_one_out_with_ties_equals_refitting_at_the_same_df():
    model, steps = SmoothingSpline(), [2, 4.5, 18]
    refitted = [
        model.fit(CARS.take(np.delete(np.arange(50), row))).predict(CARS.x[[row]], steps).values
        for row in range(50)
    ]
    assert_allclose(model.leave_one_out(CARS, steps), np.hstack(refitted), rtol=1e-5)


def test_leave_one_out_leaves_several_predictors_to_be_refitted():
    rows = Rows(np.column_stack([SPEED, SPEED[::-1]]), DISTANCE)
    assert np.isnan(SmoothingSpline().leave_one_out(rows, [4])).all()


def test_only_a_quick_leave_one_out_counts_as_one_fit():
    x, model = np.arange(1_001.0)[:, None], SmoothingSpline()
    assert model.has_exact_leave_one_out(CARS)
    assert not model.has_exact_leave_one_out(Rows(x, x[:, 0]))
    assert not model.has_exact_leave_one_out(Rows(CARS.x.repeat(2, axis=1), CARS.y))


def test_a_path_can_be_stopped_within_a_step(monkeypatch):
    monkeypatch.setenv("LEARNSCOPE_THREADS", "1")
    x, model = np.random.default_rng(0).normal(size=(60, 3)), SmoothingSpline()
    rows = Rows(x, np.sin(2 * x).sum(axis=1))
    pauses = list(fit_each_step(model, model.fit(rows), rows, [3, 4]))
    assert len(pauses) > 2 * 3 * 3  # for each step and curve: its smoother, a sweep, and its end
