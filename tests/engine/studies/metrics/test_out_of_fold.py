"""Metrics never judges another tab's model on the rows that it was fitted to."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.datasets import load_diabetes, load_iris
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from learnscope.engine.data import table_source
from tests.support import column, mark, project, result_of, table

SHUFFLED = {"shuffle": True, "random_state": 1}
RANDOM = np.random.default_rng(0)
X, COINS = RANDOM.normal(size=(120, 3)), RANDOM.integers(0, 2, 120)


def table_of(x, y):
    lines = (f"{','.join(map(str, row))},{label}\n" for row, label in zip(x, y, strict=True))
    return table("a,b,c,y\n" + "".join(lines).replace("nan", ""))


def judged(upstream_study, source=None, **changes):
    start = project(upstream_study, None, source, **changes)
    return result_of(start.on("metrics").changed({"source": upstream_study}))


def accuracy(result):
    return result.json()["values"]["accuracy"]


@pytest.mark.parametrize("upstream_study", ["regression", "ensembles"])
@pytest.mark.parametrize("has_unlabelled_test", [False, True])
def test_a_forest_gets_no_credit_for_memorising_coins(upstream_study, has_unlabelled_test):
    source = table_of(X, COINS)
    if has_unlabelled_test:
        test = table_source.TestTable(
            id="new", title="new", table=table("a,b,c\n1,2,3\n4,5,6\n").table
        )
        source = source.changed({"test": test})
    result = judged(upstream_study, source, model="forest", model__members=15, holdout=0)
    assert 0.35 < accuracy(result) < 0.65
    assert "out of fold" in result.plot("matrix").title
    assert any("10-fold cross-validation" in note.text for note in result.notes)


def test_the_folds_equal_a_pipeline_that_imputes_and_scales_inside_each():
    y = 1 * (X[:, 0] + COINS > 0.5)
    x = np.where(np.random.default_rng(1).random(X.shape) < 0.2, np.nan, X)
    peer = make_pipeline(SimpleImputer(), StandardScaler(), KNeighborsClassifier(5))
    folds = ms.StratifiedKFold(10, **SHUFFLED)
    shares = ms.cross_val_predict(peer, x, y, cv=folds, method="predict_proba")[:, 1]
    result = judged("knn", table_of(x, y), holdout=0, model__k=5, data__missing="impute")
    assert accuracy(result) == pytest.approx(np.mean((shares > 0.5) == y))
    assert result.json()["values"]["auc"] == pytest.approx(metrics.roc_auc_score(y, shares))


def test_numbers_are_predicted_out_of_fold_and_keep_their_rows():
    x, y = load_diabetes(return_X_y=True, scaled=False)
    expected = ms.cross_val_predict(LinearRegression(), x, y, cv=ms.KFold(10, **SHUFFLED))
    points = mark(judged("regression", data="diabetes").plot("predicted"), "rows")
    assert points.y == pytest.approx(expected[points.rows - 1])
    assert len(points.rows) == len(y)


def test_one_class_against_the_rest_stays_so_in_the_folds():
    x, y = load_iris(return_X_y=True)
    peer, folds = LogisticRegression(C=np.inf, tol=1e-8), ms.StratifiedKFold(10, **SHUFFLED)
    expected = ms.cross_val_predict(peer, x[:, :3], y == 1, cv=folds)
    source = table_of(x[:, :3], np.array([*"pqr"])[y])
    result = judged("regression", source, model="logistic", positive="q")
    assert column(result.json()["tables"]["matrix"], "actual") == ["q", "not q"]
    assert accuracy(result) == pytest.approx(np.mean(expected == (y == 1)))


def test_few_rows_get_fewer_folds_and_a_complexity_that_fits_them():
    source = table_of(X[:8], [*"ababababab"][:8])
    result = judged("knn", source, holdout=0, model__k=8)
    assert "K = 6" in result.plot("matrix").title
    assert "4-fold" in result.notes[0].text
    bagged = judged("ensembles", source, holdout=0, model__base="knn", model__base__k=8)
    assert sum(column(bagged.json()["tables"]["matrix"], "total")) == 8


def test_only_the_members_shown_vote_and_label_noise_spoils_only_the_training_rows():
    source = table_of(X, 1 * (X[:, 0] > 0))
    usual = {"holdout": 0, "model": "forest"}
    first = judged("ensembles", source, model__members=20, shown=1, **usual)
    assert first.json() == judged("ensembles", source, model__members=1, **usual).json()
    assert accuracy(judged("ensembles", source, holdout=0, model__members=3, label_noise=1)) < 0.1


def test_test_rows_are_judged_as_they_are():
    result = judged("knn", table_of(X, COINS), holdout=0.25)
    assert sum(column(result.json()["tables"]["matrix"], "total")) == 30


def test_a_log_linear_model_says_that_it_is_judged_on_its_own_cells():
    source = table("g,h,n\na,x,10\na,y,20\nb,x,30\nb,y,45\n")
    plot = judged("regression", source, model="loglinear", model__order=1).plot("predicted")
    assert "cells that it was fitted to" in plot.title
    assert sorted(mark(plot, "rows").y) == pytest.approx(
        sorted(np.outer([30, 75], [40, 65]).ravel() / 105)
    )


def test_rows_that_are_tested_more_than_once_give_no_intervals():
    once, twice = (judged("resampling", method="repeated", repeats=count) for count in (1, 2))
    assert "low" in once.json()["tables"]["measures"][0]
    assert "low" not in twice.json()["tables"]["measures"][0]


@pytest.mark.parametrize(
    ("upstream_study", "changes"),
    [
        ("regression", {"model": "lda"}),
        ("regression", {"model": "lda", "holdout": 0.3}),
        ("resampling", {}),
        ("ensembles", {"model__members": 2}),
        ("knn", {}),
    ],
)
def test_the_other_tabs_notes_on_its_data_are_passed_on(upstream_study, changes):
    notes = judged(upstream_study, data="penguins", **changes).notes
    assert sum(" of 344 rows" in note.text for note in notes) == 1


@pytest.mark.parametrize(("data", "first"), [("iris", "knn"), ("diabetes", "regression")])
def test_a_plain_table_offers_first_a_tab_that_can_take_its_response(data, first):
    warning = project("metrics", data=data).changed({"source": "columns"}).data_warning
    assert next(iter(warning.actions.values())) == {"source": first}


@pytest.mark.parametrize(("data", "share"), [("breast_cancer_wisconsin", 0.37), ("moons", 0.5)])
def test_an_automatic_prevalence_rests_at_the_share_of_positive_rows(data, share):
    start = project("knn", data=data).on("metrics").changed({"source": "knn"})
    assert start.control_states()["prevalence"].automatic == share
    assert result_of(start).json()["values"]["prevalence"] == pytest.approx(share, abs=0.01)


def test_so_it_does_for_columns_of_predictions():
    start = project("metrics", None, table("actual,predicted\nyes,no\nno,no\nno,yes\nno,no\n"))
    assert start.control_states()["prevalence"].automatic == 0.25


GAPS = "x,actual,predicted\n" + "".join(
    f"{x}.5,{actual},{actual}\n" for x, actual in enumerate(["yes", "no", "no", "no"] * 10)
)


@pytest.mark.parametrize(
    "changes", [{"source": "columns"}, {"source": "regression"}], ids=["columns", "model"]
)
def test_rows_that_are_dropped_for_gaps_do_not_count_towards_it(changes):
    start = project("regression", None, table(GAPS + ",yes,\n" * 4), target="actual", features="x")
    start = start.on("metrics").changed(changes)
    assert start.control_states()["prevalence"].automatic == 0.25
    assert result_of(start).json()["values"]["prevalence"] == 0.25
