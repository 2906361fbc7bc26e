"""Which class is positive, and what a measure means where there are more than two."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.datasets import load_wine
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_val_score

from learnscope.engine.data import table_source
from learnscope.engine.data.tables import roles
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.evaluation.roc import ThresholdCounts, macro_roc
from tests.engine.models.peers import UnbiasedLda as Lda
from tests.support import column, project, result_of, run, table


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"Down": 602, "Up": 648}, "Up"),
        ({"a": 40, "b": 60}, "b"),
        ({"a": 39, "b": 61}, "a"),
        ({"a": 61, "b": 39}, "b"),
        ({"TRUE": 90, "unknown": 10}, "TRUE"),
        ({"a": 30, "b": 20, "c": 50}, "b"),
        ({"a": 45, "b": 55, "absent": 0}, "b"),
    ],
)
def test_the_default_positive_class(counts, expected):
    classes = tuple(counts)
    values = np.append(np.repeat(np.arange(len(counts)), [*counts.values()]), np.nan)
    assert classes[roles.positive_class(classes, Variable("y", values, classes))] == expected


def test_the_positive_class_is_the_same_whichever_rows_are_judged():
    source = table("x,y\n" + "".join(f"{k},{'ab'[k % 20 > 8]}\n" for k in range(60)))
    few_a = table("x,y\n1,a\n" + "".join(f"{k},b\n" for k in range(10, 19)), "test.csv")
    test = table_source.TestTable(id="test", title="test", table=few_a.table)
    for upstream_study in ("knn", "regression", "ensembles", "resampling"):
        got = run("metrics", None, source.changed({"test": test}), metrics__source=upstream_study)
        assert got["values"]["positive"] == "b"
    assert run("resampling", None, source, measure="f1")["values"]["measure"] == "F₁ of “b”"


WINE_X, WINE_Y = load_wine(return_X_y=True)
WINE_X, NAMES = WINE_X[:, :2], np.array(["a", "b", "c"])
WINE = "u,v,y\n" + "".join(
    f"{u},{v},{y}\n" for (u, v), y in zip(WINE_X, NAMES[WINE_Y], strict=True)
)
FOLDS = StratifiedKFold(10, shuffle=True, random_state=1)


def on_wine(**changes):
    return project("resampling", None, table(WINE), model="lda", method="stratified", **changes)


@pytest.mark.parametrize(
    ("measure", "scoring", "label"),
    [
        ("auc", "roc_auc_ovr", "Macro AUC"),
        ("precision", "precision_macro", "Macro precision"),
        ("sensitivity", "recall_macro", "Macro sensitivity"),
        ("f1", "f1_macro", "Macro F₁"),
        ("average_precision", "average_precision", "Macro average precision"),
    ],
)
def test_resampling_averages_over_three_classes_as_scikit_learn_does(measure, scoring, label):
    if measure == "average_precision":
        scoring = metrics.make_scorer(
            metrics.average_precision_score, response_method="predict_proba"
        )
    expected = cross_val_score(Lda(), WINE_X, WINE_Y, cv=FOLDS, scoring=scoring)
    got = result_of(on_wine(measure=measure)).json()
    assert column(got["tables"]["splits"], "score") == pytest.approx(expected)
    assert got["values"]["measure"] == label


def test_a_chosen_class_is_set_against_the_rest_and_named():
    scorer = metrics.make_scorer(metrics.f1_score, labels=[1], average="macro")
    expected = cross_val_score(Lda(), WINE_X, WINE_Y, cv=FOLDS, scoring=scorer).mean()
    values = result_of(on_wine(measure="f1", positive="b")).json()["values"]
    assert (values["measure"], values["estimate"]) == ("F₁ of “b”", pytest.approx(expected))


@pytest.mark.filterwarnings("ignore:The least populated class")
def test_folds_that_lack_a_class_are_pooled_and_not_averaged_over_fewer():
    folds = StratifiedKFold(50, shuffle=True, random_state=1)
    shares = cross_val_predict(Lda(), WINE_X, WINE_Y, cv=folds, method="predict_proba")
    values = result_of(on_wine(measure="auc", folds=50)).json()["values"]
    expected = metrics.roc_auc_score(WINE_Y, shares, multi_class="ovr")
    assert (values["estimate"], values["sd"]) == (pytest.approx(expected), None)


def test_metrics_averages_over_three_classes_until_one_is_chosen():
    shares = cross_val_predict(Lda(), WINE_X, WINE_Y, cv=FOLDS, method="predict_proba")
    start = on_wine().on("metrics").changed({"source": "resampling", "view": "scores"})
    result = result_of(start)
    found = metrics.precision_recall_fscore_support(WINE_Y, shares.argmax(axis=1), average="macro")
    expected = dict(zip(("precision", "sensitivity", "f1"), found, strict=False)) | {
        "auc": metrics.roc_auc_score(WINE_Y, shares, multi_class="ovr"),
        "average_precision": metrics.average_precision_score(WINE_Y, shares),
    }
    got = {value.key: value for value in result.values}
    assert {key: got[key].value for key in expected} == pytest.approx(expected)
    assert all(got[key].label.startswith("Macro") for key in expected)
    assert got["positive"].value is None
    chosen = result_of(start.changed(result.notes[0].actions["b"]))
    auc = metrics.roc_auc_score(WINE_Y == 1, shares[:, 1])
    assert chosen.plot("roc").title == f"ROC curve of “b”, AUC = {auc:.3f}"


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=3, max_size=20))
def test_the_area_under_the_macro_curve_is_the_mean_area(rows):
    scores, actual = np.array(rows, dtype=float).T, np.arange(len(rows)) % 3
    x, y = macro_roc([ThresholdCounts.of(row, actual == k) for k, row in enumerate(scores)])
    areas = [metrics.roc_auc_score(actual == k, row) for k, row in enumerate(scores)]
    assert np.trapezoid(y, x) == pytest.approx(np.mean(areas))
