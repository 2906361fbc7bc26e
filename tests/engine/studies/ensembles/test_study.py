import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble
from sklearn.datasets import load_breast_cancer, make_classification, make_friedman1
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.rows import Rows
from learnscope.engine.evaluation.splits import bootstrap_draws
from learnscope.engine.models.discriminant import Lda
from learnscope.engine.models.ensembles import tree_series
from learnscope.engine.models.ensembles.bagging import Bagging, Forest
from learnscope.engine.models.ensembles.boosting import AdaBoost, GradientBoosting
from learnscope.engine.models.ensembles.voting import Vote
from learnscope.engine.models.neighbours.model import Knn
from learnscope.engine.models.trees.model import Tree
from learnscope.engine.runtime import threads
from tests.support import column, mark, project, result_of, run, table


def labelled(seed, classes, rows=300):
    x, y = make_classification(rows, 6, n_informative=4, n_classes=classes, random_state=seed)
    # scikit-learn's trees see single precision.
    return Rows(x.astype(np.float32).astype(float), y, tuple("abcde"[:classes]), seed=seed)


@pytest.mark.parametrize(("seed", "classes"), [(0, 2), (1, 3), (2, 4)])
def test_adaboost_equals_scikit_learns_member_by_member(seed, classes):
    rows, steps = labelled(seed, classes), range(1, 26)
    peer = ensemble.AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=1), n_estimators=25, random_state=0
    ).fit(rows.x, rows.y)
    fit = AdaBoost(members=25).fit(rows)
    assert [member.error for member in fit.members] == pytest.approx(peer.estimator_errors_)
    assert [member.weight for member in fit.members] == pytest.approx(peer.estimator_weights_)
    np.testing.assert_array_equal(
        fit.predict(rows.x, steps).values, list(peer.staged_predict(rows.x))
    )


def test_adaboosts_members_on_the_breast_cancer_table():
    got = run(
        "ensembles", data="breast_cancer_wisconsin", holdout=0, model="adaboost", model__members=10
    )
    peer = ensemble.AdaBoostClassifier(n_estimators=10, random_state=0).fit(
        *load_breast_cancer(return_X_y=True)
    )
    assert column(got["tables"]["members"], "error") == pytest.approx(peer.estimator_errors_)
    assert got["values"]["train_error"] == pytest.approx(0.0193321617)


@pytest.mark.parametrize("classes", [2, 3])
def test_gradient_boosting_of_classes_equals_scikit_learns_member_by_member(classes):
    rows = labelled(4, classes)
    # Two splits are exactly as good here, and the seed decides which scikit-learn takes.
    peer = ensemble.GradientBoostingClassifier(
        n_estimators=20, max_depth=2, min_samples_leaf=8, random_state=0
    ).fit(rows.x, rows.y)
    fit = GradientBoosting(members=20, base=Tree(depth=2, min_leaf=8)).fit(rows)
    shares = fit.predict(rows.x, range(1, 21)).probabilities.transpose(1, 2, 0)
    np.testing.assert_allclose(shares, list(peer.staged_predict_proba(rows.x)), atol=1e-9)


def test_gradient_boosting_of_numbers_equals_scikit_learns_member_by_member():
    x, y = make_friedman1(200, random_state=0)
    peer = ensemble.GradientBoostingRegressor(
        n_estimators=30, learning_rate=0.3, random_state=0
    ).fit(x, y)
    fit = GradientBoosting(members=30, rate=0.3).fit(Rows(x, y))
    np.testing.assert_allclose(fit.predict(x, range(1, 31)).values, list(peer.staged_predict(x)))


