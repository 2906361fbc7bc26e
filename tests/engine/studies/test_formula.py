"""Formulas in every kind of model and on every tab. The pasted numbers are R's."""

from functools import partial
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import learnscope
from learnscope.engine.core.errors import InputError
from learnscope.engine.data.design.polynomials import polynomial_term
from learnscope.engine.data.problem import problem
from learnscope.engine.data.table_source import TestTable as HeldOut
from learnscope.engine.data.term_inputs import TermInputs
from learnscope.engine.export.predictions.columns import offered_columns
from learnscope.engine.export.predictions.rows import predicted_rows
from learnscope.engine.models.linear.models import Linear
from learnscope.engine.runtime.progress import run_to_end
from tests.support import column, new_cache, project, run, table_of, using_cache

FORMULA = "I(mpg > 23) ~ log(weight) + horsepower:year + factor(cylinders)"
BY_HAND = {
    "data__derived": "high = mpg > 23; w = log(weight); c = factor(cylinders); p = horsepower*year",
    "target": "high",
    "features": "w,c,p",
}


def cars(study="regression", **changes):
    return run(study, data="auto_mpg", **changes)


@pytest.mark.parametrize(
    ("study", "changes", "key"),
    [
        ("regression", {"model": "tree", "view": "tree"}, "train_error"),
        ("regression", {"model": "naive-bayes", "holdout": 0.3}, "test_error"),
        ("knn", {"model": "knn"}, "test_error"),
        ("ensembles", {"model": "adaboost", "model__members": 5}, "test_error"),
        ("ensembles", {"model": "vote"}, "test_error"),
        ("resampling", {"model": "knn", "method": "oob", "samples": 5}, "estimate"),
    ],
)
def test_terms_give_what_the_same_columns_give(study, changes, key):
    by_hand = cars(study, **BY_HAND, **changes)["values"][key]
    assert cars(study, formula=FORMULA, **changes)["values"][key] == pytest.approx(by_hand)


def test_every_contestant_has_the_formula():
    changes = {"view": "contest", "model__members": 3}
    by_hand = cars("ensembles", **BY_HAND, **changes)["tables"]
    assert cars("ensembles", formula=FORMULA, **changes)["tables"] == by_hand


@pytest.mark.parametrize("view", ["members", "weights", "importance"])
def test_more_members_do_not_evaluate_the_terms_more_often(view):
    def evaluations(members):
        spy = patch.object(TermInputs, "__call__", autospec=True, side_effect=TermInputs.__call__)
        with using_cache(new_cache()), spy as evaluate:
            cars("ensembles", formula=FORMULA, model="adaboost", model__members=members, view=view)
        return evaluate.call_count

    assert evaluations(6) == evaluations(2) > 0


def test_shuffling_a_predictor_reaches_its_term_in_another_column():
    changes = {"model": "bagging", "model__members": 3, "view": "importance"}
    terms = cars("ensembles", formula="mpg ~ I(0 * year) + I(0 * year^2) + I(weight)", **changes)
    first, second = terms["tables"]["importance"]
    assert first["predictor"] == "weight"
    assert first["importance"] > 0 == second["importance"]


def test_a_tree_splits_on_its_terms_and_a_factor_stays_one():
    result = cars(formula="mpg ~ log(weight) + factor(cylinders)", model="tree", view="tree")
    rules = " ".join(column(result["tables"]["leaves"], "rule"))
    assert "log(weight) ≤" in rules
    assert "factor(cylinders) ∈ {3, 6, 8}" in rules


def test_a_typed_row_is_in_the_original_units():
    result = cars(formula="log(mpg) ~ log(weight)*horsepower", query="3000,100")
    assert result["values"]["prediction"] == pytest.approx(3.06773078866)
    assert "Predictions and errors are on the scale of log(mpg)." in result["notes"]


def test_a_glm_goes_without_an_intercept():
    result = cars(formula="cylinders ~ log(weight) - 1", model="poisson")
    assert result["tables"]["coefficients"][-1]["estimate"] == pytest.approx(0.214262827919)


def test_a_degree_raises_only_the_plain_terms():
    result = cars(formula="mpg ~ weight + log(horsepower)", model="polynomial(degree=2)")
    assert result["values"]["rss"] == pytest.approx(6058.61304429)


