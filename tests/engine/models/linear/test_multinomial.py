import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog

from learnscope.engine.core.errors import InputError
from learnscope.engine.models.linear.multinomial import multinomial
from learnscope.engine.runtime.progress import run_to_end


def sample(seed, rows, classes, strength):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 2)).round(seed % 3)
    scores = strength * x @ random.normal(size=(2, classes))
    y = (scores + random.gumbel(size=(rows, classes))).argmax(axis=1)
    y[:classes] = range(classes)
    return x, y


def is_separable(z, y):
    """Whether a linear program can raise some row's own class over a rival, and lower none."""
    signs = np.eye(y.max() + 1)
    leads = (signs[y][:, None] - signs)[:, :, 1:, None] * z[:, None, None]
    leads = leads.reshape(len(y) * len(signs), -1)
    return linprog(-leads.sum(axis=0), -leads, np.zeros(len(leads)), bounds=(-1, 1)).fun < -1e-6


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.integers(3, 5), st.booleans())
def test_estimates_and_errors_equal_statsmodels(seed, classes, intercept):
    x, y = sample(seed, 200, classes, 0.5)
    x = x * [1000, 0.01] + [0, 0.03]
    fit = run_to_end(multinomial(x, y, intercept=intercept))
    peer = sm.MNLogit(y, sm.add_constant(x) if intercept else x).fit(disp=0)
    first = int(not intercept)
    assert_allclose(fit.coefficients.estimates[:, first:], peer.params.T, rtol=1e-6)
    assert_allclose(fit.coefficients.std_errors[:, first:], peer.bse.T, rtol=1e-5)
    assert_allclose([fit.deviance, fit.aic], [-2 * peer.llf, peer.aic])


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(6, 25), st.integers(2, 4))
def test_separation_is_found_exactly_where_it_exists_and_the_limit_is_a_maximum(seed, rows, count):
    x, y = sample(seed, rows, count, 4)
    fit, z = run_to_end(multinomial(x, y)), np.column_stack([np.ones(rows), x])
    assert (fit.converged, fit.separated) == (True, is_separable(z, y))
    assert_allclose((np.eye(count)[y].T - fit.predictor.predict(x)) @ z, 0, atol=1e-5)


def test_an_aliased_column_is_left_out_of_every_equation():
    x, y = sample(1, 60, 3, 0.5)
    plain, wider = (run_to_end(multinomial(each, y)) for each in (x, np.c_[x, x.sum(axis=1)]))
    assert wider.coefficients.aliased.tolist() == [[False, False, False, True]] * 2
    assert_allclose(wider.coefficients.estimates[:, :3], plain.coefficients.estimates)


def test_too_many_coefficients_are_refused():
    with pytest.raises(InputError, match="100 classes this model would have 3,069"):
        run_to_end(multinomial(np.zeros((100, 30)), np.arange(100)))
