import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from learnscope.engine.core.errors import InputError
from learnscope.engine.evaluation.confusion import ConfusionMatrix, Ratio
from learnscope.engine.evaluation.roc import ThresholdCounts
from learnscope.engine.results.marks import Equation, Quotient
from learnscope.engine.results.result import Press
from tests.support import column, mark, project, result_of, run, table


def test_the_lectures_matrix():
    got = run("metrics", "lecture")
    expected = {
        "accuracy": 0.9542,
        "sensitivity": 6954 / 7000,
        "specificity": 2588 / 3000,
        "precision": 6954 / 7366,
        "npv": 2588 / 2634,
        "f1": 0.9681191703,
        "kappa": 0.8870140122,
        "mcc": 0.8906518743,
    }
    assert {key: got["values"][key] for key in expected} == pytest.approx(expected)
    assert column(got["tables"]["matrix"], "recognition") == pytest.approx(
        [0.9934, 0.8627], abs=5e-5
    )


@given(st.integers(0, 10**6), st.integers(2, 6))
def test_every_measure_equals_scikit_learns(seed, classes):
    counts = np.random.default_rng(seed).integers(1, 30, (classes, classes))
    actual, predicted = (
        np.repeat(index.ravel(), counts.ravel()) for index in np.indices(counts.shape)
    )
    expected = {
        "accuracy": metrics.accuracy_score(actual, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(actual, predicted),
        "kappa": metrics.cohen_kappa_score(actual, predicted),
        "mcc": metrics.matthews_corrcoef(actual, predicted),
        "f1": metrics.f1_score(actual == 0, predicted == 0),
        "specificity": metrics.recall_score(actual != 0, predicted != 0),
    }
    for average in ("macro", "weighted"):
        scores = metrics.precision_recall_fscore_support(actual, predicted, average=average)
        expected |= {
            f"{average}_{name}": s
            for name, s in zip(("precision", "sensitivity", "f1"), scores, strict=False)
        }
    got = run("metrics", matrix=counts.tolist())["values"]
    assert {key: got[key] for key in expected} == pytest.approx(expected)


@given(
    st.lists(st.sampled_from([0, 0, 1, 10**12]), min_size=4, max_size=4),
    st.sampled_from(["matrix", "more", "averages"]),
)
def test_a_measure_is_in_range_or_undefined_with_a_reason(cells, view):
    for value in result_of(project("metrics", matrix=[cells[:2], cells[2:]], view=view)).values:
        if isinstance(value.value, float) and value.key not in {"cost", "prevalence"}:
            assert (
                "Undefined" in value.help if np.isnan(value.value) else abs(value.value) <= 1 + 1e-9
            )


def test_an_undefined_class_is_never_averaged_in():
    got = run("metrics", matrix="0,2;0,3", view="averages")
    assert (got["values"]["precision"], got["values"]["macro_precision"]) == (None, 0.6)
    assert "left out" in got["notes"][0]


@pytest.mark.parametrize(("count", "total"), [(0, 7), (3, 10), (46, 7000), (5, 5)])
def test_wilson_intervals_equal_statsmodels(count, total):
    expected = proportion_confint(count, total, method="wilson")
    assert Ratio(count, total).wilson_interval() == pytest.approx(expected, abs=1e-12)


def test_a_formula_has_the_users_numbers_and_lights_its_cells():
    result = result_of(project("metrics", matrix="5,1;2,9", measure="precision"))
    equation = next(
        m for m in result.plots[1].marks if isinstance(m, Equation) and m.key == "precision"
    )
    assert equation.terms == [
        Quotient("TP", "TP + FP"),
        " = ",
        Quotient("5", "5 + 2"),
        " = ",
        "0.7143",
    ]
    lit = mark(result.plots[0], "below")
    assert list(zip(np.ceil(lit.bottom), np.ceil(lit.left), strict=True)) == [(0, 0), (1, 0)]


def test_prevalence_follows_bayes_rule_and_voids_the_intervals_that_depend_on_it():
    got = run("metrics", matrix="90,10;20,80", prevalence=0.01)
    assert got["values"]["sensitivity"] == pytest.approx(0.9)
    assert got["values"]["precision"] == pytest.approx(0.009 / (0.009 + 0.2 * 0.99))
    lows = {row["measure"]: row["low"] for row in got["tables"]["measures"]}
    assert (lows["Specificity"], lows["Precision"]) == (Ratio(80, 100).wilson_interval()[0], "")


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=2, max_size=30))
def test_curves_with_ties_equal_scikit_learns(cases):
    scores, labels = map(np.array, zip(*[*cases, (3, True), (2, False)], strict=True))
    ranking = ThresholdCounts.of(scores.astype(float), labels)
    assert ranking.auc == pytest.approx(metrics.roc_auc_score(labels, scores))
    assert ranking.average_precision == pytest.approx(
        metrics.average_precision_score(labels, scores)
    )
    costs = {
        t: 3 * (labels & (scores < t)).sum() + (~labels & (scores >= t)).sum() for t in range(8)
    }
    threshold = ranking.threshold_for(ranking.least_cost(3, 1))
    assert costs[np.ceil(threshold)] == min(costs.values())
    by_hand = ConfusionMatrix.of(1.0 * ~labels, 1.0 * (scores < 2.5), 2, 0)
    assert ranking.confusion(ranking.step_at(2.5)).outcomes == by_hand.outcomes