def test_a_raised_term_is_tested_before_its_interactions():
    raised, margins = (
        cars(formula=f"mpg ~ weight {sign} year", model="polynomial(degree=2)", view="compare")
        for sign in "*+"
    )
    sums = [column(each["tables"]["terms"], "sum_of_squares")[:2] for each in (raised, margins)]
    assert sums[0] == pytest.approx(sums[1])


def test_a_models_own_basis_takes_the_place_of_the_plain_terms():
    rows = problem(
        project("regression", data="auto_mpg", features="weight,year").data, False, 0, 0
    ).rows
    model = Linear(formula="~ weight + log(year)")
    design = model.terms(rows, numeric_term=partial(polynomial_term, degree=2))
    assert [term.name for term in design.terms] == ["poly(weight, 2)", "log(year)"]


def test_a_log_linear_model_adds_the_interactions():
    counts = [32, 53, 10, 3, 11, 50, 10, 30, 10, 25, 7, 5, 3, 15, 7, 8]
    counts += [36, 66, 16, 4, 9, 34, 7, 64, 5, 29, 7, 5, 2, 14, 7, 8]
    sex, eye, hair = zip(*product("mf", "abcd", "pqrs"), strict=True)
    source = table_of(hair=hair, eye=eye, sex=sex, n=counts)
    result = run("regression", source=source, model="loglinear", formula="n ~ hair*eye + sex")
    assert result["values"]["deviance"] == pytest.approx(19.856561036)


@pytest.mark.parametrize(
    ("terms", "mse"),
    [
        ("ns(weight, 3)", 4.01706023457),
        ("poly(horsepower, 2)*weight", 4.51729788282),
        ("weight + poly(horsepower, 2):weight", 6.31298967534),
    ],
)
def test_leave_one_out_learns_knots_and_bases_anew(terms, mse):
    result = cars(
        "resampling",
        formula=f"mpg ~ {terms}",
        model="linear",
        method="loo",
        data__where="row() <= 60",
    )
    assert result["values"]["estimate"] == pytest.approx(mse)


def test_rivals_differ_by_terms_and_another_response_is_not_ranked():
    rivals = "linear(formula=~ poly(horsepower, 2)), linear(formula=log(mpg) ~ weight)"
    changes = {"model": "linear", "formula": "mpg ~ weight", "method": "loo", "rivals": rivals}
    ranking = cars("resampling", view="compare", **changes)["tables"]["ranking"]
    rows = {row["model"]: row for row in ranking}
    assert rows["Linear, ~ poly(horsepower, 2)"]["estimate"] == pytest.approx(19.2482131245)
    assert rows["Linear, log(mpg) ~ weight"]["estimate"] is None
    assert "do not compare" in rows["Linear, log(mpg) ~ weight"]["failure"]


def test_rivals_are_scored_on_the_rows_that_all_can_use():
    own = {"data": "penguins", "model": "linear", "formula": "body_mass_g ~ bill_depth_mm"}
    result = run("resampling", view="compare", rivals="linear(formula=~ sex)", **own)
    (row,) = (row for row in result["tables"]["ranking"] if "bill_depth" in row["model"])
    alone = run("resampling", data__where="not is_missing(sex)", **own)["values"]["estimate"]
    assert row["estimate"] == pytest.approx(alone)
    assert any("on the 333 rows" in note for note in result["notes"])


def test_a_vote_takes_only_the_kept_models_that_keep_to_its_columns():
    kept = "linear(formula=~ log(weight)), linear(formula=log(mpg) ~ weight), knn(formula=~ year)"
    state = project("ensembles", data="auto_mpg", features="weight", model="vote", keep=kept)
    assert [each.model.formula for each in state.study.model.voters] == ["~ log(weight)"]
    with pytest.raises(InputError, match="not among the predictors: year"):
        cars("ensembles", features="weight", model="vote", model__voters="knn(formula=~ year)")


def test_a_kept_base_gives_its_formula_to_the_ensemble():
    state = project("ensembles", data="auto_mpg", keep="linear(formula=mpg ~ log(weight), name=a)")
    model = state.changed({"model": "bagging", "model.base": "a"}).study.model
    assert (model.formula, model.base.formula) == ("mpg ~ log(weight)", "")


