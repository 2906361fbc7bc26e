from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.data.design.polynomials import NewtonBasis, polynomial_term
from learnscope.engine.data.design.terms import linear_term
from learnscope.engine.data.rows import Predictor
from learnscope.engine.models.linear.least_squares import least_squares
from learnscope.engine.models.linear.ridge import ridge_path

seeded = settings(derandomize=True, deadline=None, max_examples=25)
seeds = st.integers(0, 2**32)
X = np.array([1.0, 2, 4, 5, 7, 8, 11, 12])
Z = np.array([3.0, 1, 4, 1, 5, 9, 2, 6])
Y = np.array([2.0, 3, 7, 6, 11, 15, 13, 19])


def table(seed, rows=40, columns=4):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    return x, x[:, 0] + rng.normal(size=rows), rng.uniform(0.2, 3, rows)


@seeded
@given(seeds, st.integers(12, 60), st.integers(1, 6), st.sampled_from([1, 1e-4]))
def test_equals_statsmodels(seed, rows, columns, independence):
    x, y, w = table(seed, rows, columns)
    x[:, 1:] = x[:, :1] + independence * x[:, 1:]
    fit, peer = least_squares(x, y, w), sm.WLS(y, sm.add_constant(x), w).fit()
    bands = peer.get_prediction(sm.add_constant(x), weights=1)
    influence = sm.OLS(peer.model.wendog, peer.model.wexog).fit().get_influence()
    without_first = least_squares(x[1:], y[1:], w[1:])
    for ours, theirs in [
        (fit.coefficients.estimates, peer.params),
        (fit.coefficients.std_errors, peer.bse),
        (fit.coefficients.p_values, peer.pvalues),
        (fit.coefficients.interval(0.9), peer.conf_int(0.1).T),
        ([fit.r2, fit.adjusted_r2, fit.aic], [peer.rsquared, peer.rsquared_adj, peer.aic + 2]),
        ([fit.f_statistic, fit.p_value], [peer.fvalue, peer.f_pvalue]),
        (fit.leverages, influence.hat_matrix_diag),
        (fit.standardised_residuals, influence.resid_studentized_internal),
        (fit.cooks_distances, influence.cooks_distance[0]),
        (fit.leave_one_out[0], without_first.predict(x[:1])),
    ]:
        assert_allclose(ours, theirs, rtol=1e-7)
    assert_allclose(fit.confidence_interval(x), bands.conf_int().T, atol=1e-6)
    assert_allclose(fit.prediction_interval(x), bands.conf_int(obs=True).T, atol=1e-6)


def test_aliased_columns_and_a_weight_of_zero_equal_r():
    x = np.c_[X, np.full(8, 0.1), 2 * X + 1, Z]
    fit = least_squares(x, Y, np.array([1.0, 2, 0, 1, 3, 1, 2, 1]))
    assert fit.coefficients.aliased.tolist() == [False, False, True, True, False]
    assert np.isnan(fit.coefficients.estimates[2:4]).all()
    ours = [*fit.coefficients.std_errors[[0, 1, 4]], fit.aic, fit.adjusted_r2, fit.df_residual]
    assert_allclose(
        ours,
        [0.65295630217, 0.087516882471, 0.12987298337, 21.047848094, 0.98141057586, 4],
        rtol=1e-9,
    )


@pytest.mark.parametrize(("shift", "scale"), [(1e9, 1), (1e13, 1e-200), (0, 1e90)])
def test_location_and_scale_cost_no_digits(shift, scale):
    plain, moved = (
        least_squares(np.c_[X, Z], Y),
        least_squares(np.c_[X + shift, Z * scale], Y + 1e9),
    )
    assert_allclose(moved.coefficients.statistics[1:], plain.coefficients.statistics[1:], 1e-12)


def test_a_column_that_differs_by_rounding_is_aliased():
    fit = least_squares(np.c_[X / 700 + 1e9, X / 700, np.where(Z > 3, 0.3, 0.1 + 0.2)], Y)
    assert fit.coefficients.aliased.tolist() == [False, False, True, True]


def test_more_columns_than_rows():
    x, y, _ = table(1, 5, 9)
    fit = least_squares(x, y)
    assert fit.coefficients.aliased.tolist() == [False] * 5 + [True] * 5
    assert_allclose(fit.predict(x), y)
    assert np.isnan([fit.sigma, fit.adjusted_r2, fit.p_value, fit.aic]).all()
    assert np.isnan([*fit.coefficients.p_values, *fit.cooks_distances, *fit.leave_one_out]).all()
    assert np.isnan(fit.prediction_interval(x)).all()


