import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_diabetes
from sklearn.linear_model import lars_path

from learnscope.engine.data.rows import Rows
from learnscope.engine.models.linear import lasso_path as paths
from learnscope.engine.models.linear.lasso import Lasso
from learnscope.engine.runtime.progress import run_to_end


def standardised(x):
    return (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)


def assert_optimal(x, y):
    """At every knot and between them, |z·r| / n is at most λ, and equals it where β is not 0."""
    z, y = standardised(x), y - y.mean()
    path = run_to_end(paths.lasso_path(z, y))
    penalties = np.append(path.knots, (path.knots[1:] + path.knots[:-1]) / 2)
    slopes, bounds = path.at(penalties), penalties[:, None]
    products = (y - slopes @ z.T) @ z / len(y)
    excess = np.where(slopes, abs(products - bounds * np.sign(slopes)), abs(products) - bounds)
    assert path.knots[-1] == 0
    assert excess.max() < 1e-11 + 1e-13 * abs(slopes).max()


def test_equals_glmnet_on_diabetes():
    # coef(glmnet(x, y, lambda = c(10, 1, 0.08), thresh = 1e-22))
    expected = np.loadtxt(
        [
            "-191.843417 0 0 5.12087145 0.49233175 0 0 -0.239100386 0 37.5352619 0",
            "-235.544553 0 -18.6761707 5.62674455 1.01978609 -0.139979837 0 -0.822222607 0 "
            "46.8013928 0.223095321",
            "-303.379672 -0.0234606192 -22.4907557 5.62350043 1.10525449 -0.783305566 0.473325314 "
            "0 5.30305235 61.0618716 0.276771829",
        ]
    )
    fit = Lasso().fit(Rows(*load_diabetes(return_X_y=True, scaled=False)))
    assert_allclose(fit.coefficients([10, 1, 0.08]).values, expected, rtol=1e-6)


def test_a_wide_path_has_the_knots_of_lars(monkeypatch):
    monkeypatch.setattr(paths, "_WORK_AT_ONCE", 100_000)  # so that it is resumed many times
    random = np.random.default_rng(1)
    z = standardised(random.normal(size=(50, 400)) + random.normal(size=(50, 1)))
    y = standardised(z[:, :5].sum(axis=1) + random.normal(size=50))
    knots, _active, slopes = lars_path(z, y, method="lasso")
    got = run_to_end(paths.lasso_path(z, y))
    assert_allclose(got.knots[: len(knots) - 1], knots[:-1])
    assert_allclose(got.at(knots[:-1]), slopes.T[:-1], atol=1e-9)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 2**32), st.integers(2, 40), st.integers(1, 60), st.integers(2, 4))
def test_the_path_is_optimal_with_ties_copies_and_constants(seed, rows, columns, values):
    random = np.random.default_rng(seed)
    x = 1.0 * random.integers(values, size=(rows, columns))
    assert_optimal(np.hstack([x, -x[:, :2]]), 1.0 * random.integers(3, size=rows))


@pytest.mark.parametrize(("rows", "degree"), [(8, 15), (100, 15), (3_000, 15), (8_000, 3)])
def test_high_powers_are_optimal_and_end_at_least_squares(rows, degree):
    x, y = np.random.default_rng(1).uniform(-1, 1, (2, rows))
    assert_optimal(x[:, None] ** np.arange(1, degree + 1), y)
    if rows > degree:
        fitted = Lasso(degree=degree).fit(Rows(x[:, None], y)).predict(x[:, None], [0]).values[0]
        assert_allclose(fitted, np.polynomial.Legendre.fit(x, y, degree)(x), atol=1e-7)


def test_a_constant_response_or_a_large_penalty_leaves_the_mean():
    x = np.arange(6.0)[:, None]
    for y, penalty in (0 * x[:, 0] + 2.5, 1e-9), (x[:, 0], 1e12):
        assert_array_equal(Lasso().fit(Rows(x, y)).coefficients([penalty]).values, [[2.5, 0]])


def test_a_path_that_is_cut_short_says_so_below_its_end(monkeypatch):
    monkeypatch.setattr(paths, "_WORK_AT_ONCE", 1)
    monkeypatch.setattr(paths, "_MOST_KNOTS_PER_COLUMN", 0.2)
    fit = Lasso().fit(Rows(*load_diabetes(return_X_y=True)))
    assert not fit.warnings(30)
    assert "did not converge" in fit.warnings(0.01)[0]


@pytest.mark.parametrize("unit", [1e-200, 0.3, -7e50])
def test_the_first_of_two_columns_that_differ_in_unit_takes_the_effect(unit):
    x, y = load_diabetes(return_X_y=True)
    fit, plain = (Lasso().fit(Rows(each, y)) for each in (np.hstack([unit * x, x]), x))
    slopes, expected = (each.coefficients([0.01, 1]).values[:, 1:] for each in (fit, plain))
    assert_allclose(unit * slopes, np.hstack([expected, 0 * expected]))
