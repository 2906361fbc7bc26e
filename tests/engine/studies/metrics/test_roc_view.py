import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score, roc_curve

from learnscope.engine.project.project import Project
from tests.support import column, mark, project, result_of, table

SCORED = "actual,score\nyes,0.9\nyes,0.8\nno,0.7\nyes,0.6\nno,0.6\nno,0.2\nno,0.1\n"


def roc(text, **changes):
    return result_of(project("metrics", None, table(text), view="roc", **changes))


@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.integers(0, 10**6))
def test_the_rows_are_scikit_learns_and_their_areas_add_up_to_the_auc(seed):
    is_yes, scores = np.arange(15) < 6, np.random.default_rng(seed).random(15).round(1)
    lines = [f"{'yes' if yes else 'no'},{s}" for yes, s in zip(is_yes, scores, strict=True)]
    rows = roc("\n".join(["actual,score", *lines])).json()["tables"]["thresholds"]
    fpr, tpr, thresholds = roc_curve(is_yes, scores, drop_intermediate=False)
    assert column(rows, "threshold") == [None, *thresholds[1:]]
    expected = {"tpr": tpr, "fpr": fpr, "tp": 6 * tpr, "fp": 9 * fpr}
    expected |= {"fn": 6 - 6 * tpr, "tn": 9 - 9 * fpr}
    for key, values in expected.items():
        assert column(rows, key) == pytest.approx(values)
    assert sum(column(rows, "area")) == pytest.approx(roc_auc_score(is_yes, scores))


def test_the_current_threshold_is_marked_and_worked_out():
    result = roc(SCORED, threshold=0.65)
    assert result.table("thresholds").columns[0].best == (3,)
    assert mark(result.plot("rates"), "FPR").terms[-2:] == [("1", "1 + 3"), " = 0.25"]


def test_counts_follow_a_chosen_prevalence():
    last = roc(SCORED, prevalence=0.1).json()["tables"]["thresholds"][-1]
    assert (last["tp"], last["fp"]) == pytest.approx((0.7, 6.3))


def test_other_views_stand_in_where_there_is_no_single_curve():
    assert roc("actual,score\nyes,0.9\nyes,0.4\n").plots[0].key == "matrix"
    many = Project("metrics").changed({"source": "knn", "data": "iris", "view": "roc"})
    assert result_of(many).plots[0].key == "roc-by-class"