def test_dear_misses_lower_the_cheapest_threshold_and_dear_alarms_raise_it():
    cancer, spam = (
        run("metrics", name)["values"]["least_cost_threshold"] for name in ("cancer", "spam")
    )
    assert cancer < 0.5 < spam


@pytest.mark.parametrize(
    ("labels", "changes", "positive"),
    [
        ("0,0,1,1,1", {}, "1"),
        ("No,Yes,Yes", {}, "Yes"),
        ("ham,ham,spam", {}, "spam"),
        ("a,b,b", {"positive": "B"}, "b"),
    ],
)
def test_the_positive_class(labels, changes, positive):
    data = table(
        "truth,guess\n" + "".join(f"{label},{label.upper()}\n" for label in labels.split(","))
    )
    got = run("metrics", None, data, **changes)
    assert (got["values"]["positive"], got["values"]["accuracy"]) == (positive, 1)
    assert got["tables"]["matrix"][0]["actual"] == positive


def test_probabilities_given_as_predictions_are_scores():
    data = table("a,b\n1,0.8\n1,0.5\n0,0.5\n0,0.2\n")
    got = run("metrics", None, data, actual="a", predicted="b")["values"]
    assert (got["auc"], got["sensitivity"], got["specificity"]) == (0.875, 1, 0.5)


def test_numeric_errors_equal_arithmetic_and_follow_a_dragged_point():
    start = project("metrics", None, table("y,fit\n3,2.5\n5,5\n2,4\n8,7\n7,10\n,1\n"))
    result = result_of(start)
    expected = {"mean_error": -0.7, "mae": 1.3, "mse": 2.85, "rmse": 2.85**0.5, "rae": 0.65}
    expected |= {"rse": 14.25 / 26, "rrse": (14.25 / 26) ** 0.5, "r2": 1 - 14.25 / 26}
    assert result.json()["values"] == pytest.approx(expected)
    assert "1 of 6" in result.notes[0].text
    moved = start.changed(result.plots[0].grab(Press(5, 5, 0.1, 0.1))(Press(5, 15, 0.1, 0.1)))
    values = result_of(moved).json()["values"]
    assert (values["mae"], values["mse"]) == pytest.approx((3.3, 22.85))


def test_relative_errors_of_a_constant_response_are_undefined():
    got = run(
        "metrics", None, table("y,fit\n0.1,1.5\n0.1,2.5\n0.1,3.5\n"), actual="y", predicted="fit"
    )
    assert got["values"]["r2"] is None


def test_another_tabs_model_is_judged_as_it_stands():
    start = project("knn", data="breast_cancer_wisconsin", model__k=4)
    borrowed = start.on("metrics").changed({"source": "knn"})
    values = result_of(borrowed).json()["values"]
    assert values["error_rate"] == pytest.approx(result_of(start).json()["values"]["test_error"])
    assert values["positive"] == "malignant"
    assert not borrowed.runs_as(borrowed.changed({"knn.model.k": 5}))


def test_names_and_counts_of_a_typed_matrix_follow_one_another():
    assert project("metrics", classes="a,b,c").study.matrix == (
        (6954, 46, 0),
        (412, 2588, 0),
        (0, 0, 0),
    )
    assert project("metrics", matrix="1,0,0;0,1,0;0,0,1").study.classes == ("A", "B", "C")


@pytest.mark.parametrize(
    ("text", "changes", "cause"),
    [
        ("", {"matrix": "5,-1;2,3"}, "negative"),
        ("", {"matrix": "1,2,3;4,5,6"}, "as many columns as rows"),
        ("", {"classes": "a,a"}, "different names"),
        ("", {"matrix": "0,0;1,2", "prevalence": 0.5}, "both classes"),
        ("truth,guess\nyes,1\nno,0\n", {}, "share no label"),
        ("truth,guess\na,a\nb,a\n", {"positive": "c"}, "not one of the classes"),
        ("truth,s\na,x\nb,y\n", {"score": "s"}, "not scores"),
    ],
)
def test_refusals(text, changes, cause):
    with pytest.raises(InputError, match=cause):
        run("metrics", None, table(text) if text else None, **changes)
