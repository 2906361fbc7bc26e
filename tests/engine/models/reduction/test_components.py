"""PCR and PLS against scikit-learn, and where their components run out."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from learnscope.engine.data.rows import Rows
from learnscope.engine.models.linear.models import Linear
from learnscope.engine.models.reduction.models import Pcr, Pls


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sampled_from([(40, 6), (10, 30)]), st.integers(1, 6))
def test_predictions_are_scikit_learns(seed, shape, count):
    random = np.random.default_rng(seed)
    x, new = random.normal(size=(2, *shape)) @ random.normal(size=(shape[1], shape[1])) + 50
    y = x[:, 0] + random.normal(size=len(x))
    pcr = make_pipeline(StandardScaler(), PCA(count, svd_solver="full"), LinearRegression())
    for model, peer in (Pcr(), pcr), (Pls(), PLSRegression(count)):
        ours = model.at(count).fit(Rows(x, y)).predict(new, [count]).values[0]
        assert_allclose(ours, peer.fit(x, y).predict(new), rtol=1e-8)


@pytest.mark.parametrize("kind", [Pcr, Pls])
def test_aliased_and_constant_columns_add_no_component(kind):
    x = np.random.default_rng(0).normal(size=(30, 4)) + 1e6
    rows = Rows(np.column_stack([x[:, :3], x[:, 0] + x[:, 1], np.full(30, 0.1)]), x[:, 3] - 1e6)
    fit = kind(components=5).fit(rows)
    least_squares = Linear().fit(rows).predict(rows.x, [0]).values
    assert_allclose(fit.predict(rows.x, [5]).values, least_squares, atol=1e-7)
    assert fit.path.predictors_explained()[-1] == pytest.approx(1)
    assert "stop at M = 3" in fit.warnings(4)[0]
    assert not fit.warnings(3)


@pytest.mark.parametrize("kind", [Pcr, Pls])
def test_with_nothing_to_explain_or_to_explain_it_by_the_fit_is_the_mean(kind):
    x = np.random.default_rng(0).normal(size=(20, 3))
    for flat in Rows(x, np.full(20, 4.0)), Rows(np.ones((20, 2)), x[:, 0]):
        assert_allclose(kind().fit(flat).predict(flat.x, [0, 2]).values, flat.y.mean())
