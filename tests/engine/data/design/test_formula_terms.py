import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.data.design.terms import TermKind
from learnscope.engine.data.rows import Predictor, Rows, encode

PREDICTORS = (
    Predictor("a"),
    Predictor("b"),
    Predictor("f", tuple("pqr")),
    Predictor("h", tuple("uv")),
)
RAW = np.column_stack(
    [
        [1.0, 2, 3, 5, 8, 13, 21, 34],
        [2, 7, 1, 8, 2, 8, 1, 8],
        np.arange(8) % 3,
        [0, 0, 1, 1, 0, 1, 1, 0],
    ]
)
ROWS = Rows(encode(PREDICTORS, RAW), np.zeros(8), (), PREDICTORS)

# From model.matrix in R 4.2, trained on the rows above. The bases are at a = −4, 6 and 40.
BASES = {
    "poly(a, 3)": [
        [-0.4896497461, 1.010603758, -2.368478179],
        [-0.1604734462, -0.1185481443, 0.3920262979],
        [0.9587259735, 1.369486453, 3.025717976],
    ],
    "poly(a, 2, raw = TRUE)": [[-4, 16], [6, 36], [40, 1600]],
    "bs(a, df = 4)": [
        [-6.517238501, 0.5801819851, -0.02086985558, 0],
        [0.7321145338, 0.2462642959, 0.02086985558, 0],
        [-0.007212622089, 0.1420886551, -0.9426175808, 1.807741548],
    ],
    "bs(a, knots = c(10, 4), degree = 1)": [
        [-1.666666667, 0, 0],
        [0.6666666667, 0.3333333333, 0],
        [0, -0.25, 1.25],
    ],
    "ns(a, 3)": [
        [0.3933278599, -0.9196930841, 0.5263652243],
        [-0.1490550762, 0.6196388536, -0.3536053842],
        [-0.5155816268, 0.4114335097, 1.104148117],
    ],
    "ns(a, knots = 9, Boundary.knots = c(2, 20))": [
        [-0.5626140129, 0.3492086977],
        [0.3510352116, -0.2003688725],
        [-0.6491763125, 3.471902539],
    ],
    "ns(log(a + 5), 2, intercept = TRUE)": [
        [0.6540467758, -1.909082896],
        [0.5172288558, -0.1958117147],
        [0.4368481141, 0.8107377796],
    ],
    "scale(a)": [[-1.295491458], [-0.4245728307], [2.536550501]],
}
NAMES = {
    "a * f": "a|fq|fr|a:fq|a:fr",
    "a:f": "a:fp|a:fq|a:fr",
    "f:h": "fp:hu|fq:hu|fr:hu|fp:hv|fq:hv|fr:hv",
    "f / a": "fq|fr|fp:a|fq:a|fr:a",
    "f + f:h": "fq|fr|fp:hv|fq:hv|fr:hv",
    "h + f - 1": "hu|hv|fq|fr",
    "a + a:f - 1": "a|a:fp|a:fq|a:fr",
    "0 + a:f + h": "hu|hv|a:fp|a:fq|a:fr",
    "poly(a, 2):h": "poly(a, 2)1:hu|poly(a, 2)2:hu|poly(a, 2)1:hv|poly(a, 2)2:hv",
    "I(a > 4):b": "I(a > 4)FALSE:b|I(a > 4)TRUE:b",
    "factor(b)": "factor(b)2|factor(b)7|factor(b)8",
    'b + b:relevel(f, "r")': 'b|b:relevel(f, "r")p|b:relevel(f, "r")q',
}


def at(a, b=1):
    return encode(PREDICTORS, np.column_stack(np.broadcast_arrays(a, b, 0.0, 0.0)))


@pytest.mark.parametrize("term", BASES)
def test_a_basis_is_that_of_r_within_the_training_range_and_beyond(term):
    design = pickle.loads(pickle.dumps(DesignMatrix.of_formula(term, ROWS)))
    assert_allclose(design.columns(at([-4, 6, 40])), BASES[term], rtol=1e-8, atol=1e-12)


@pytest.mark.parametrize("right", NAMES)
def test_factors_are_coded_and_named_as_in_r(right):
    design = DesignMatrix.of_formula(right, ROWS)
    assert "|".join(design.names[1:]).replace(": ", "") == NAMES[right]
    assert design.columns(ROWS.x).shape == (8, len(design.names) - 1)


def test_a_sum_of_columns_is_the_design_that_the_picker_gives():
    typed, picked = DesignMatrix.of_formula("y ~ .", ROWS), DesignMatrix.additive(ROWS)
    assert typed.names == picked.names
    assert [term.kind for term in typed.terms] == [term.kind for term in picked.terms]
    assert_allclose(typed.spreads, picked.spreads)
    assert_allclose(typed.columns(ROWS.x), picked.columns(ROWS.x))


def test_a_factor_stands_in_for_the_intercept():
    design = DesignMatrix.of_formula("f - 1", ROWS)
    assert not design.has_intercept
    assert_allclose(design.columns(ROWS.x), np.eye(3)[np.arange(8) % 3])


def test_terms_say_what_they_are_made_of():
    logged, steps, both = DesignMatrix.of_formula("log(a * b) * factor(b)", ROWS).terms
    assert [logged.kind, steps.kind, both.kind] == [
        TermKind.BASIS,
        TermKind.STEPS,
        TermKind.INTERACTION,
    ]
    assert [logged.is_categorical, steps.is_categorical, both.is_categorical] == [
        False,
        True,
        False,
    ]
    assert both.predictors == PREDICTORS[:2]
    assert [both.contains(steps), steps.contains(both), logged.contains(steps)] == [
        True,
        False,
        False,
    ]
    assert steps.variables[0].seen.tolist() == [1, 2, 7, 8]