@pytest.mark.parametrize("voting", ["hard", "soft"])
def test_a_weighted_vote_equals_scikit_learns(voting):
    rows = labelled(5, 3)
    rows = Rows(rows.x[:, :3], rows.y, rows.classes)
    voters = [
        ("a", GaussianNB()),
        ("b", LinearDiscriminantAnalysis()),
        ("c", DecisionTreeClassifier(max_depth=3, random_state=0)),
    ]
    peer = make_pipeline(
        StandardScaler(), ensemble.VotingClassifier(voters, voting=voting, weights=[2, 1, 1.5])
    )
    fit = Vote(voters="naive-bayes,lda,tree", voting=voting, weights="2,1,1.5").fit(rows)
    np.testing.assert_array_equal(
        fit.predict(rows.x, [0]).values[0], peer.fit(rows.x, rows.y).predict(rows.x)
    )


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(1, 6))
def test_bagging_and_its_out_of_bag_error_equal_a_plain_loop(seed, members):
    changes = {"data__size": 25, "seed": seed, "model__base": "knn", "model__members": members}
    start = project("ensembles", data="curve", **changes)
    rows, got = start.study.scene(start.data).training, result_of(start).json()
    draws = np.array([next(bootstrap_draws(25, seed, first)) for first in range(members)])
    fits = np.array(
        [
            Knn().fit(rows.take(np.repeat(np.arange(25), d))).predict(rows.x, [5]).values[0]
            for d in draws
        ]
    )
    judged = (draws == 0).any(axis=0)
    out_of_bag = (fits * (draws == 0)).sum(axis=0)[judged] / (draws == 0).sum(axis=0)[judged]
    assert got["values"]["train_error"] == pytest.approx(np.mean((fits.mean(axis=0) - rows.y) ** 2))
    assert got["values"]["oob_error"] == pytest.approx(np.mean((out_of_bag - rows.y[judged]) ** 2))
    assert judged.all() or got["notes"][0].endswith(f": {(~judged).sum()} of 25 rows.")


@pytest.mark.parametrize("model", [Forest(members=12), GradientBoosting(members=12)])
def test_the_result_is_the_same_on_any_number_of_threads(monkeypatch, model):
    monkeypatch.setattr(threads, "_FEWEST_PARALLEL_CELLS", 0)
    monkeypatch.setattr(tree_series, "_CELLS_A_CALL", 0)
    rows, shares, pooled, submit = labelled(6, 3), [], [], threads.submit
    monkeypatch.setattr(threads, "submit", lambda *task: pooled.append(task) or submit(*task))
    for count in (1, 2, 5):
        monkeypatch.setenv("LEARNSCOPE_THREADS", str(count))
        pooled.clear()
        shares.append(model.fit(rows).predict(rows.x, range(1, 13)).probabilities)
        assert len(pooled) >= 4 if count > 1 else not pooled
    np.testing.assert_array_equal(shares[1:], [shares[0]] * 2)


@pytest.mark.parametrize("base", [Tree(), Knn(k=1), Lda()])
def test_a_class_that_a_bootstrap_sample_lacks_keeps_its_place(base):
    x, y = (
        np.array([[0.0], [1], [2], [3], [50], [97], [98], [99], [100]]),
        np.array([0] * 4 + [1] + [2] * 4),
    )
    votes = Bagging(base=base, members=60).fit(Rows(x, y, ("a", "b", "c"))).predict(x, [60])
    assert votes.values[0].tolist() == y.tolist()
    assert votes.probabilities[1, 0, 4] < 0.9


def test_a_perfect_member_ends_boosting_and_decides_alone():
    got = run("ensembles", None, table("x,y\n1,a\n2,a\n3,b\n4,b\n"), model="adaboost")
    assert (got["values"]["members_used"], got["values"]["train_error"]) == (1, 0)
    assert "no mistakes" in got["notes"][0]
    rows = labelled(0, 2, rows=24)
    fit = AdaBoost(base=Tree(depth=3)).fit(rows)
    assert fit.members[-1].error == 0 < fit.members[0].error
    assert fit.members[-1].weight > sum(member.weight for member in fit.members[:-1])


@pytest.mark.parametrize("by", ["reweighting", "resampling"])
def test_a_useless_member_ends_boosting(by):
    got = run(
        "ensembles",
        None,
        table("u,v,y\n0,0,a\n1,1,a\n0,0,b\n1,1,b\n"),
        model="adaboost",
        model__by=by,
    )
    assert (got["values"]["members_used"], got["values"]["train_error"]) == (1, 0.5)
    assert "no better than chance" in got["notes"][0]


def test_the_row_weights_shown_are_those_that_the_member_was_judged_by():
    result = result_of(project("ensembles", "adaboost"))
    panel = {mark.key: mark for mark in result.plots[0].panels[0].marks}
    assert sum(panel[f"rows {k}"].weights.sum() for k in (0, 1)) == pytest.approx(1)
    assert panel["wrong"].weights.sum() == pytest.approx(
        result.json()["tables"]["members"][6]["error"]
    )


