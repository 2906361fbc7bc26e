import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.ensemble import GradientBoostingRegressor

from learnscope.engine.core.errors import InputError
from learnscope.engine.models.base import Model
from learnscope.engine.models.ensembles.bagging import Bagging, Forest
from learnscope.engine.models.ensembles.boosting import GradientBoosting
from learnscope.engine.models.trees.model import Tree

STEPS = (1, 2, 6)
SHAPES = {
    "noisy": lambda x, noise: np.sin(x) + noise,
    "a clean step": lambda x, noise: 1.0 * (x > 4),
    "constant": lambda x, noise: 0 * x + 0.1,
    "far from zero": lambda x, noise: 1e6 + x + noise,
}


@settings(max_examples=60)
@given(
    st.sampled_from([Bagging, Forest, GradientBoosting]),
    st.sampled_from([1, 3, None]),
    st.sampled_from([1, 2, 7]),
    st.integers(2, 40),
    st.sampled_from([0, 9]),
    st.sampled_from(list(SHAPES)),
)
def test_many_sets_at_once_equal_separate_fits(kind, depth, min_leaf, n, decimals, shape):
    random = np.random.default_rng(n)
    x, at = random.uniform(0, 10, (3, n)).round(decimals), random.permutation(49) / 4 - 1
    y = SHAPES[shape](x, random.normal(size=x.shape))
    model = kind(members=6, base=Tree(depth=depth, min_leaf=min_leaf))
    together, separate = model.fit_sets(x, y, STEPS), Model.fit_sets(model, x, y, STEPS)
    assert_allclose(together.predict(at), separate.predict(at), rtol=0, atol=1e-8)
    assert_allclose(together.training_mse(), separate.training_mse(), atol=1e-8)


def test_boosting_agrees_with_scikit_learn():
    random = np.random.default_rng(1)
    x, at = random.integers(10_000, size=(1, 100)) / 1024, np.linspace(0, 10, 50)
    y = np.sin(x) + random.normal(size=x.shape)
    expected = GradientBoostingRegressor(n_estimators=30).fit(x.T, y[0]).predict(at[:, None])
    assert_allclose(GradientBoosting().fit_sets(x, y, [30]).predict(at)[0, 0], expected)


def test_a_response_too_large_to_square_is_refused():
    with pytest.raises(InputError, match="finite response"):
        Bagging().fit_sets(np.array([[0.0, 1]]), np.array([[0, 1e200]]), [1])