def test_a_category_of_numerals_can_be_a_number():
    predictors = (Predictor("gears", ("3", "4", "6")),)
    rows = Rows(np.eye(3), np.zeros(3), (), predictors)
    columns = DesignMatrix.of_formula("poly(gears, 2, raw = TRUE)", rows).columns(rows.x)
    assert columns.tolist() == [[3, 9], [4, 16], [6, 36]]


def test_polynomials_stay_orthogonal_on_skewed_values_far_from_zero():
    x = 2_000 + np.random.default_rng(0).lognormal(size=(300, 1))
    columns = DesignMatrix.of_formula("poly(x1, 15)", Rows(x, x[:, 0])).columns(x)
    assert_allclose(columns.T @ columns, np.eye(15), atol=1e-8)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("term", ["ns(x1, 2)", "ns(x1, 4)", "bs(x1, 7)"])
def test_a_spline_keeps_its_degrees_of_freedom_when_most_values_are_zero(term, sign):
    x = sign * np.maximum(np.arange(-60.0, 40), 0)[:, None]
    columns = DesignMatrix.of_formula(term, Rows(x, x[:, 0])).columns(x)
    assert np.linalg.matrix_rank(columns - columns.mean(axis=0)) == columns.shape[1]


@pytest.mark.parametrize(
    "term", ["cut(a, 2)", "cut(a, quantile(a, c(0, 0.5, 1)), include.lowest = T)"]
)
def test_learnt_steps_go_on_beyond_the_training_range(term):
    assert DesignMatrix.of_formula(term, ROWS).columns(at([-9, 99])).tolist() == [[0], [1]]


def test_a_level_that_training_lacked_joins_the_nearest_with_a_warning():
    design = DesignMatrix.of_formula("factor(b)", ROWS)
    assert_allclose(design.columns(at(1, [6, 20, 2])), design.columns(at(1, [7, 8, 2])))
    assert "factor(b) that no training row has: 2." in design.warnings(at(1, [6, 20, 2]))[0]
    assert not design.warnings(ROWS.x)


@pytest.mark.parametrize(
    "term", ["log(a)", "ns(log(a), 2)", "cut(a, c(0, 9, 99))", "I(log(a - 1e-9) > 1)"]
)
def test_a_new_row_with_no_value_is_nan_and_fails_the_check(term):
    design = DesignMatrix.of_formula(term, ROWS)
    assert np.isnan(design.columns(at([0, 4]))[:, 0]).tolist() == [True, False]
    with pytest.raises(InputError, match="where a = 0"):
        design.check(at([0, 4]))


@pytest.mark.parametrize(
    ("right", "message"),
    [
        ("log(b - 1)", "log(b - 1) has no finite value where b = 1. Rows like that: 2."),
        ("poly(exp(a), 25, raw = TRUE)", "no finite value where a = 34"),
        ("log(f)", "this is text"),
        ("ns(f, 2)", "this is text"),
        ("poly(b, 4)", "more than 4 different values"),
        ("poly(a, 2.5)", "from 1 to 25"),
        ("poly(a, b)", "one number"),
        ("bs(a, 2)", "from 3 to 100"),
        ("bs(a, knots = 50)", "between 1 and 34"),
        ("ns(0 * a, 2)", "two different values"),
        ("relevel(a, 2)", "factor(x)"),
        ("relevel(f, 'z')", "no level “z”"),
        ("ns(a, 99):ns(b, 99)", "9,801 terms"),
    ],
)
def test_what_the_rows_cannot_give_is_refused(right, message):
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        DesignMatrix.of_formula(right, ROWS)
    assert caught.value.field == "formula"


IN_STATSMODELS = {
    "f": "f",
    "h": "h",
    "log(a)": "np.log(a)",
    "I(a^2)": "I(a**2)",
    "poly(b, 2)": "bs(b, df=2, degree=2)",
    "bs(b, 4)": "bs(b, df=4)",
    "I(b > 1)": "I(b > 1)",
}


@given(
    st.lists(st.sampled_from(list(IN_STATSMODELS)), min_size=3, max_size=3, unique=True),
    st.sampled_from(["{}+{}+{}", "{}*{}+{}", "({}+{}+{})**2", "({}+{})*{}", "{}*{}*{}"]),
    st.integers(0, 99),
)
def test_random_formulas_fit_as_in_statsmodels(atoms, shape, seed):
    from statsmodels.formula.api import ols

    random = np.random.default_rng(seed)
    raw = np.column_stack(
        [*random.uniform(0.1, 2, (2, 150)), *random.integers([[3], [2]], size=(2, 150))]
    )
    rows = Rows(encode(PREDICTORS, raw), random.normal(size=150), (), PREDICTORS)
    frame = pd.DataFrame(raw, columns=list("abfh")).astype({"f": str, "h": str}).assign(y=rows.y)
    theirs = ols("y ~ " + shape.format(*map(IN_STATSMODELS.get, atoms)), frame).exog
    columns = DesignMatrix.of_formula(shape.format(*atoms), rows).columns(rows.x)
    ours = np.column_stack([np.ones(150), columns])
    assert ours.shape == theirs.shape
    assert_allclose(*(x @ np.linalg.lstsq(x, rows.y, 1e-11)[0] for x in (ours, theirs)), atol=1e-5)
