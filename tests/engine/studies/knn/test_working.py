"""The vote worked out, and the shortcut to the winner among many classes."""

import numpy as np
import pytest

from learnscope.engine.runtime import cache
from learnscope.engine.settings.fields import Place
from learnscope.engine.studies.knn import learner
from tests.support import column, mark, project, result_of, table

PAPER = "x1,x2,y\n7,7,bad\n7,4,bad\n3,4,good\n1,4,good\n"


def worked(text=PAPER, **changes):
    changes = {"query": "3,7", "model__standardize": False, "view": "working", **changes}
    return result_of(project("knn", None, table(text), **changes))


def test_votes_by_inverse_square():
    result = worked(model__weights="distance-squared")
    rows, weights = result.json()["tables"]["neighbours"], 1 / np.array([9, 13, 16])
    assert column(rows, "weight") == pytest.approx(weights)
    assert column(rows, "share") == pytest.approx(weights / weights.sum())
    plot = result.plot("working")
    assert mark(plot, "Votes(good)").terms[2] == [("1", "3²"), " + ", ("1", "3.606²")]
    good = weights[:2].sum()
    assert plot.numbers.columns[1].cells == pytest.approx(
        [3, 1 / 16, good, 1 / 16 / weights.sum(), good / weights.sum()]
    )


@pytest.mark.parametrize(
    ("changes", "terms"),
    [
        ({}, (["(3 − 3)²", " + ", "(7 − 4)²"],)),
        ({"model__metric": "manhattan"}, ["|3 − 3|", " + ", "|7 − 4|"]),
        (
            {"model__metric": "chebyshev", "query": "3,5"},
            ["max(", ["|3 − 3|", ", ", "|5 − 4|"], ")"],
        ),
        ({"model__standardize": True}, ([("(3 − 7)²", "3²"), " + ", ("(7 − 7)²", "1.5²")],)),
    ],
)
def test_the_nearest_distance_is_written_out(changes, terms):
    assert mark(worked(**changes).plot("working"), "d₁").terms[2] == terms


def test_ties_share_a_place_and_a_row_at_distance_zero_takes_all():
    line = "x,y\n0,a\n1,a\n-1,b\n"
    tied = worked(line, query=0, model__k=2).plot("working")
    assert mark(tied, "Votes(a)").terms[2:] == [["1", " + ", "0.5"], " = 1.5"]
    at_zero = worked(line, query=0, model__weights="distance-squared").plot("working")
    assert at_zero.numbers.columns[1].cells == [0, 1, 1]
    assert "distance 0" in at_zero.caption


def test_the_standardising_switch_is_in_sight_for_a_table_alone():
    of_table, mixture = project("knn", None, table(PAPER)), project("knn")
    assert of_table.study.control_states(of_table.data)["model.standardize"].place is Place.MODEL
    assert "model.standardize" not in mixture.study.control_states(mixture.data)


@pytest.mark.parametrize(
    "changes", [{}, {"formula": "y ~ u + I(v^2)", "model__weights": "distance"}]
)
def test_many_classes_give_the_same_with_and_without_the_shortcut(monkeypatch, changes):
    points = np.random.default_rng(0).integers(0, 7, (48, 2))
    text = "u,v,y\n" + "".join(f"{u},{v},c{n % 12}\n" for n, (u, v) in enumerate(points))
    results = []
    for few in (11, 12):
        monkeypatch.setattr(learner, "_FEW_CLASSES", few)
        cache.clear()
        results.append(result_of(project("knn", None, table(text), target="y", **changes)))
    quick, plain = results
    for plot, key, part in [("errors", "test", "y"), ("boundary", "regions", "winner")]:
        np.testing.assert_array_equal(
            getattr(mark(quick.plot(plot), key), part), getattr(mark(plain.plot(plot), key), part)
        )
