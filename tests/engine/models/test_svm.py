import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.svm import SVR

from learnscope.engine.data.rows import Rows
from learnscope.engine.models.svm import Svm
from learnscope.engine.models.svr import TUBE
from learnscope.engine.models.svr_kernels import solve

AT = np.linspace(-1, 11, 25)


def drawn(count, seed=1):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, count)
    return x, 0.15 * (x - 5) ** 3 + 5 * random.normal(size=count)


def by_libsvm(x, y, **options):
    z, at = (((each - x.mean()) / x.std())[:, None] for each in (x, AT))
    return y.mean() + y.std() * SVR(**options).fit(z, (y - y.mean()) / y.std()).predict(at)


@pytest.mark.parametrize(("kernel", "gamma"), [("rbf", None), ("rbf", 20), ("linear", None)])
def test_a_curve_equals_libsvms_at_a_tight_tolerance(kernel, gamma):
    (x, y), model, costs = drawn(40), Svm(kernel=kernel, gamma=gamma), [1e-4, 0.03, 1, 10]
    options = {"kernel": kernel, "gamma": gamma or "scale", "tol": 1e-9}
    expected = np.array([by_libsvm(x, y, C=cost, **options) for cost in costs])
    fit, sets = model.fit(Rows(x[:, None], y)), model.fit_sets(x[None], y[None], costs)
    # libsvm keeps the kernel in single precision.
    assert_allclose(fit.predict(AT[:, None], costs).values, expected, atol=1e-3)
    assert_allclose(sets.predict(AT)[:, 0], expected, atol=1e-3)
    errors = fit.predict(x[:, None], costs).values - y
    assert_allclose(sets.training_mse()[:, 0], np.mean(errors**2, axis=1))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.integers(0, 2**32),
    st.integers(1, 60),
    st.sampled_from([0, 1e-9, 1, 1e6]),
    st.sampled_from([1e-4, 1.0, 1e5]),
    st.sampled_from([0, 9]),
)
def test_the_loss_meets_its_dual_bound_also_with_ties(seed, count, gamma, cost, digits):
    x, y = ((each / 4).round(digits) for each in drawn(count, seed))
    gram = np.exp(-gamma * np.subtract.outer(x, x) ** 2) if gamma else np.outer(x, x)
    beta = np.zeros(count)
    residuals = y - solve(gram, y, TUBE, cost, beta) - gram @ beta
    norm = beta @ gram @ beta / 2
    loss = norm + cost * np.maximum(abs(residuals) - TUBE, 0).sum()
    assert abs(beta.sum()) < 1e-9 * cost
    assert abs(beta).max() <= cost * (1 + 1e-12)
    assert loss == pytest.approx(y @ beta - TUBE * abs(beta).sum() - norm, abs=1e-5 * cost)


def test_libsvm_takes_over_where_most_rows_are_free():
    x, y = drawn(300)
    fit = Svm(gamma=1e5).fit(Rows(x[:, None], y))
    assert_allclose(fit.predict(AT[:, None], [10]).values[0], by_libsvm(x, y, C=10, gamma=1e5))
    assert not fit.warnings(10)
