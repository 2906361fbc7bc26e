"""Scores and predictions where tuning, kept models, thresholds and test rows meet."""

import numpy as np
import pytest
from sklearn import model_selection as ms
from sklearn.ensemble import VotingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier

import learnscope
from learnscope.engine.data.problem import problem
from learnscope.engine.export.predictions.columns import export_table
from learnscope.engine.export.predictions.rows import predicted_rows
from learnscope.engine.project.presets import preset
from learnscope.engine.project.request import project_for
from learnscope.engine.project.saving.packing import project_bytes
from learnscope.engine.project.saving.unpacking import open_project
from learnscope.engine.runtime.progress import run_to_end
from tests.support import project, result_of, table_of

RANDOM = np.random.default_rng(2)
X, Y = RANDOM.normal(size=(60, 2)), RANDOM.normal(size=60)
NOISE = table_of(a=X[:, 0], b=X[:, 1], y=Y)
TUNED = "tuned(knn(standardize=no), grid='k=5..20', name=near)"


def asked(study, data=NOISE, **changes):
    changes = {key.replace("__", "."): raw for key, raw in changes.items()}
    return run_to_end(project_for(study, {"data": data, **changes}))


def is_marked(work):
    return any("so flattered" in note.text for note in work.model_notes)


def predicted(work):
    return export_table(run_to_end(predicted_rows(work)), "prediction").columns[0].cells


def test_a_vote_tunes_its_voters_inside_each_split_as_scikit_learn_does():
    work = asked("resampling", keep=f"{TUNED},linear", model="vote", view="compare", folds=3)
    rows = result_of(work).json()["tables"]["ranking"]
    outer, inner = (ms.KFold(k, shuffle=True, random_state=1) for k in (3, 5))
    mse = "neg_mean_squared_error"
    search = ms.GridSearchCV(
        KNeighborsRegressor(), {"n_neighbors": range(5, 21)}, cv=inner, scoring=mse
    )
    peer = VotingRegressor([("near", search), ("line", LinearRegression())])
    expected = -ms.cross_val_score(peer, X, Y, cv=outer, scoring=mse).mean()
    (vote,) = (row for row in rows if row["model"].startswith("Vote"))
    assert vote["estimate"] == pytest.approx(expected)
    assert not is_marked(work)
    assert is_marked(work.changed({"rivals": "tree"}))
    assert is_marked(work.changed({"view": "estimate"}))


def test_a_tuned_model_is_marked_wherever_its_own_rows_score_it():
    work = asked("resampling", keep=TUNED, model="near")
    assert is_marked(work)
    assert not is_marked(work.changed({"model.k": 1}))
    assert not is_marked(work.changed({"view": "compare"}))
    assert is_marked(work.changed({"view": "compare", "rivals": "tree"}))


def test_a_model_in_use_stays_known_as_tuned_though_it_was_never_kept(tmp_path):
    used = asked("resampling", use=TUNED)
    (path := tmp_path / "a.learnscope").write_bytes(project_bytes(used))
    for work in used, run_to_end(open_project(path)):
        held_out = work.changed({"holdout": 0.3})
        assert (is_marked(work), is_marked(held_out)) == (False, True)
        assert is_marked(work.on("metrics").changed({"source": "regression"}))
        assert not is_marked(held_out.changed({"data.test_where": "a > 1"}))


def test_a_command_tunes_without_the_holdout():
    test = problem(NOISE, False, 0.5, 1).test.numbers
    changed = table_of(a=X[:, 0], b=X[:, 1], y=np.where(np.isin(range(60), test), 50 * X[:, 0], Y))
    first, second = (
        asked("regression", data, model=TUNED, holdout=0.5) for data in (NOISE, changed)
    )
    assert first.study.model == second.study.model
    assert not is_marked(first)
    assert asked("regression", changed, model=TUNED).study.model != first.study.model


@pytest.mark.parametrize("view", ["estimate", "compare"])
def test_a_threshold_is_said_to_flatter(view):
    work = project("resampling", data="iris", positive="virginica", model="lda", rivals="qda")
    for threshold in None, 0.3:
        notes = result_of(work.changed({"view": view, "threshold": threshold})).notes
        assert any("threshold that was chosen" in note.text for note in notes) == bool(threshold)


def test_a_preset_shows_its_own_voters_whatever_is_kept():
    work = preset("ensembles", "vote").applied(project("ensembles", keep="lda,qda"))
    assert [each.model.id for each in work.study.model.voters] == ["knn", "tree", "logistic"]
    assert len(work.kept) == 2


@pytest.mark.parametrize("positive", ["p", "q"])
def test_a_tie_goes_to_the_first_class_whichever_is_positive(positive):
    x, y = [0.0, 0, 1, 1, 1], [*"pqqqq"]
    train, test = table_of(x=x, y=y), table_of(x=[0.0, 1])
    work = asked("regression", train, data__test=test, target="y", positive=positive, model="tree")
    peer = DecisionTreeClassifier().fit(np.c_[x], y)
    assert list(predicted(work)) == list(peer.predict([[0], [1]]))


@pytest.mark.parametrize("positive", ["", "setosa"])
def test_logistic_regression_of_many_classes_is_used_as_it_was_scored(positive):
    work = project("resampling", data="iris", positive=positive, data__test_where="sepal_width > 3")
    scored = predicted(work.changed({"model": "logistic"}))
    assert list(predicted(work.changed({"use": "logistic"}))) == list(scored)
    assert len({*scored}) == 3


def test_a_threshold_holds_though_the_test_table_has_another_class():
    train = table_of(a=X[:, 0], y=np.where(Y > 0, "yes", "no"))
    test = table_of(a=[0.0, 1, 2], y=["yes", "no", "maybe"])
    for study in "knn", "resampling":
        work = asked(study, train, data__test=test, target="y", model="lda", threshold=0.01)
        assert list(predicted(work)) == ["yes"] * 3


def test_a_class_with_only_test_rows_is_not_the_positive_one():
    where = 'species == "Chinstrap" | body_mass_g > 5500'
    result = learnscope.run(
        "regression", data="penguins", target="species", model="lda", data__test_where=where
    )
    assert result.values["positive"] == "Gentoo"


def test_cars_with_one_engine_are_no_copies():
    cars = project("regression", data="auto_mpg", features="displacement,horsepower")
    targets = ("mpg", "cylinders", "origin")
    assert not any(cars.changed({"target": name}).data.copies_apart for name in targets)
