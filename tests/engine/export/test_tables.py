import io
import math

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from learnscope.engine.core.errors import InputError
from learnscope.engine.export.latex import escaped
from learnscope.engine.export.tables import WRITERS
from learnscope.engine.results.result import Column, Table
from learnscope.engine.runtime.progress import run_to_end


def written(suffix, cells, label="a"):
    return run_to_end(WRITERS[suffix](Table("t", "Title", [Column("a", label, cells)])))


def read_back(cells):
    sheet = openpyxl.load_workbook(io.BytesIO(written("xlsx", cells))).active
    return [cell.value for cell in sheet["A"][1:]]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
@example([0.1 + 0.2, math.nextafter(1, 2), 1.7976931348623157e308, 1234567890123456.7])
def test_numbers_come_back_from_xlsx_bit_for_bit(numbers):
    assert read_back(numbers) == numbers


def test_a_whole_number_that_no_float_equals_keeps_its_digits():
    assert read_back([0, 2**53, 2**53 + 1]) == [0, 2**53, "9007199254740993"]


def test_the_longest_text_that_a_cell_holds_is_whole():
    assert read_back(["x" * 32_767]) == ["x" * 32_767]


@pytest.mark.parametrize(
    ("cells", "label", "place"),
    [
        (["", "x" * 32_768], "a", "row 3 of column 1 has 32,768"),
        (["😀" * 16_384], "a", "row 2 of column 1 has 32,768"),
        ([1], "x" * 40_000, "row 1 of column 1 has 40,000"),
        (range(1_048_576), "a", "1,048,575 rows"),
    ],
    ids=["text", "emoji", "heading", "rows"],
)
def test_what_a_worksheet_cannot_hold_is_refused_and_never_cut(cells, label, place):
    with pytest.raises(InputError, match=f"{place}.*Use CSV"):
        written("xlsx", cells, label)


def test_too_many_columns_for_a_worksheet_are_refused():
    with pytest.raises(InputError, match="16,384 columns"):
        run_to_end(WRITERS["xlsx"](Table("t", "", [Column("a", "a", [1])] * 16_385)))


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("λ ≤ 1", r"\ensuremath{\lambda} \ensuremath{\leq} 1"),
        ("xᵢ²", r"x\textsubscript{i}\textsuperscript{2}"),
        ("cafe\u0301 ȳ f\u0302", r"caf\'e \={y} \^{f}"),
        ("1½", r"1\textsuperscript{1}/\textsubscript{2}"),
        ("[1] *", "{[}1{]} {*}"),
        ("a|b--c\nd", r"a\textbar{}b-{}-{}c d"),
        ("-2", r"\ensuremath{-}2"),
    ],
)
def test_latex_spells_signs_in_commands(text, source):
    assert escaped(text) == source


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.text())
def test_no_text_leaves_its_latex_cell(text):
    bare = escaped(text)
    for sign in "{}&%$#":
        bare = bare.replace(f"\\{sign}", "")
    assert bare.count("{") == bare.count("}")
    assert set(bare).isdisjoint("&%$#\n")


def test_a_latex_file_says_what_it_needs():
    assert "kotex" not in written("tex", ["λ"]).decode()
    assert r"% Korean needs \usepackage{kotex}" in written("tex", ["편향"]).decode()
    assert "XeLaTeX or LuaLaTeX, and a font for them: я 中" in written("tex", ["中я"]).decode()


def test_a_long_latex_table_runs_over_pages_and_a_wide_one_is_set_smaller():
    source = written("tex", list(range(100))).decode()
    assert source.startswith(r"% Needs \usepackage{booktabs,longtable}")
    assert r"\endhead" in source
    assert "tabcolsep" not in source
    wide = Table("t", "", [Column("a", "a", ["0" * 18])] * 4)
    assert r"\footnotesize" in run_to_end(WRITERS["tex"](wide)).decode()
    assert r"{p{0.35\linewidth}}" in written("tex", ["long text " * 9]).decode()
