"""Choosing a model's threshold on out-of-fold scores, and the calibration of those scores."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split

import learnscope
from learnscope.engine.data.table_source import TestTable as SecondTable
from learnscope.engine.evaluation.calibration import ReliabilityCurve, binary_log_loss, brier_score
from learnscope.engine.evaluation.roc import ThresholdCounts
from learnscope.engine.project.project import Project
from learnscope.engine.results.result import Press
from tests.support import result_of, table_of

_RANDOM = np.random.default_rng(5)
_X = _RANDOM.normal(size=120).round(3)
_Y = np.where(_X + _RANDOM.normal(size=120) > 0.6, "yes", "no")
_TRAIN, _TEST = map(
    np.sort, train_test_split(np.arange(120), test_size=40, random_state=1, stratify=_Y)
)


def judging(study="regression", x=_X, **changes):
    work = Project(study).opened(table_of(x=x, y=_Y)).changed({"holdout": 1 / 3, **changes})
    return work.on("metrics").changed({"source": study, "rows": "training", "view": "scores"})


def choices(work):
    notes = result_of(work).notes
    return next((note.actions for note in notes if "Best accuracy" in note.actions), None)


def values(work):
    return result_of(work).json()["values"]


def test_each_choice_is_the_best_on_scikit_learns_out_of_fold_scores():
    x, y = _X[_TRAIN, None], _Y[_TRAIN] == "yes"
    folds = StratifiedKFold(10, shuffle=True, random_state=1)
    scores = cross_val_predict(LogisticRegression(C=1e12), x, y, cv=folds, method="predict_proba")[
        :, 1
    ]
    criteria = {
        "Best accuracy": lambda called: np.mean(called == y),
        "Best F₁": lambda called: 2 * (called & y).sum() / (called.sum() + y.sum()),
        "Youden’s J": lambda called: called[y].mean() - called[~y].mean(),
        "Least cost": lambda called: -5 * (y & ~called).sum() - (called & ~y).sum(),
    }
    work = judging().changed({"cost_fn": 5})
    for title, action in choices(work).items():
        chosen, criterion = work.changed(action), criteria[title]
        threshold = chosen.on("regression").study.model.threshold
        best = max(criterion(scores >= each) for each in scores)
        assert criterion(scores >= threshold) == pytest.approx(best)
        assert chosen.flat()["threshold"] == threshold
        assert chosen.study.threshold is None
    assert any("flattered" in note.text for note in result_of(chosen).notes)


@pytest.mark.parametrize(
    ("study", "changes"), [("regression", {}), ("knn", {}), ("ensembles", {"model.members": 5})]
)
def test_choosing_never_sees_the_test_rows(study, changes):
    poisoned = _X.copy()
    poisoned[_TEST] = -1e3 * _X[_TEST]
    clean, dirty = judging(study, **changes), judging(study, poisoned, **changes)
    assert choices(clean) == choices(dirty)
    assert values(clean) == values(dirty)
    assert values(clean.changed({"rows": "test"})) != values(dirty.changed({"rows": "test"}))

    def with_test_table(y):
        second = SecondTable(id="test", title="test", table=table_of(x=_X, y=y).table)
        return clean.changed({"data.test": second})

    assert choices(with_test_table(_Y)) == choices(with_test_table(_Y[::-1])) is not None


def test_test_rows_suggest_no_threshold_and_set_none():
    work = judging().changed({"rows": "test"}).changed({"threshold": 0.2})
    assert work.on("regression").study.model.threshold is None
    assert choices(work) is None
    assert values(work)["threshold"] == 0.2
    assert values(work)["least_cost_threshold"] is None
    plots = result_of(work).plots
    assert not any(mark.key == "cheapest" for plot in plots for mark in plot.marks)
    assert work.changed({"rows": "training"}).flat()["threshold"] is None


@pytest.mark.parametrize("plot", ["scores", "roc", "precision-recall"])
@pytest.mark.parametrize("corner", [-0.1, 1.1])
def test_a_drag_to_either_end_sets_a_threshold_that_the_model_takes(plot, corner):
    work, press = judging("knn", **{"model.k": 1}), Press(corner, corner, 0.01, 0.01)
    dragged = work.changed(result_of(work).plot(plot).grab(press)(press))
    assert 0 <= dragged.on("knn").study.model.threshold <= 1


@given(st.integers(0, 999), st.integers(2, 20), st.sampled_from([1, 2, 8]))
def test_calibration_equals_scikit_learns(seed, bins, decimals):
    random = np.random.default_rng(seed)
    scores = random.random(50).round(decimals)
    labels = np.append([True, False], random.random(48) < scores[2:])
    ranking = ThresholdCounts.of(scores, labels)
    curve, expected = (
        ReliabilityCurve.of(ranking, bins),
        calibration_curve(labels, scores, n_bins=bins),
    )
    assert np.array([curve.observed, curve.mean_score]) == pytest.approx(np.array(expected))
    assert brier_score(ranking) == pytest.approx(np.mean((scores - labels) ** 2))
    assert binary_log_loss(ranking) == pytest.approx(metrics.log_loss(labels, scores))
    step = 1 + seed % (len(ranking.thresholds) - 1)
    assert ranking.step_at(ranking.round_threshold_for(step)) == step


def test_an_svm_has_no_calibration_and_no_log_loss():
    work = judging(model="svm")
    assert "calibration" not in work.study.available_views(work.tab.input)
    shown = result_of(work.changed({"view": "calibration"}))
    assert shown.plots[0].key == "matrix"
    assert "no probabilities" in " ".join(shown.printed_notes)
    assert values(work)["log_loss"] is None
    assert values(work)["brier"] is None
    assert result_of(work).plot("scores").x.label == "Score (yes)"


def test_the_estimator_obeys_its_threshold():
    x, plain = _X[:, None], learnscope.estimator("logistic").fit(_X[:, None], _Y)
    low = learnscope.estimator("logistic", threshold=0.2).fit(x, _Y)
    assert (low.predict_proba(x) == plain.predict_proba(x)).all()
    assert ((low.predict(x) == "yes") == (plain.predict_proba(x)[:, 1] >= 0.2)).all()
    svm = learnscope.estimator("svm", threshold=0.2).fit(x, _Y)
    assert not hasattr(svm, "predict_proba")
    assert ((svm.predict(x) == "yes") == (svm.decision_function(x) >= 0)).all()
