"""What the KNN and Ensembles tabs say is true of the model and the data that they show."""

import numpy as np
import pytest

from learnscope.engine.core.errors import InputError
from learnscope.engine.data import table_source
from learnscope.engine.results.marks import Label
from learnscope.engine.runtime.progress import run_to_end
from learnscope.engine.teaching.explanation import explanation
from learnscope.engine.teaching.facts import Facts
from tests.support import column, mark, project, result_of, run, table

FEW = {"model__members": 4}
NUMBERS = table("u,v,y\n" + "".join(f"{k},{k * 7 % 11},{'abc'[k // 12]}\n" for k in range(36)))
CATEGORIES = table(
    "u,v,y\n" + "".join(f"{'pqr'[k % 3]},{'st'[k % 2]},{'ab'[k % 5 < 2]}\n" for k in range(36))
)


def words(chosen):
    """Everything on the tab and in its Explain panel."""
    result = result_of(chosen)
    texts = [value.label for value in result.values if value.headline]
    for plot in result.plots:
        marks = [each for panel in plot.panels for each in panel.marks]
        texts += [plot.title, plot.caption, plot.x.label, plot.y.label]
        texts += [each.text if isinstance(each, Label) else each.label for each in marks]
    for each in result.tables:
        texts += [each.name, each.title, *(column.label for column in each.columns)]
    texts += [block.text for block in explanation(Facts(chosen, result))]
    return " ".join(texts).lower()


@pytest.mark.parametrize("view", ["boundary", "compare"])
@pytest.mark.parametrize(
    ("model", "overfits"),
    [("bagging", False), ("forest", False), ("adaboost", True), ("gradient-boosting", True)],
)
def test_more_members_overfit_only_in_boosting(model, overfits, view):
    said = words(project("knn", None, NUMBERS, model=model, view=view, **FEW))
    assert ("overfit" in said) == ("best" in said) == overfits


@pytest.mark.parametrize("view", ["boundary", "predictions"])
@pytest.mark.parametrize("model", ["logistic", "lda", "qda", "naive-bayes", "tree", "svm"])
def test_a_single_model_has_no_vote_and_no_neighbours(model, view):
    said = words(project("knn", None, NUMBERS, model=model, view=view))
    assert "vote" not in said
    assert "neighbour" not in said


@pytest.mark.parametrize(("model", "name"), [("knn", "Vote share ({})"), ("lda", "Pr({})")])
def test_a_score_names_its_class(model, name):
    result = result_of(project("knn", None, NUMBERS, model=model, view="predictions"))
    labels = [column.label for column in result.table("predictions").columns]
    assert labels[-3:] == [name.format(each) for each in "abc"]
    shaded = result_of(project("knn", None, NUMBERS, model=model, shading="share"))
    assert mark(shaded.plots[0], "regions").score_name == name


@pytest.mark.parametrize("source", [NUMBERS, CATEGORIES])
def test_naive_bayes_has_a_normal_density_only_for_numbers(source):
    said = words(project("knn", None, source, model="naive-bayes"))
    assert ("normal" in said) == ("laplace" not in said) == (source is NUMBERS)


@pytest.mark.parametrize(
    ("data", "model"),
    [("iris", "gradient-boosting"), ("curve", "gradient-boosting"), ("curve", "bagging")],
)
def test_members_that_are_added_up_cast_no_votes(data, model):
    assert "vote" not in words(project("ensembles", data=data, model=model, **FEW))


def test_a_weight_at_distance_zero_is_not_called_one_over_d():
    assert "1/d" in words(project("knn", None, NUMBERS))
    assert "1/d" not in words(project("knn", None, CATEGORIES))


def test_a_thinned_list_of_neighbours_and_a_cut_curve_say_so():
    source = table("x,y\n" + "0,a\n0,b\n" * 1_250)
    result = result_of(project("knn", None, source, holdout=0))
    assert "2,000 rows stand for 2,500" in result.table("neighbours").title
    assert result.plot("errors").caption == "Computed up to K = 50, of 2,500."
    assert not result_of(project("knn", None, NUMBERS)).plot("errors").caption


def test_the_empty_canvas_exports_no_instruction():
    (plot,) = result_of(project("knn", data="blank")).plots
    assert "Click" in plot.hint
    assert "Click" not in plot.title + plot.caption


def test_the_numbers_of_the_votes_are_running_shares():
    plot = result_of(project("ensembles", None, NUMBERS, model__members=9)).plot("votes")
    _members, *shares, picked = (np.array(column.cells) for column in plot.numbers.columns)
    running = [np.cumsum(picked == name) / np.arange(1, 10) for name in "abc"]
    np.testing.assert_allclose(shares, running)


def test_a_forest_is_among_the_methods_that_it_is_compared_with():
    got = run("ensembles", None, NUMBERS, model="forest", view="contest", **FEW)
    contest = got["tables"]["contest"]
    assert column(contest, "model") == ["Random forest", "AdaBoost", "Gradient boosting"]
    assert contest[0]["test_error"] == got["values"]["test_error"]


def test_importance_says_which_predictors_are_drawn_and_exports_all():
    chosen = project("ensembles", data="breast_cancer_wisconsin", view="importance", **FEW)
    (plot,) = result_of(chosen).plots
    assert len(mark(plot, "means").left) == 20
    assert "1 to 20 of 30 predictors" in plot.caption
    named = [name for page in plot.in_full() for _place, name in page.y.ticks]
    assert named == plot.numbers.columns[0].cells
    assert len(named) == 30


@pytest.mark.parametrize("view", ["importance", "contest"])
def test_views_of_test_error_need_a_response_in_the_test_table(view):
    def with_test(text):
        test = table_source.TestTable(id="test", title="test.csv", table=table(text).table)
        return project("ensembles", None, NUMBERS, data__test=test, **FEW)

    labelled, unlabelled = with_test("u,v,y\n1,2,a\n30,4,c\n"), with_test("u,v\n1,2\n30,4\n")
    assert view in [each.study.view for each in labelled.views()]
    assert [each.study.view for each in unlabelled.views()] == ["members"]
    with pytest.raises(InputError, match="test table gives no “y”"):
        result_of(unlabelled.changed({"view": view}))


def test_the_predictions_for_metrics_are_those_of_the_members_shown():
    chosen = project("ensembles", None, NUMBERS, model="adaboost", model__members=9, shown=2)
    labelled = run_to_end(chosen.study.predictions(NUMBERS))
    assert "the first 2" in labelled.about
    error = result_of(chosen).json()["values"]["test_error"]
    assert np.mean(labelled.predictions.values != labelled.actual) == pytest.approx(error)