def test_adaboosts_row_weights_worked_by_hand():
    """The first stump errs on 3 rows of 10. They go to 1/6 each, and the others to 1/14."""
    source = table("x,y\n" + "".join(f"{x},{y}\n" for x, y in enumerate("aaabbbbaaa")))
    plot = result_of(project("ensembles", None, source, model="adaboost", shown=2)).plots[0]
    weights = np.concatenate([mark(plot, f"rows {k}").numbers()["weight"] for k in (0, 1)])
    assert np.sort(weights) == pytest.approx([1 / 14] * 7 + [1 / 6] * 3)


def test_a_rows_weight_in_bagging_is_its_number_of_draws():
    plot = result_of(project("ensembles", data="iris", holdout=0, model__members=1)).plots[0]
    found = np.full(150, np.nan)
    for key in ("rows 0", "rows 1", "rows 2", "left out"):
        found[mark(plot, key).rows - 1] = mark(plot, key).weights
    np.testing.assert_array_equal(found, next(bootstrap_draws(150, 1)))


def test_the_residuals_shown_are_those_of_the_members_before():
    shown = mark(result_of(project("ensembles", "residuals", shown=4)).plots[0], "rows").y
    assert np.mean(shown**2) == pytest.approx(
        run("ensembles", "residuals", shown=3)["values"]["train_error"]
    )


def test_a_step_of_the_player_equals_a_smaller_ensemble():
    assert run("ensembles", shown=17)["values"] == run("ensembles", model__members=17)["values"]


def test_with_noisy_labels_bagging_holds_up_and_boosting_overfits():
    bagging, *boosted = run("ensembles", "noise")["tables"]["contest"]
    assert bagging["test_error"] < bagging["least_test_error"] + 0.015
    assert all(row["test_error"] > row["least_test_error"] + 0.04 for row in boosted)


def test_bagging_cuts_variance_and_boosting_cuts_bias():
    bagging, boosting = (
        run("bias-variance", name, view="tradeoff", repeats=20)["tables"]["over_x"]
        for name in ("bagging", "boosting")
    )
    assert bagging[-1]["variance"] < 0.65 * bagging[0]["variance"]
    assert boosting[-1]["bias_squared"] < 0.1 * boosting[0]["bias_squared"]


def test_irrelevant_attributes_have_no_importance():
    rows = run("ensembles", data="moons", irrelevant=3, model__members=30, view="importance")[
        "tables"
    ]["importance"]
    assert set(column(rows[:2], "predictor")) == {"x₁", "x₂"}
    assert all(abs(row["importance"]) < 0.02 for row in rows[2:])


def test_memory_does_not_grow_as_members_times_rows_times_classes():
    rows = labelled(7, 4, rows=5000)
    tracemalloc.start()
    AdaBoost(members=300).fit(rows).predict(rows.x, [300])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * 5000 * 4 / 2


@pytest.mark.parametrize(
    ("changes", "field", "cause"),
    [
        ({"data": "diabetes", "model": "adaboost"}, "model", "needs classes"),
        ({"model__base": "linear"}, "model.base", "taken as classes"),
        ({"model": "vote", "model__weights": "1,2"}, "model.weights", "3 voters"),
        (
            {"data": "curve", "data__size": 200_000, "model__members": 5000},
            "model.members",
            "fit in memory",
        ),
    ],
)
def test_refusals_name_their_field(changes, field, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        run("ensembles", **changes)
    assert refusal.value.field == field


def test_the_player_gives_the_importance_of_the_members_so_far():
    def importance(**changes):
        return run("ensembles", view="importance", **changes)["tables"]["importance"]

    assert importance(model__members=9, shown=2) == importance(model__members=2)
    assert importance(model__members=9, shown=2) != importance(model__members=9)


def test_a_forests_baseline_is_a_tree_on_all_columns_and_is_named_so():
    start = project("ensembles", model="forest", model__members=3, model__columns=1)
    baseline = next(each for each in result_of(start).values if each.key == "single_error")
    scene = start.study.scene(start.data)
    test_set, tree = scene.test_set(100), Tree(depth=None)
    predicted = tree.fit(scene.training).predict(test_set.points, [tree.complexity]).values[0]
    assert baseline.label == "Tree, no ensemble"
    assert baseline.value == pytest.approx(test_set.error(predicted))
