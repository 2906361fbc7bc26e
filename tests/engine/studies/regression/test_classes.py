"""What multinomial fits, LDA and QDA show. The constants are those of R's nnet and MASS."""

import numpy as np
import pytest
from scipy.special import softmax

from tests.support import column, mark, project, result_of, run, table

SHELVES = {"data": "carseats", "target": "ShelveLoc", "features": "Sales,Price,US"}
MARKET = {"data": "smarket", "data__test_where": "Year == 2005", "target": "Direction"}


def test_logistic_regression_of_many_classes_is_multinomial_against_the_first():
    result = result_of(project("regression", **SHELVES, model="logistic"))
    values, rows = result.json()["values"], result.json()["tables"]["coefficients"]
    assert (values["deviance"], values["aic"]) == pytest.approx((570.610967, 586.610967))
    assert result.table("coefficients").title == "Log odds against ShelveLoc = Bad"
    assert column(rows, "class") == ["Good"] * 4 + ["Medium"] * 4
    assert column(rows, "estimate")[3:5] == pytest.approx([-1.2342093, -6.1721716], rel=1e-5)
    assert column(rows, "std_error")[3:5] == pytest.approx([0.446951, 1.2020519], rel=1e-5)
    assert mark(result.plot("coefficients"), "class 2").x[2] == pytest.approx(-0.59569, rel=1e-4)


def test_a_chosen_positive_class_is_still_set_against_the_rest():
    got = run("regression", **SHELVES, model="logistic", positive="Good")
    assert (got["values"]["classes"], len(got["tables"]["coefficients"])) == (2, 4)


def test_a_separated_class_is_named_as_such_and_the_others_are_still_told_apart():
    got = run("regression", data="iris", model="logistic")
    assert "Separation" in got["notes"][0]
    # The limit is the fit to versicolor and virginica alone, whose deviance is 11.899 in R.
    assert got["values"]["deviance"] == pytest.approx(11.899, abs=1e-3)


def test_lda_gives_the_textbooks_priors_means_and_discriminant():
    tables = run("regression", **MARKET, features="Lag1,Lag2", model="lda")["tables"]
    assert column(tables["means"], "prior") == pytest.approx([0.4919839679, 0.5080160321])
    assert column(tables["means"], "mean_Lag1") == pytest.approx([0.04279022403, -0.03954635108])
    assert column(tables["discriminants"], "ld1") == pytest.approx([-0.6420190419, -0.5135292773])


@pytest.mark.parametrize(("model", "up"), [("lda", 0.5098207502), ("qda", 0.5126756564)])
def test_posteriors_are_those_of_mass(model, up):
    tables = run("regression", **MARKET, features="Lag1,Lag2", model=model, view="rows")["tables"]
    assert tables["predictions"][0]["probability"] == pytest.approx(up, abs=1e-9)


def test_three_classes_have_two_discriminants():
    result = result_of(project("regression", data="iris", model="lda"))
    first = result.json()["tables"]["discriminants"][0]
    assert (first["ld1"], abs(first["ld2"])) == pytest.approx((-0.8293776423, 0.02410214888))
    assert result.plot("discriminants").x.label == "LD1 (99.12 %)"


@pytest.mark.parametrize("model", ["lda", "qda"])
def test_the_listed_functions_give_the_predictions_under_a_formula(model):
    formula = "species ~ sepal_length + log(sepal_width)"
    start = project("regression", data="iris", model=model, formula=formula, query="6,3")
    got, (u, v) = result_of(start).json(), (6, np.log(3))
    rows, classes = got["tables"]["functions"], column(got["tables"]["means"], "class")
    terms = [1, u, v, u * u, u * v, v * v][: len(rows)]
    posteriors = softmax([np.dot(column(rows, f"delta_{name}"), terms) for name in classes])
    positive = classes.index(got["values"]["positive"])
    assert posteriors[positive] == pytest.approx(got["values"]["probability"])


def test_the_functions_of_one_predictor_are_those_worked_by_hand():
    """The means are 2 and 6, and σ² = 2. So δ(x) = xμ/σ² − μ²/(2σ²) + ln ½."""
    data = table("x,y\n1,a\n3,a\n5,b\n7,b\n")
    rows = run("regression", None, data, model="lda")["tables"]["functions"]
    assert column(rows, "delta_b") == pytest.approx([-9 + np.log(0.5), 3])


def test_classes_with_the_same_means_have_no_discriminant():
    data = table("u,v,y\n1,1,a\n3,2,a\n2,3,a\n1,3,b\n3,2,b\n2,1,b\n")
    assert "discriminants" not in run("regression", None, data, model="lda")["tables"]
