import pickle

import numpy as np
import pytest

from learnscope.engine.data.rows import Rows
from learnscope.engine.models.ensembles import tree_series
from learnscope.engine.models.ensembles.base import Ensemble
from learnscope.engine.models.registry import MODELS
from learnscope.engine.runtime.progress import run_to_end

X = np.random.default_rng(1).normal(size=(60, 4)).round(1)
RESPONSES = {
    "numbers": Rows(X, X[:, 0] * X[:, 1], seed=2),
    "two classes": Rows(X, (X[:, 0] > X[:, 1]).astype(int), ("a", "b")),
    "one absent": Rows(X, 1 + X[:, :3].argmax(axis=1), ("a", "b", "c", "d")),
}


@pytest.mark.parametrize("cells", [1, 3_000, 10**6])
@pytest.mark.parametrize("response", RESPONSES)
@pytest.mark.parametrize("name", ["bagging", "forest", "gradient-boosting"])
def test_batches_of_any_size_predict_as_members_one_by_one(name, response, cells, monkeypatch):
    model, rows, steps = MODELS[name](members=9), RESPONSES[response], [1, 4, 4, 9]
    one_by_one = run_to_end(Ensemble.fitting(model, rows))
    monkeypatch.setattr(tree_series, "_CELLS_A_CALL", cells)
    batched = pickle.loads(pickle.dumps(model.fit(rows)))
    got, expected = (fit.predict(X + 0.03, steps) for fit in (batched, one_by_one))
    np.testing.assert_array_equal(got.values, expected.values)
    np.testing.assert_array_equal(got.probabilities, expected.probabilities)
    for ours, theirs in zip(batched.members[-2:], one_by_one.members[-2:], strict=True):
        np.testing.assert_array_equal(ours.function(X), theirs.function(X))
