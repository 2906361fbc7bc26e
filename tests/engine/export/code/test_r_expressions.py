"""Expressions and names in R, against the app's own values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnscope.engine.export.code.r.syntax import names_for, text, wrapped
from learnscope.engine.export.code.r.tables import TableCode
from learnscope.engine.export.code.tables import DataFiles
from tests.engine.export.code.rscript import needs_r, run_all
from tests.support import table

ODD = 'a"), stop("x`\\'
CSV = """x,kind,when,train,"a""), stop(""x`\\",키
1.5,low,2024-01-31,1,3,4
-2,High,2024-03-01,0,4,5
,mid,2023-12-25,1,5,6
7,,2024-07-04,0,6,8
0,low,2024-02-29,1,9,9
4,mid,2024-11-11,0,1,1
"""
EXPRESSIONS = [
    "-x^2 + (-x)^2 - (x - 1) / (2 * x) + 2^-x",
    "2 * x % 3 + x %/% 2",
    "0 < x <= 4 or not train",
    'kind == "LOW" or kind > "low"',
    'kind not in ("mid", NA)',
    'ifelse(train, kind, "other") == "other"',
    "log(x) + round(x, digits = 1) + max(x, 키) + step(x)",
    "x - median(x) + quantile(x, 0.9) + iqr(x) + cor(x, 키)",
    "scale(x) + scale(x, center = 1) + scale(x, scale = FALSE)",
    "cut(x, 3, labels = FALSE) + cut(x, c(-5, 0, Inf), right = FALSE, labels = FALSE)",
    "year(when) + quarter(when) + month(when) + day(when + 1) + hour(when)",
    'weekday(when) == "Thu" or when >= "2024-03-01"',
    "as.numeric(factor(키)) + row() + is_missing(kind) + e",
    '`a"), stop("x\\`\\\\` * 2',
]


@needs_r
def test_derived_columns_are_the_same_with_and_without_test_rows(tmp_path):
    derived = [f"d{n} = {each}" for n, each in enumerate(EXPRESSIONS)]
    names = [f"d{n}" for n in range(len(derived))]
    sources = [
        table(CSV).changed({"derived": derived, "test_where": test}) for test in ("", "키 > 7")
    ]
    assert ODD in sources[0].table.by_name
    scripts = [
        wrapped(TableCode(DataFiles({"csv"}).table(data, names), True).code(names))
        + "".join(f"\n{name} <- as.numeric(data${name})" for name in names)
        for data in sources
    ]
    for data, found in zip(sources, run_all(scripts, tmp_path), strict=True):
        assert not found.error
        for name, expression in zip(names, EXPRESSIONS, strict=True):
            expected = np.asarray(data.preparation.results[name].operand.values, dtype=float)
            assert found[name] == pytest.approx(expected, nan_ok=True), expression


@given(st.lists(st.text(max_size=6), unique=True, max_size=6))
def test_names_are_plain_and_different(columns):
    names = names_for(columns)
    assert len({*names.values()}) == len(columns)
    assert all(
        n[0].isalpha() and n.replace(".", "").replace("_", "").isalnum() for n in names.values()
    )


@given(st.text(' ,+#"\\\na', max_size=20))
def test_wrapping_never_breaks_a_string(words):
    items = [text(words)] * 30
    assert wrapped(f"c({', '.join(items)})").replace(",\n  ", ", ") == f"c({', '.join(items)})"
