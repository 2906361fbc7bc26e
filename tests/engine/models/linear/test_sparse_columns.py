import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal

from learnscope.engine.models.linear import factorisation
from learnscope.engine.models.linear.glm import logistic
from learnscope.engine.models.linear.least_squares import least_squares
from learnscope.engine.models.linear.sparse_columns import SparseColumns
from learnscope.engine.runtime.progress import run_to_end

RANDOM = np.random.default_rng(1)
LEVELS, X = np.arange(2_500) % 90, RANDOM.normal(size=2_500)
DUMMIES, Y = np.eye(90)[LEVELS], 1.0 * (RANDOM.logistic(X) > 0)
PLAIN = np.column_stack([X, DUMMIES[:, 1:]])
CASES = {
    "a separated level": (PLAIN, Y * (LEVELS != 7), True),
    "a separated baseline": (PLAIN, Y * (LEVELS != 0), True),
    "a nested factor": (np.column_stack([np.eye(3)[LEVELS % 3, 1:], PLAIN]), Y, True),
    "an unused level": (np.column_stack([0 * X, PLAIN, X + 1e-5 * X**2]), Y, True),
    "a slope for each level": (np.column_stack([PLAIN, DUMMIES[:, :9] * X[:, None]]), Y, True),
    "no intercept": (np.column_stack([DUMMIES, 1 + 0 * X, X]), Y * (LEVELS != 0), False),
}


def test_equals_statsmodels():
    fit = run_to_end(logistic(PLAIN, Y))
    peer = sm.Logit(Y, sm.add_constant(PLAIN)).fit(disp=False)
    assert fit.factorisation.scaled.sparse
    assert_allclose(fit.coefficients.estimates, peer.params, atol=1e-7)
    assert_allclose(fit.coefficients.std_errors, peer.bse, rtol=1e-3)


@pytest.mark.parametrize("case", CASES)
def test_equals_the_dense_fit(case, monkeypatch):
    x, y, intercept = CASES[case]

    def fits():
        return run_to_end(logistic(x, y, None, intercept)), least_squares(x, y, 1 + Y, intercept)

    sparse = fits()
    monkeypatch.setattr(SparseColumns, "of", lambda columns: None)
    monkeypatch.setattr(factorisation, "_MOST_ONE_BY_ONE", np.inf)
    for got, expected in zip(sparse, fits(), strict=True):
        assert got.factorisation.scaled.sparse
        assert_array_equal(got.aliased, expected.aliased)
        assert_allclose(got.fitted, expected.fitted, atol=1e-8)
        for name in "estimates", "std_errors":
            ours, dense = (getattr(each.coefficients, name) for each in (got, expected))
            assert_allclose(ours, dense, rtol=1e-6, atol=1e-8)
