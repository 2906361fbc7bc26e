import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from learnscope.engine.core.errors import InputError
from learnscope.engine.models.linear.glm import logistic, poisson
from learnscope.engine.models.linear.least_squares import least_squares
from learnscope.engine.runtime.progress import run_to_end


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(1, 4))
def test_least_squares_through_the_origin_equals_statsmodels(seed, columns):
    random = np.random.default_rng(seed)
    x, weights = random.normal(3, 1, (30, columns)), random.uniform(0.5, 2, 30)
    y = 5 + x.sum(axis=1) + random.normal(size=30)
    fit, peer = least_squares(x, y, weights, intercept=False), sm.WLS(y, x, weights).fit()
    assert_allclose(fit.coefficients.estimates, [0, *peer.params])
    assert_allclose(fit.coefficients.std_errors, [0, *peer.bse])
    assert not fit.coefficients.aliased.any()
    assert_allclose(
        [fit.r2, fit.adjusted_r2, fit.f_statistic, fit.p_value, fit.df_residual],
        [peer.rsquared, peer.rsquared_adj, peer.fvalue, peer.f_pvalue, peer.df_resid],
    )
    assert_allclose(fit.confidence_interval(x), peer.get_prediction(x).conf_int().T)


@pytest.mark.parametrize(
    ("solver", "family"), [(logistic, sm.families.Binomial()), (poisson, sm.families.Poisson())]
)
def test_a_glm_through_the_origin_is_measured_against_a_linear_predictor_of_zero(solver, family):
    random = np.random.default_rng(0)
    x, y = random.normal(1, 1, (60, 2)), 1.0 * (random.random(60) < 0.7)
    fit, peer = run_to_end(solver(x, y, intercept=False)), sm.GLM(y, x, family).fit()
    assert_allclose(fit.coefficients.estimates, [0, *peer.params], rtol=1e-6)
    assert_allclose([fit.deviance, fit.aic, fit.df_model], [peer.deviance, peer.aic, 2])
    assert fit.null_deviance == pytest.approx(family.deviance(y, family.fitted(0 * y)))


def test_a_column_for_each_level_takes_the_place_of_the_intercept():
    levels = np.eye(3)[[0, 0, 1, 1, 2, 2]]
    x = np.column_stack([levels, np.ones(6)])
    table = least_squares(x, np.array([1.0, 3, 4, 6, 9, 11]), intercept=False).coefficients
    assert_allclose(table.estimates, [0, 2, 5, 10, np.nan])
    assert table.aliased.tolist() == [False, False, False, False, True]


def test_separation_through_the_origin_leaves_the_rows_at_zero_undecided():
    x, y = np.array([[-2.0], [-1], [0], [0], [1], [2]]), np.array([0.0, 0, 0, 1, 1, 1])
    fit = run_to_end(logistic(x, y, intercept=False))
    assert fit.coefficients.diverging.tolist() == [False, True]
    assert_allclose(fit.fitted, [0, 0, 0.5, 0.5, 1, 1])


def test_nothing_to_fit_is_refused():
    with pytest.raises(InputError, match="Without an intercept"):
        least_squares(np.zeros((3, 1)), np.ones(3), intercept=False)
