from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from learnscope.engine.data.rows import Predictor, Rows, encode
from learnscope.engine.evaluation.estimators import estimate_error
from learnscope.engine.evaluation.folds import ResamplingData, fit_and_predict
from learnscope.engine.evaluation.measures import Measure
from learnscope.engine.evaluation.splits import ResamplingScheme
from learnscope.engine.models.linear.models import Logistic, Poisson
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.runtime.progress import run_to_end

PREDICTORS = Predictor("x"), Predictor("g", tuple("abcd"))


def drawn(seed, count, counts=False, slope=1):
    """With two rare levels, which leaving out a row can separate or remove."""
    random = np.random.default_rng(seed)
    x, levels = random.standard_t(3, count), random.choice(4, count, p=[0.5, 0.38, 0.08, 0.04])
    columns = encode(PREDICTORS, np.column_stack([x, levels]))
    if not counts:
        return Rows(columns, 1 * (random.logistic(slope * x) > 0), ("no", "yes"), PREDICTORS)
    exposure = random.uniform(0.5, 2, count)
    y = 1.0 * random.poisson(exposure * np.exp(np.tanh(x)))
    return Rows(columns, y, (), PREDICTORS, exposure=exposure)


def assert_equals_refitting(model, rows, positive=1):
    every = np.arange(len(rows))
    data = ResamplingData(rows, every, positive=positive if rows.classes else None)
    measure = Measure("error_rate" if rows.classes else "mae", len(rows.classes))
    task = estimate_error(data, model, ResamplingScheme("loo", 1), measure, [0])
    refits = (fit_and_predict(data, model, [0], np.delete(every, i), every[[i]]) for i in every)
    got, expected = (
        run_to_end(task).predictions,
        Predictions.concatenate([*map(run_to_end, refits)]),
    )
    if rows.classes:
        assert_array_equal(got.values, expected.values)
        assert_allclose(got.by_class, expected.by_class, atol=1e-6)
    else:
        assert_allclose(got.values, expected.values, rtol=1e-6)


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.integers(0, 2**32), st.integers(6, 40), st.booleans(), st.sampled_from([1, 6]))
def test_equals_refitting_with_outliers_rare_levels_and_separation(seed, count, counts, slope):
    assert_equals_refitting(Poisson() if counts else Logistic(), drawn(seed, count, counts, slope))


@pytest.mark.parametrize("formula", ["y ~ x - 1", "y ~ poly(x, 2)", "y ~ ns(x, 2)"])
def test_equals_refitting_under_a_formula(formula):
    assert_equals_refitting(Logistic(formula=formula), drawn(1, 25))


@pytest.mark.parametrize(("threshold", "positive"), [(None, 1), (0.5, 0), (0.25, 0), (0.75, 1)])
def test_a_probability_on_the_threshold_gets_the_class_of_a_refit(threshold, positive):
    rows = Rows(np.repeat([[0.0], [1]], 5, axis=0), np.tile([0, 0, 1, 1, 1], 2), ("no", "yes"))
    assert_equals_refitting(Logistic(threshold=threshold), rows, positive)


def test_the_updates_equal_statsmodels_and_need_refits_only_in_a_separated_level():
    rows = drawn(2, 600)
    is_separated = rows.x[:, -1] == 1
    rows = replace(rows, y=rows.y * ~is_separated)
    means = run_to_end(run_to_end(Logistic().omissions(rows)).means(slice(600)))
    assert_array_equal(np.isnan(means), is_separated)
    x, y = rows.x[~is_separated, :-1], rows.y[~is_separated]
    for row in 0, abs(x[:, 0]).argmax(), x[:, -1].argmax():
        peer = sm.Logit(np.delete(y, row), np.delete(x, row, 0)).fit(disp=False, tol=1e-13)
        assert means[~is_separated][row] == pytest.approx(peer.predict(x[[row]])[0], abs=1e-9)
