from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.simulated.formula import LARGEST, LONGEST, Formula

x = np.array([0.5, 1.0, 2.5, 7.0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.15(x-5)^3", 0.15 * (x - 5) ** 3),
        ("y = 2X² − x", 2 * x**2 - x),
        ("f(x) = -x^2", -(x**2)),
        ("2^-x", 2**-x),
        ("2^x^2", 2 ** (x**2)),
        ("(x+1)(x-1)", x**2 - 1),
        ("x(x+1)", x * (x + 1)),
        ("xsin(2πx)", x * np.sin(2 * np.pi * x)),
        ("3 sin 2x + cos x", 3 * np.sin(2 * x) + np.cos(x)),
        ("2e^x", 2 * np.exp(x)),
        ("2exp(x)", 2 * np.exp(x)),
        ("1e-2x", x / 100),
        ("2e-x", 2 * np.e - x),
        ("√x + ln(x) + log10(x)", np.sqrt(x) + np.log(x) + np.log10(x)),
        ("2|x-3|+||x|-4|", 2 * abs(x - 3) + abs(x - 4)),
        ("5(1 <= x < 3)", [0, 5, 5, 0]),
        ("(x>1) - (x>3)", [0, 0, 1, 0]),
        ("max(x, 1, 2)", [2, 2, 2.5, 7]),
        ("x**2/4", x**2 / 4),
        ("007", [7] * 4),
    ],
)
def test_functions_are_read_as_people_write_them(text, expected):
    np.testing.assert_allclose(Formula(text)(x), expected, atol=1e-14)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x.__class__", "cannot be part"),
        ("__import__('os')", "cannot be part"),
        ("2t", "“t”"),
        ("sine(x)", "sin needs brackets"),
        ("0,15x", "point"),
        ("x2", "operator is missing"),
        ("(x+1", "incomplete"),
        ("", "incomplete"),
        ("sin(x, x)", "commas"),
        ("sin x^2", "brackets"),
        ("9^9^9^9", "too large"),
        ("1/(x-1)", "x = 1"),
        ("sqrt(x-2) > 1", "x = 0.5"),
        ("x+" * 200 + "x", "at most"),
    ],
)
def test_anything_else_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Formula(text)(x)


def test_the_deepest_nesting_that_fits_is_evaluated():
    np.testing.assert_array_equal(Formula("-" * 298 + "x")(x), x)


PIECES = [*"x()+-*/^|,<>=. 12e²", "sin", "max", "pi", "**", "√", "é", "\n"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_gives_finite_values_or_a_refusal(text):
    try:
        y = Formula(text)(x)
    except InputError:
        return
    assert y.shape == x.shape
    assert np.isfinite(y).all()


@settings(max_examples=200)
@given(st.text(max_size=LONGEST + 1))
def test_any_characters_give_values_or_a_refusal(text):
    with suppress(InputError):
        assert np.isfinite(Formula(text)(x)).all()


def joined(left, sign, right):
    operation = {"+": np.add, "-": np.subtract, "*": np.multiply, "": np.multiply, "/": np.divide}
    with np.errstate(all="ignore"):
        return f"({left[0]}){sign}({right[0]})", operation[sign](left[1], right[1])


def applied(name, term):
    with np.errstate(all="ignore"):
        return f"{name}({term[0]})", getattr(np, name)(term[1])


terms = st.recursive(
    st.sampled_from([("x", x), ("x^2", x**2), ("2x", 2 * x), ("0.5", 0.5), ("pi", np.pi)]),
    lambda inner: (
        st.builds(joined, inner, st.sampled_from(["+", "-", "*", "", "/"]), inner)
        | st.builds(applied, st.sampled_from(["sin", "exp", "abs", "sqrt", "log10"]), inner)
    ),
    max_leaves=40,
)


@settings(max_examples=200)
@given(terms)
def test_a_formula_from_the_grammar_has_its_value_or_a_reason_to_have_none(term):
    text, expected = term
    if len(text) <= LONGEST and (np.abs(expected) <= LARGEST).all():
        np.testing.assert_allclose(Formula(text)(x), expected)
    else:
        with pytest.raises(InputError, match=r"at most|undefined"):
            Formula(text)(x)


@pytest.mark.parametrize(
    ("before", "after"),
    [("(", ")"), ("|", "|"), ("abs(", ")"), ("--", ""), ("", "^1"), ("", "+0"), ("1(", ")")],
)
def test_every_kind_of_nesting_works_up_to_the_length_and_is_refused_past_it(before, after):
    depth = (LONGEST - 1) // len(before + after)
    np.testing.assert_array_equal(Formula(before * depth + "x" + after * depth)(x), x)
    for deeper in (depth + 1, 10**6):
        with pytest.raises(InputError, match="at most"):
            Formula(before * deeper + "x" + after * deeper)


@pytest.mark.parametrize("piece", [*PIECES, "x²", "√x", "|(", "x<", "sin(", "(-"])
def test_one_piece_repeated_gives_values_or_a_refusal(piece):
    for ending in ("", "x"):
        with suppress(InputError):
            assert np.isfinite(Formula(piece * ((LONGEST - 1) // len(piece)) + ending)(x)).all()
