"""Partial dependence and permutation importance, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from learnscope.engine.data.table_source import TestTable as Attached
from learnscope.engine.export.numbers import plot_table
from learnscope.engine.export.tables import data_frame
from learnscope.engine.results.result import Result
from learnscope.engine.runtime.progress import Progress
from learnscope.engine.studies.regression.dependence import NODES
from tests.support import project, result_of, table

random = np.random.default_rng(1)
X = pd.DataFrame(random.normal(size=(1_400, 3)).round(6), columns=list("abc"))
Y = (2 * X.a + X.a * X.b + X.b + random.normal(size=len(X))).round(6)


def on(frame, **changes):
    return project("regression", None, table(frame.to_csv(index=False)), target="y", **changes)


def importances(chosen):
    result = result_of(chosen.changed({"view": "importance"}))
    return data_frame(result.table("importance")).set_index("predictor").importance


@pytest.mark.parametrize(
    ("model", "peer", "y"),
    [
        ({"model": "knn", "model__k": 5}, KNeighborsRegressor(5), Y),
        ({"model": "logistic"}, LogisticRegression(C=1e12, tol=1e-12), 1 * (Y > 0)),
    ],
)
def test_partial_dependence_equals_scikit_learns(model, peer, y):
    x, y = X[:120], y[:120]
    chosen = on(x.assign(y=y), view="effects", effects="dependence", **model)
    numbers = data_frame(plot_table(result_of(chosen).plot("effects")))
    fitted = make_pipeline(StandardScaler(), peer).fit(x.to_numpy(), y)
    expected = partial_dependence(fitted, x.to_numpy(), [1], method="brute", grid_resolution=NODES)
    own = numbers[numbers.panel == "b"]
    assert list(own.x) == pytest.approx(list(expected["grid_values"][0]))
    assert list(own.y) == pytest.approx(list(expected["average"][0]), abs=1e-6)


def test_many_rows_are_sampled_and_the_panels_stream():
    steps = list(on(X.assign(y=Y), view="effects", model="tree").run())
    results: list[Result] = [step() for step in steps if not isinstance(step, Progress)]
    assert [sum(bool(f.marks) for f in r.plots[0].facets) for r in results] == [1, 2, 3, 3]
    assert "1,000 of the 1,400" in results[-1].plots[0].caption


def test_a_typed_row_brings_the_slice_through_it():
    chosen = on(X.assign(y=Y)[:200], view="effects", model="knn", query="0,1.5,-1")
    point = data_frame(plot_table(result_of(chosen).plot("effects"))).iloc[60]
    there = result_of(chosen.changed({"query": f"{point.x},1.5,-1"}))
    assert point.y == pytest.approx(there.json()["values"]["prediction"])


def test_importance_on_test_rows_is_scikit_learns_in_expectation():
    frame = X.assign(y=Y)
    test = Attached(id="t", title="t", table=table(frame[200:].to_csv(index=False)).table)
    peer = LinearRegression().fit(X[:200].to_numpy(), Y[:200])
    expected = permutation_importance(
        peer, X[200:].to_numpy(), Y[200:], scoring="neg_mean_squared_error", random_state=0
    )
    own = importances(on(frame[:200], data__test=test))[list(X)]
    assert list(own) == pytest.approx(list(expected.importances_mean), rel=0.08, abs=0.03)


def test_without_test_rows_a_model_that_memorises_finds_noise_unimportant():
    noise = X[:400].assign(y=random.integers(2, size=400))
    assert importances(on(noise, model="knn", model__k=1)).abs().max() < 0.06


def test_a_categorical_predictor_is_shuffled_whole():
    codes = random.integers(3, size=600)
    frame = pd.DataFrame({"g": np.array(list("pqr"))[codes], "a": X.a[:600], "y": codes**2 + 0.5})
    # Shuffling an exact fit's only predictor leaves an error of twice the response's variance.
    assert importances(on(frame))["g"] == pytest.approx(2 * frame.y.var(), rel=0.08)
