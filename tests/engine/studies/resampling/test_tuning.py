from dataclasses import replace

import numpy as np
import pytest
from sklearn import model_selection as ms
from sklearn.datasets import load_diabetes, make_classification
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.rows import Rows
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.evaluation.measures import Measure
from learnscope.engine.evaluation.selection import GridScores
from learnscope.engine.evaluation.splits import ResamplingScheme
from learnscope.engine.evaluation.tuning import nested_cross_validate, search_grid, tuned_estimate
from learnscope.engine.models.entries import ModelEntry
from learnscope.engine.models.grid import Grid
from learnscope.engine.models.registry import MODELS
from learnscope.engine.runtime.progress import Progress, run_to_end
from tests.support import mark, project, result_of, table

X, LABELS = make_classification(120, 5, flip_y=0.15, random_state=1)
CLASSES = ResamplingData(Rows(X, LABELS, ("a", "b")), np.arange(120))
SCHEME, ACCURACY = ResamplingScheme("kfold", 3, folds=3), Measure("accuracy", 2)
FOLDS = ms.KFold(3, shuffle=True, random_state=3)
KNN_GRID = "k=1,5,15;weights=uniform,distance"


def grid_of(model, text):
    return Grid.parse(MODELS[model](), text)


def search(estimator, cv, scoring=None, **values):
    steps = Pipeline([("scale", StandardScaler()), ("m", estimator)])
    return ms.GridSearchCV(steps, {f"m__{k}": v for k, v in values.items()}, cv=cv, scoring=scoring)


def test_a_grid_of_cost_and_width_equals_grid_search_cv():
    grid = grid_of("svm", "cost=0.1,10;gamma=0.02,2")
    got = run_to_end(search_grid(CLASSES, grid, SCHEME, ACCURACY))
    peer = search(SVC(), FOLDS, C=[0.1, 10], gamma=[0.02, 2]).fit(X, LABELS)
    assert got.value == pytest.approx(peer.cv_results_["mean_test_score"])
    assert got.best == peer.best_index_


def test_a_grid_with_the_path_in_the_middle_equals_grid_search_cv():
    x, y = X[:, :1], X[:, 1] + X[:, 0] ** 2
    grid = grid_of("gradient-boosting", "rate=0.1,0.5;members=2,9;depth=1,2")
    data = ResamplingData(Rows(x, y), np.arange(120))
    got = run_to_end(search_grid(data, grid, SCHEME, Measure("mse")))
    values = {"learning_rate": [0.1, 0.5], "max_depth": [1, 2], "n_estimators": [2, 9]}
    peer = search(GradientBoostingRegressor(), FOLDS, "neg_mean_squared_error", **values).fit(x, y)
    expected = -peer.cv_results_["mean_test_score"].reshape(2, 2, 2).transpose(0, 2, 1)
    assert got.value == pytest.approx(expected.ravel())
    assert len(grid.paths) == 4


@pytest.mark.parametrize(("measure", "scoring"), [("accuracy", None), ("auc", "roc_auc")])
def test_a_tuned_entry_equals_cross_validating_a_grid_search(measure, scoring):
    entry = ModelEntry(MODELS["knn"](), tuning="best", grid=KNN_GRID)
    got = run_to_end(tuned_estimate(CLASSES, entry, SCHEME, Measure(measure, 2, 1)))
    values = {"n_neighbors": [1, 5, 15], "weights": ["uniform", "distance"]}
    inner = ms.StratifiedKFold(5, shuffle=True, random_state=3)
    peer = search(KNeighborsClassifier(), inner, scoring, **values)
    expected = ms.cross_val_score(peer, X, LABELS, cv=FOLDS, scoring=scoring)
    assert got.estimate.scores[:, 0] == pytest.approx(expected)
    assert got.estimate.predictions.by_class.shape == (2, 1, 120)
    on_all = peer.set_params(cv=FOLDS).fit(X, LABELS).best_params_
    assert (got.model.k, got.model.weights) == tuple(on_all.values())


@pytest.mark.parametrize("rule", ["best", "simplest"])
def test_poisoned_test_rows_change_nothing_that_is_tuned_in_their_split(rule):
    is_test, grid = next(SCHEME.splits(CLASSES.rows)).is_test, grid_of("knn", KNN_GRID)
    flipped = replace(CLASSES.rows, y=np.where(is_test, 1 - LABELS, LABELS))
    poisoned = flipped.with_x(np.where(is_test[:, None], 1e6, X))
    clean, *others = (
        run_to_end(nested_cross_validate(replace(CLASSES, rows=rows), grid, rule, SCHEME, ACCURACY))
        for rows in (CLASSES.rows, flipped, poisoned)
    )
    for other in others:
        assert (other.chosen[0], other.inner[0]) == (clean.chosen[0], clean.inner[0])
        assert other.inner[1] != clean.inner[1]
    assert others[0].estimate.scores[0] == pytest.approx(1 - clean.estimate.scores[0])


