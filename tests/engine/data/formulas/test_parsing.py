import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnscope.engine.data.expressions.syntax import ExpressionError
from learnscope.engine.data.formulas.parsing import parse, right_side

NAMES = ["y", "a", "b", "f", "h"]
WIDE = [f"x{k}" for k in range(500)]


@pytest.mark.parametrize(
    ("right", "labels", "has_intercept"),
    [
        ("b:a + a*f", "a f b:a a:f", True),
        ("(a + b + f)^2 - a:b", "a b f a:f b:f", True),
        (".^2 - . + h", "h a:b a:f a:h b:f b:h f:h", True),
        ("(a + b)/f", "a b a:b:f", True),
        ("a/(b + f)", "a a:b a:f", True),
        ("a + b %in% f", "a b:f", True),
        ("a*b %in% f", "a b:f a:b:f", True),
        ("(a + b):(f + h)", "a:f a:h b:f b:h", True),
        ("a*b*f - a:b:f", "a b f a:b a:f b:f", True),
        ("-a + b + a", "b a", True),
        ("log(a):b + . - a", "b f h log(a):b", True),
        ("a + (b - 1)", "a b", False),
        ("a - (b - 1)", "a", True),
        ("0 + a + 1", "a", True),
        ("a + -1", "a", False),
        ("a - 0", "a", True),
        ("1", "", True),
    ],
)
def test_the_terms_are_those_of_r_in_its_order(right, labels, has_intercept):
    formula = parse(f"y ~ {right}", NAMES)
    assert (formula.labels, formula.has_intercept) == (labels.split(), has_intercept)


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("log(Y)~A*b+I(a**2)-1", "log(y) ~ a * b + I(a^2) - 1"),
        ("y∼poly(a,2,raw=T)∗`b`", "y ~ poly(a, 2, raw = TRUE) * b"),
        ("a+bs(b,knots=c(.50,-1))", "~ a + bs(b, knots = c(0.5, -1))"),
        ("(y+a)>1~I(f in['p']and not b>1)", '(y + a) > 1 ~ I(f %in% ["p"] & !b > 1)'),
    ],
)
def test_the_text_is_spelt_as_r_prints_it(typed, text):
    assert parse(typed, NAMES).text == parse(text, NAMES).text == text


def test_any_name_can_be_a_column():
    names = ["집값", "방 수", "Sepal.Length", "class", "in", "a~b:c", "e", "T", "."]
    formula = parse("log(집값) ~ `방 수`:Sepal.Length + log(class * e) + T + `a~b:c` + `.`", names)
    assert formula.response.columns == ("집값",)
    assert {*formula.columns} == {*names[1:]} - {"in"}
    assert parse("집값 ~ .", names).columns == tuple(names[1:])


def test_the_dot_leaves_out_the_response_and_what_is_no_predictor():
    assert parse("I(y / a) ~ .", NAMES, dot=NAMES[:4]).labels == ["b", "f"]


@pytest.mark.parametrize("text", ["y ~ log(h) + .", "y ~ log(b) + . - b", "I(y / a) ~ . + log(a)"])
def test_a_fit_reads_the_dot_as_the_table_does(text):
    formula = parse(text, NAMES, dot=NAMES[:4])
    assert right_side(text, formula.columns).labels == formula.labels


def test_a_right_side_may_take_away_columns_that_the_rows_lack():
    assert right_side("log(y) ~ (. - X - age)^2 - log(z)", ["x", "b"]).labels == ["x", "b", "x:b"]
    assert right_side("y ~ x * B - B", ["x", "b"]).labels == ["x", "x:b"]


@pytest.mark.parametrize(
    ("right", "learns", "has_fixed_span"),
    [
        ("a * log(b)", False, True),
        ("poly(a, 2) * f + scale(b) + factor(b)", True, True),
        ("poly(a, 2):f", True, False),
        ("poly(a, 2) - 1", True, False),
        ("ns(a, 3)", True, False),
        ("cut(a, 3)", True, False),
        ("poly(abs(a - mean(a)), 2)", True, False),
    ],
)
def test_it_knows_what_depends_on_the_training_rows(right, learns, has_fixed_span):
    formula = parse(right, NAMES)
    assert (formula.learns, formula.has_fixed_span) == (learns, has_fixed_span)


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("y ~ a + bb", "bb", "Did you mean b?"),
        ("y ~ . - bb", "bb", "no column “bb”"),
        ("y ~ open(a)", "open(a)", "no function “open”"),
        ("y ~ pol(a, 2)", "pol(a, 2)", "Try: poly"),
        ("y ~ s(a, 4)", "s(a, 4)", "ns(x, 4)"),
        ("y ~ lo(a)", "lo(a)", "ns(x, 4)"),
        ("y ~ a + offset(b)", "offset(b)", "exposure"),
        ("y ~ a + b^2", "b^2", "I(b^2)"),
        ("y ~ (a + b)^0.5", "0.5", "whole number"),
        ("y ~ 2*a", "2", "I(2*x)"),
        ("y ~ a > 1", "a > 1", "I(x > 0)"),
        ("y ~ 'a'", "'a'", "backticks"),
        ("y = a + b", "=", "has ~"),
        ("fit <- lm(y ~ a, data = d)", "lm", "without lm()"),
        ("y ~ a ~ b", "~", "only one ~"),
        ("y ~ ", "", "after the ~"),
        ("y ~ a +", "", "incomplete"),
        ("y ~ 0", "0", "nothing to fit"),
        ("y ~ I(2)", "I(2)", "no column"),
        ("y ~ log(a:b)", ":", "cannot stand here"),
        ("y ~ log(ns(a, 2))", "ns(a, 2)", "a term of its own"),
        ("y ~ ns(a, fd = 2)", "ns(a, fd = 2)", "ns(x, df, knots"),
        ("y ~ is.na(a)", "is.na(a)", "new column"),
        ("y + a ~ b", "y + a", "one response"),
        ("log(y) ~ a + I(y > 1)", "I(y > 1)", "“y” is the response"),
    ],
)
def test_a_mistake_is_named_and_pointed_at(text, place, message):
    with pytest.raises(ExpressionError, match=re.escape(message)) as caught:
        parse(text, NAMES)
    assert (caught.value.field, text[caught.value.start : caught.value.stop]) == ("formula", place)


@pytest.mark.parametrize(
    ("right", "message"),
    [
        (".^9", "at most 2,000"),
        ("*".join(WIDE), "at most 2,000"),
        ("+".join("." * 4_000), "repeats too many"),
        ("(" * 3_000, "50 levels"),
        ("x1+" * 4_000, "10,000 characters"),
        (f"I({'+'.join(WIDE)})", "400 characters"),
    ],
    ids=range(6),
)
def test_what_is_too_large_is_refused(right, message):
    with pytest.raises(ExpressionError, match=message):
        parse(right, WIDE)


PIECES = [*"yaf.~+-*:/^()012,=`'!>[] $값", "%in%", "log(", "I(", "ns("]


@given(st.integers(0, 2**32))
def test_any_text_is_refused_or_reads_back_the_same(seed):
    random = Random(seed)
    for _try in range(100):
        try:
            formula = parse("y ~ " + "".join(random.choices(PIECES, k=random.randrange(8))), NAMES)
        except ExpressionError:
            continue
        again = parse(formula.text, NAMES)
        assert (again.text, again.terms) == (formula.text, formula.terms)
