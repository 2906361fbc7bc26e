"""Expressions of columns. The expected values are R's."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.core.errors import InputError
from learnscope.engine.data import assist
from learnscope.engine.data.expressions.functions import FUNCTIONS
from learnscope.engine.data.expressions.parsing import DEEPEST, LONGEST
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable


def source(*variables):
    return TableSource(id="t", title="t", table=DataTable(variables))


DATA = source(
    Variable("x", np.array([1, 2, np.nan, 4])),
    Variable("unit price", np.array([10.0, 0, 30, 40])),
    Variable("키", np.array([150.0, 160, 170, 180])),
    Variable("size", np.array([0, 2, 1, np.nan]), ("small", "medium", "large")),
    Variable("day", np.array([19782, 19783.375, np.nan, -1]), is_date=True),
)
AGES = source(Variable("x", np.array([18, 25, 33.5, 49, 64.5, 80, np.nan])))


def derived(text, data=DATA):
    return data.changed({"derived": f"z = {text}"}).typed.by_name["z"]


def cells(text, data=DATA):
    column = derived(text, data)
    shown = " ".join(column.cell_text(value) or "NA" for value in column.values)
    return shown.replace("TRUE", "T").replace("FALSE", "F")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2 + 2 * 키 / 10", "29 28 NA 20"),
        ("2^-x * 4", "2 1 NA 0.25"),
        ("2 * x %% 2 + -7 %/% 2", "-2 -4 NA -4"),
        ("`unit price` / X", "10 0 NA 10"),
        ("log10(`unit price` * 0 + 100) + log(8, base = 2)", "5 5 5 5"),
        ("x / `unit price`", "0.1 NA NA 0.1"),
        ("1 / (1 / `unit price`) == 0", "F T F F"),
        ("x > 1", "F T NA T"),
        ("1 < x <= 2", "F T NA F"),
        ("x > 1 and 키 < 165", "F T F F"),
        ("x > 1 & 키 > 165", "F F NA T"),
        ("x > 1 | 키 > 165", "F T T T"),
        ("!x == 1", "F T NA T"),
        ("not x > 1 or x > 3 and 키 > 0", "T F NA T"),
        ("(x > 1) + (x > 3)", "0 1 NA 2"),
        ('size == "large"', "F T F NA"),
        ("'Medium' <= size", "F T T NA"),
        ('size in ("small", "large")', "T T F F"),
        ("x %in% c(1, NA)", "T F T F"),
        ("x not in [1, 4]", "F T T F"),
        ("is_missing(size) | is.na(x)", "F F T T"),
        ('ifelse(x > 1, "yes", "no")', "no yes NA yes"),
        ("ifelse(키 > 165, NA, size)", "small large NA NA"),
        ("ifelse(is_missing(x), median(x), x)", "1 2 2 4"),
        ("max(x, 2) - min(x)", "1 1 NA 3"),
        ("mean(키 > 155) + sum(x, na.rm = TRUE)", "7.75 7.75 7.75 7.75"),
        ("row()", "1 2 3 4"),
        ('day < "2024-03-01"', "T F NA T"),
        ("floor(day) + 1", "2024-03-01 2024-03-02 NA 1970-01-01"),
        ('day - "2024-02-28"', "1 2.375 NA -19782"),
        ("year(day) * 100 + month(day)", "202402 202403 NA 196912"),
        ("weekday(day)", "Thu Fri NA Wed"),
        ("hour(day)", "0 9 NA 0"),
        ('cut(x, c(0, 2, Inf), labels = c("low", "high"))', "low low NA high"),
    ],
)
def test_values(text, expected):
    assert cells(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cut(x, 4)", "(17.9,33.5] " * 3 + "(33.5,49] (49,64.5] (64.5,80.1] NA"),
        ("cut(x, c(18, 33.5, 80))", "NA " + "(18,33.5] " * 2 + "(33.5,80] " * 3 + "NA"),
        (
            "cut(x, c(18, 33.5, 80), right = FALSE, include.lowest = TRUE)",
            "[18,33.5) " * 2 + "[33.5,80] " * 4 + "NA",
        ),
        (
            "cut(x, quantile(x, c(0, .5, 1)), include.lowest = TRUE)",
            "[18,41.2] " * 3 + "(41.2,80] " * 3 + "NA",
        ),
        ("cut(x * 100, c(0, 5000, Inf))", "(0,5e+03] " * 4 + "(5e+03,Inf] " * 2 + "NA"),
    ],
)
def test_cut(text, expected):
    assert cells(text, AGES) == expected


def test_summaries_and_rounding():
    found = [derived(text, AGES).values[0] for text in ("sd(x)", "IQR(x)", "quantile(x, .3)")]
    assert found == pytest.approx([24.0104144071, 33.5, 29.25])
    ties = source(Variable("x", np.array([0.15, 0.25, 0.35, 2.675, -0.15, 1.005])))
    assert cells("round(x, 1)", ties) == "0.1 0.2 0.3 2.7 -0.1 1"
    assert cells("round(x, digits = 2)", ties) == "0.15 0.25 0.35 2.67 -0.15 1"
    assert cells("round(25, -1) + round(2.5)") == "22 22 22 22"


@pytest.mark.parametrize("days", [400, 60_000])
def test_parts_of_dates_are_those_of_pandas(days):
    hours = np.random.default_rng(0).integers(-days * 24, days * 24, size=2_000)
    data = source(Variable("t", hours / 24, is_date=True))
    moments = pd.to_datetime(hours, unit="h")
    for part in ("year", "quarter", "month", "day", "weekday", "hour", "minute"):
        expected = getattr(moments, part.replace("weekday", "day_of_week"))
        np.testing.assert_array_equal(derived(f"{part}(t)", data).values, expected)


@pytest.mark.parametrize(
    ("text", "mistake", "cause"),
    [
        ("x + sise", "sise", "Did you mean size"),
        ("x.__class__", "x.__class__", "no column"),
        ("1 + open(x)", "open(x)", "no function"),
        ('size == "lage"', '"lage"', "small, medium, large"),
        ('size in ("small", "big")', '"big"', "no level"),
        ("size * 2", "size", "this is text"),
        ("day > 2024-03-01", "2024-03-01", "in quotes"),
        ('day > "01/02/2024"', '"01/02/2024"', "in quotes"),
        ("x = 1", "=", "write =="),
        ("2 x", "x", "operator is missing"),
        ("x > 0,5", ",", "point"),
        ("(x + ", "", "incomplete"),
        ('size == "small', '"small', "never closed"),
        ("x $ 1", "$", "cannot stand"),
        ("키 and x > 1", "키", "condition is needed"),
        ("ifelse(x > 1, 2)", "ifelse(x > 1, 2)", "test, yes, no"),
        ("z + 1", "z", "depends on itself"),
    ],
)
def test_a_mistake_is_named_and_placed(text, mistake, cause):
    with pytest.raises(InputError, match=cause) as raised:
        derived(text)
    assert raised.value.field == "derived"
    whole = f" a = 1 ;\n  z = {text}"
    preview = assist.preview(DATA, "data.derived", whole)
    assert cause in preview.problem
    assert whole[slice(*preview.span)] == mistake


def test_limits():
    assert cells("abs(" * DEEPEST + "x" + ")" * DEEPEST) == "1 2 NA 4"
    assert cells("x" + "+0" * (LONGEST // 2 - 3)) == "1 2 NA 4"
    for text in ("(" * 900 + "x" + ")" * 900, "-" * 1900 + "x", "x" + "+0" * LONGEST):
        with pytest.raises(InputError, match="at most"):
            derived(text)


def test_previews_and_completions():
    preview = assist.preview(DATA, "data.derived", "High = x > 1")
    assert preview.summary == "High: TRUE in 2 of 4 rows, 1 missing"
    assert preview.values == ("FALSE", "TRUE", "NA", "TRUE")
    assert "keeps no row" in assist.preview(DATA, "data.where", "x > 9").problem
    assert assist.completions(DATA, "z = uni + 1", 7) == (4, 7, ("`unit price`",))
    assert assist.completions(DATA, "medi", 4).texts == ("median(",)
    assert assist.completions(DATA, 'x > 1 and size in ("small", "la', 31).texts == ('"large"',)


ATOMS = ["x", "size", "day", "0", "2", "1e999", "NA", "TRUE", '"small"', '"2024-03-01"', "c()"]
SIGNS = ["+", "-", "^", "%%", "<", "==", "and", "or", "in", "not in"]
trees = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(SIGNS), inner)
        | st.builds(
            "{}({})".format,
            st.sampled_from([*FUNCTIONS, *["c", "cut", "ifelse", "not", "-"] * 4]),
            st.lists(inner, min_size=1, max_size=3).map(", ".join),
        )
    ),
    max_leaves=5,
)
scraps = st.lists(st.sampled_from([*ATOMS, *SIGNS, *"()[],`'\\=; é"]), max_size=7).map("".join)


@settings(max_examples=600, deadline=None)
@given(trees | scraps)
def test_any_text_gives_a_sound_column_or_a_refusal(text):
    for key in ("data.derived", "data.where", "data.test_where"):
        assist.preview(DATA, key, text)
    assist.completions(DATA, text, len(text))
    with suppress(InputError):
        column = derived(text)
        assert column.values.shape == (4,)
        assert column.values.dtype == float
        assert not np.isinf(column.values).any()
        assert [column.cell_text(value) for value in column.values]


def test_ties_are_rounded_as_in_r_anywhere_in_a_long_column():
    long = source(Variable("x", np.tile([0.15, 0.25, 0.35, 0.45, 0.17, np.nan, -0.65], 10_000)))
    rounded = long.changed({"derived": "z = round(x, 1)"}).typed.by_name["z"].values
    np.testing.assert_array_equal(rounded, np.tile([0.1, 0.2, 0.3, 0.4, 0.2, np.nan, -0.7], 10_000))


def test_a_filter_that_removes_levels_keeps_each_cell_and_counts_the_gaps():
    size = DATA.changed({"where": "키 > 150", "target": "size"}).response
    assert [size.cell_text(value) for value in size.values] == ["", "large", "medium", ""]
    assert (size.levels, size.missing) == (("medium", "large"), 2)