def test_a_perfect_fit_and_a_constant_response_have_no_tests():
    perfect, flat = least_squares(X[:, None], X / 3 + 0.1), least_squares(X[:, None], 0 * X + 0.1)
    assert (perfect.deviance, perfect.r2) == (0, 1)
    assert np.isnan([*perfect.coefficients.p_values, perfect.f_statistic, flat.r2]).all()


def test_no_predictors():
    fit = least_squares(np.empty((8, 0)), Y)
    assert_allclose(fit.coefficients.std_errors, Y.std(ddof=1) / 8**0.5)
    assert fit.r2 == 0


@pytest.mark.parametrize(
    ("x", "weights", "cause"),
    [(X * np.nan, None, "finite"), (X, -X, "negative"), (X, 0 * X, "no rows")],
)
def test_bad_input_is_refused(x, weights, cause):
    with pytest.raises(InputError, match=cause):
        least_squares(x[:, None], Y, weights)


def exact_polynomial(x, y, degree, at):
    """Least squares in rational arithmetic, by the recurrence of orthogonal polynomials."""
    points, y = (np.array([Fraction(value) for value in v]) for v in (np.r_[x, at], y))
    rows, total, before, norm_before, term = len(x), 0, 0, 1, points**0
    for _ in range(degree + 1):
        norm = term[:rows] @ term[:rows]
        total = total + term * (term[:rows] @ y / norm)
        centre = (points * term)[:rows] @ term[:rows] / norm
        term, before = (points - centre) * term - norm / norm_before * before, term
        norm_before = norm
    return total.astype(float)


@pytest.mark.parametrize("shift", [0, 1e9])
def test_degree_25_on_skewed_x_equals_exact_arithmetic(shift):
    rng = np.random.default_rng(2)
    x, y = np.round(rng.lognormal(5, 2, 60)) + shift, rng.integers(0, 20, 60).astype(float)
    new = np.quantile(x, [0.3, 0.6]).round() + 0.5
    basis = NewtonBasis.of(x, 25)
    fit, columns = least_squares(basis.columns(x), y), basis.columns(np.r_[x, new])
    assert_allclose(fit.predict(columns), exact_polynomial(x, y, 25, new), 1e-9, 1e-9)


@pytest.mark.parametrize("second", [Z, Z % 3, X**2])
def test_raw_powers_equal_a_direct_fit_even_with_aliased_degrees(second):
    a, b, c = predictors = [Predictor(name) for name in "abc"]
    terms = [polynomial_term(a, X, 2), linear_term(b, Z > 3), polynomial_term(c, second, 3)]
    design = DesignMatrix(predictors, terms)
    fit = least_squares(design.columns(np.c_[X, Z > 3, second]), Y)
    ours = fit.converted(design.conversion()).coefficients
    direct = least_squares(np.c_[X, X**2, Z > 3, second, second**2, second**3], Y).coefficients
    assert_allclose(ours.estimates, direct.estimates, rtol=1e-7)
    assert_allclose(ours.std_errors, direct.std_errors, rtol=1e-7)


@seeded
@given(seeds, st.integers(5, 30), st.integers(2, 40))
def test_ridge_equals_scikit_learn(seed, rows, columns):
    x, y, w = table(seed, rows, columns)
    x = x * np.logspace(-3, 3, columns) + 5
    x[:, 1] = 0  # scikit-learn gives other constants a negative weighted variance
    path, penalties = ridge_path(x, y, w), np.array([0.01, 1, 100])
    scaler = StandardScaler().fit(x, sample_weight=w)
    z = scaler.transform(x)
    for step, penalty in enumerate(penalties):
        peer = Ridge(alpha=penalty).fit(z, y, w)
        coefficients = path.coefficients(penalties)[step]
        assert_allclose(coefficients[1:] * scaler.scale_, peer.coef_, atol=1e-8)
        assert_allclose(coefficients[0] + x @ coefficients[1:], peer.predict(z), atol=1e-8)
        assert_allclose(path.predict(x, penalties)[step], peer.predict(z), atol=1e-8)


def test_ridge_without_a_penalty_shares_a_slope_between_equal_columns():
    slope = least_squares(X[:, None], Y).coefficients.estimates[1]
    assert_allclose(ridge_path(np.c_[X, X + 1e9], Y).coefficients([0])[0, 1:], slope / 2)
