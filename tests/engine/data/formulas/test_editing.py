import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnscope.engine.data.formulas import editing
from learnscope.engine.data.formulas.parsing import parse
from tests.engine.data.formulas.strategies import right_sides

NAMES = ["y", "a", "b", "c", "unit price"]


@pytest.mark.parametrize(
    ("text", "edit", "arguments", "expected"),
    [
        ("y~a+b", "with_term", ["a:b"], "y ~ a + b + a:b"),
        ("y~a*b", "with_term", ["b:a"], "y ~ a * b"),
        ("y~.-a", "with_term", ["a"], "y ~ ."),
        ("y~1", "with_term", ["a"], "y ~ a"),
        ("y~0+a", "with_term", ["b"], "y ~ a + b - 1"),
        ("y~a*b+c", "without_term", ["a:b"], "y ~ a + b + c"),
        ("y~.", "without_term", ["`unit price`"], "y ~ . - `unit price`"),
        ("y~a-1", "without_term", ["a"], "y ~ 1"),
        ("y~log(a)", "with_interaction", ["a", "b"], "y ~ log(a) + b + log(a):b"),
        ("y~a*b+ns(c,3)", "with_predictors", [["a", "c"]], "y ~ a + ns(c, 3)"),
        ("y~I(a/b)", "with_predictors", [["a", "c"]], "y ~ a + c"),
        ("y~.^2", "with_predictors", [["a", "b", "c"]], "y ~ (. - `unit price`)^2"),
        ("y~(.-a)^2", "with_predictors", [["c", "unit price"]], "y ~ (. - b - a)^2"),
        ("~a", "with_predictors", [["a", "b"]], "~ a + b"),
        ("y~a*b", "with_response", ["log(y)"], "log(y) ~ a * b"),
        ("y~a*b+c", "with_response", ["a"], "a ~ b + c"),
        ("y~.-a", "with_response", ["a"], "a ~ . - a"),
        ("y~a*b", "with_transform", ["a", "ns({}, 4)"], "y ~ ns(a, 4) * b"),
        ("y~a+I(a^2)+b", "with_transform", ["a", "poly({}, 3)"], "y ~ poly(a, 3) + b"),
        ("y~.", "with_transform", ["a", "log({})"], "y ~ . + log(a) - a"),
        ("y~.-a+log(a)", "with_transform", ["a", "{}"], "y ~ ."),
        ("y~b", "with_transform", ["a", "log({})"], "y ~ b + log(a)"),
        (
            "log(A)~.-b+I(a*B):c-I(a*b):c",
            "renamed",
            ["b", "b 2"],
            "log(a) ~ . - `b 2` + I(a * `b 2`):c - I(a * `b 2`):c",
        ),
        ("log(Y)~a", "renamed", ["y", "z"], "log(z) ~ a"),
    ],
)
def test_an_edit_keeps_what_it_can_of_the_text(text, edit, arguments, expected):
    assert getattr(editing, edit)(parse(text, NAMES), *arguments) == expected


def test_shaping_a_column_outside_the_dot_adds_it_in_that_shape_alone():
    formula = parse("y ~ .", NAMES, dot=["a"])
    assert editing.with_transform(formula, "b", "log({})") == "y ~ . + log(b) - b"


def test_the_pickers_spell_a_formula():
    assert editing.additive("y", ["a", "unit price"]) == "y ~ a + `unit price`"
    assert editing.additive("", []) == "~ 1"


def terms_of(formula):
    return {frozenset(atom.text for atom in term) for term in formula.terms}


@given(right_sides(["a", "b", "c", "log(a)", "."]), st.sets(st.sampled_from(NAMES[1:]), min_size=1))
def test_edits_change_just_the_terms_that_they_should(right, wanted):
    formula = parse(f"y ~ `unit price`:b + {right} + c", NAMES)
    picked = parse(editing.with_predictors(formula, sorted(wanted)), NAMES)
    assert {*picked.columns} == wanted
    assert picked.has_intercept == formula.has_intercept

    shaped = parse(editing.with_transform(formula, "c", "sqrt({})"), NAMES)
    assert terms_of(shaped) == {
        frozenset("sqrt(c)" if text == "c" else text for text in term) for term in terms_of(formula)
    }
    fewer = parse(editing.without_term(formula, "c"), NAMES)
    assert terms_of(fewer) == terms_of(formula) - {frozenset("c")}
