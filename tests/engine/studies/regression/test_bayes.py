"""Naive Bayes worked out, against arithmetic on Han and Kamber's table and against SciPy."""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import norm

from learnscope.engine.settings.fields import Place
from tests.support import column, mark, project, result_of, table


def worked(source=None, **changes):
    changes = {"model": "naive-bayes", "view": "working", **changes}
    return result_of(project("regression", None, source, **changes))


def buys(**changes):
    return worked(data="buys_computer", **{"query": "youth,medium,yes,fair", **changes})


def test_the_textbooks_product():
    result = buys(model__smoothing=0)
    tables = result.json()["tables"]
    no, yes = 3 / 5 * 2 / 5 * 1 / 5 * 2 / 5, 2 / 9 * 4 / 9 * 6 / 9 * 6 / 9
    products = np.array([no * 5 / 14, yes * 9 / 14])
    assert column(tables["factors"], "given_yes") == pytest.approx([2 / 9, 4 / 9, 6 / 9, 6 / 9])
    assert column(tables["classes"], "prior") == pytest.approx([5 / 14, 9 / 14])
    assert column(tables["classes"], "product") == pytest.approx(products)
    assert column(tables["classes"], "posterior") == pytest.approx(products / products.sum())
    assert column(tables["conditionals"], "count_no")[:3] == [0, 2, 3]
    assert mark(result.plot("product"), "0 1").terms == [("2", "9"), " = ", "0.2222"]


@pytest.mark.parametrize(
    ("smoothing", "terms"),
    [(1, [("2 + 1", "9 + 3"), " = ", "0.25"]), (0.5, [("2 + 0.5", "9 + 3·0.5"), " = ", "0.2381"])],
)
def test_smoothing_is_written_into_each_fraction(smoothing, terms):
    assert mark(buys(model__smoothing=smoothing).plot("product"), "0 1").terms == terms


def test_a_zero_count_is_named_and_can_be_corrected():
    result = buys(model__smoothing=0, query="middle_aged,low,no,fair")
    assert result.json()["values"]["probability"] == 1
    assert "rules out “no”" in result.notes[0].text
    assert [*result.notes[0].actions.values()] == [{"model.smoothing": 1}]


def test_zero_over_zero_is_said_to_be_a_limit():
    source = table("u,v,y\np,s,a\np,s,a\nq,t,b\n")
    result = worked(source, target="y", model__smoothing=0, query="p,t")
    assert result.notes[0].is_warning
    # (2/3)·1·(α/2) against (1/3)·α·1
    assert result.json()["values"]["probability"] == pytest.approx(0.5)


def test_factors_follow_a_formulas_terms_in_order():
    source = table("x,g,y\n1,p,a\n2,p,a\n4,q,a\n3,q,b\n9,q,b\n")
    tables = worked(source, formula="y ~ log(x) + g", query="2,q").json()["tables"]
    logs = np.log([1, 2, 4])
    assert column(tables["factors"], "predictor") == ["log(x)", "g"]
    assert column(tables["factors"], "given_a") == pytest.approx(
        [norm.pdf(np.log(2), logs.mean(), logs.std(ddof=1)), 2 / 5]
    )
    assert column(tables["normals"], "mean") == pytest.approx([logs.mean(), np.log(27) / 2])


def test_many_factors_and_classes_and_a_product_too_small_for_a_float():
    x = np.random.default_rng(0).normal(size=(20, 40)) * 1e12
    lines = [",".join(f"x{n}" for n in range(40)) + ",y"]
    lines += [",".join(map(str, row)) + f",c{n % 5}" for n, row in enumerate(x)]
    result = worked(table("\n".join(lines)), target="y")
    classes, plot = result.json()["tables"]["classes"], result.plot("product")
    logs = np.array(column(classes, "log_product"))
    assert column(classes, "product") == [None] * 5
    assert column(classes, "posterior") == pytest.approx(softmax(logs))
    assert mark(plot, "line 6").text == "The other 34"
    assert f"e−{-np.floor(np.logaddexp.reduce(logs) / np.log(10)):.0f}" in plot.caption


def test_a_number_that_is_constant_in_a_class_is_named():
    result = worked(table("x,z,y\n1,5,a\n1,6,a\n2,7,b\n3,9,b\n"), target="y")
    assert result.notes[0].text.endswith("factors: x.")


@pytest.mark.parametrize("study", ["regression", "knn"])
def test_smoothing_is_in_sight_only_with_categories(study):
    for data, is_in_sight in [("buys_computer", True), ("iris", False)]:
        start = project(study, data=data, model="naive-bayes")
        state = start.study.control_states(start.data).get("model.smoothing")
        assert bool(state and state.place is Place.MODEL) == is_in_sight