def with_test_table(x):
    test = HeldOut(id="new", title="new", table=table_of(x=x).table)
    source = table_of(x=[1, 2, 4, 8], y=[1, 4, 16, 64]).changed({"test": test})
    return project("regression", source=source, formula="log(y) ~ log(x)")


def test_exported_predictions_name_their_scale():
    offered = offered_columns(run_to_end(predicted_rows(with_test_table([3, 5]))))
    (values,) = (each.variable.values for each in offered if each.heading == "log(y)")
    assert values == pytest.approx(np.log([9, 25]))


def test_a_term_must_have_a_value_in_new_rows():
    with pytest.raises(InputError, match="log") as error:
        run_to_end(predicted_rows(with_test_table([3, 0])))
    assert error.value.field == "data.test"
    with pytest.raises(InputError, match="weight") as error:
        cars(formula="mpg ~ log(weight)", model="knn", query="0")
    assert error.value.field == "query"


@pytest.mark.parametrize(
    ("model", "formula", "words"),
    [
        ("ridge", "mpg ~ weight - 1", "always has an intercept"),
        ("tree", "mpg ~ 1", "at least one term"),
        ("bagging(base=knn(formula=~ year))", "", "Give it to the ensemble"),
    ],
)
def test_what_a_model_cannot_fit_is_refused(model, formula, words):
    with pytest.raises(InputError, match=words):
        cars(model=model, formula=formula)


def test_python_takes_a_formula():
    from sklearn.linear_model import LinearRegression

    frame = pd.DataFrame({"x": [1.0, 2, 3, 5], "y": [1.0, 4, 9, 25]})
    result = learnscope.run(
        "regression", data=frame, formula="y ~ I(x^2)", model=LinearRegression(), query=4
    )
    assert result.values["prediction"] == pytest.approx(16)
    fitted = learnscope.estimator("linear", formula="~ log(x)").fit(frame[["x"]], np.log(frame.y))
    assert fitted.coef_ == pytest.approx([2])
    with pytest.raises(InputError, match="log"):
        fitted.predict(pd.DataFrame({"x": [0.0]}))
    with pytest.raises(InputError, match="begin with"):
        learnscope.estimator("linear", formula="y ~ .").fit(frame, frame.y)


GAPPY = {"x": [1, 2, 2, 2, 7, 7, 1, 2, np.nan, np.nan], "y": [1.0, 4, 5, 3, 9, 8, 2, 6, 4, 7]}


@pytest.mark.parametrize("term", ["factor(x)", "relevel(as.factor(x), '7')"])
@pytest.mark.parametrize(
    ("study", "changes", "key"),
    [("regression", {}, "rss"), ("resampling", {"method": "loo"}, "estimate")],
)
def test_a_factor_of_numbers_is_imputed_as_a_category_is(term, study, changes, key):
    changes = {"source": table_of(**GAPPY), "model": "linear", "data__missing": "impute", **changes}
    marked = run(study, target="y", data__categorical="x", **changes)["values"][key]
    assert run(study, formula=f"y ~ {term}", **changes)["values"][key] == pytest.approx(marked)


def test_an_intercept_alone_loses_no_row_to_a_predictor():
    state = project("regression", source=table_of(**GAPPY, z=[3, 1] * 5), features="x", target="y")
    values = run("regression", source=state.data, formula="y ~ 1")["values"]
    assert (values["rows_used"], values["prediction"]) == (10, pytest.approx(4.9))
    assert state.changed({"formula": "y ~ 1"}).study.model.formula == "y ~ 1"


def test_knots_beyond_the_data_are_named():
    (note,) = cars(formula="mpg ~ bs(weight, knots = c(3, 3000, 9000))")["notes"]
    assert note.endswith("not between its ends: 3, 9000.")


def test_usual_p_values_come_with_a_warning_on_groups():
    def warned(**changes):
        return any("as independent" in note for note in cars(**changes)["notes"])

    assert warned(data__group="year")
    assert not warned()
    assert not warned(data__group="year", model="ridge")