def test_a_bootstrap_is_not_nested():
    scheme, grid = ResamplingScheme("oob", 1), grid_of("knn", KNN_GRID)
    with pytest.raises(InputError, match=r"method: .* copies"):
        run_to_end(nested_cross_validate(CLASSES, grid, "best", scheme, ACCURACY))


def scores_of(model, text, losses, error=0.1):
    grid, value = grid_of(model, text), np.array(losses, dtype=float)
    return GridScores(grid, Measure("mse"), value, np.full(len(grid), error), value, ())


@pytest.mark.parametrize(
    ("model", "text", "losses", "simplest"),
    [
        ("tree", "depth=1,2,full;min_leaf=1,9", [5, 5, 1.05, 1.08, 1, 1], "depth=2, min_leaf=9"),
        ("tree", "min_leaf=1,9;depth=1,2", [1, 1, 5, 1.05], "min_leaf=9, depth=2"),
        ("knn", "weights;k=1,9", [1, 1.08, 5, 1.05], "weights=distance, k=9"),
    ],
)
def test_the_simplest_is_judged_by_each_setting_in_turn(model, text, losses, simplest):
    scores = scores_of(model, text, losses)
    assert scores.grid.cell_text(scores.chosen("simplest")) == simplest
    assert scores_of(model, text, losses, np.nan).chosen("simplest") == np.argmin(losses)


@pytest.mark.parametrize(
    ("model", "text", "losses", "edges"),
    [
        ("knn", "k=3,5,9", [1, 2, 3], {"k": -1}),
        ("knn", "k=3,5,9", [3, 2, 1], {"k": 1}),
        ("knn", "k=3,5,9", [3, 1, 1], {}),
        ("knn", "k=1,5,9", [1, 2, 3], {}),
        ("tree", "depth=2,full", [2, 1], {}),
        ("forest", "columns=2,4;members=5,9", [4, 3, 2, 1], {}),
    ],
)
def test_an_edge_counts_only_where_there_is_more_to_try(model, text, losses, edges):
    assert scores_of(model, text, losses).edges(100, 4) == edges


def tuning(**settings):
    return project("resampling", data="diabetes", view="tune", folds=3, **settings)


def action(result, title):
    return next(note.actions[title] for note in result.notes if title in note.actions)


def test_a_best_at_the_edge_is_named_and_the_grid_can_be_widened():
    start = tuning(grid="k=1..3;weights")
    result = result_of(start)
    assert any("edge (K = 3)" in note for note in result.printed_notes)
    wider = result_of(start.changed(action(result, "Widen the grid"))).json()
    assert {row["k"] for row in wider["tables"]["grid"]} == {1, 2, 3, 5, 8}


def test_the_nested_estimate_on_offer_is_of_the_same_grid():
    start = tuning(model="tree")
    result = result_of(start)
    nested = result_of(start.changed(action(result, "Nested estimate"))).json()
    assert nested["values"]["best_estimate"] == result.json()["values"]["best_estimate"]
    assert {"depth", "min_leaf"} < nested["tables"]["nested"][0].keys()


def test_the_usual_grid_on_show_is_the_one_that_is_searched():
    x, y = load_diabetes(return_X_y=True)
    lines = (f"{a},{b},{'uvwxyz'[k % 6]},{y[k]}\n" for k, (a, b) in enumerate(x[:60, :2]))
    source = table("a,b,level,y\n" + "".join(lines))
    start = project("resampling", source=source, view="tune", folds=2, model="svm")
    shown = start.control_states()["grid"].automatic
    assert result_of(start).json() == result_of(start.changed({"grid": shown})).json()


def test_each_model_has_its_own_grid():
    on_tree = tuning(grid="k=1,2").changed({"model": "tree"})
    assert (on_tree.study.grid, on_tree.changed({"model": "knn"}).study.grid) == ("", "k=1,2")


def test_cells_are_shown_as_they_finish():
    steps = tuning(model="gradient-boosting", grid="depth=1,2;rate=0.1,1;members=1,2").run()
    results = [step() for step in steps if not isinstance(step, Progress)]
    assert [len(mark(each.plot("grid"), "cells").left) for each in results] == [0, 2, 4, 6, 8, 8]


def test_a_step_beyond_the_rows_is_an_error_in_the_grid():
    with pytest.raises(InputError, match=r"grid: K = 400 is more"):
        result_of(tuning(grid="k=5,400"))
