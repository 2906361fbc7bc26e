from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.export.report import Chapter, TextTable
from learnscope.gui.export.report.layout import HEIGHT, WIDTH, pages

pytestmark = pytest.mark.usefixtures("qapp")


def sheet(name, rows, columns=2, cell="{name}r{row}c{column}"):
    cells = [
        tuple(cell.format(name=name, row=row, column=column) for column in range(columns))
        for row in range(rows)
    ]
    heads = [f"{name}head{column}" for column in range(columns)]
    return TextTable(name, heads, [column % 2 == 0 for column in range(columns)], cells, "")


def words_on_pages(*sheets, remarks=""):
    """Each page's words, having checked that none leaves the page or touches another."""
    found = []
    for lines in pages("Title", "", remarks, [Chapter("Tab", [], [], [], [], list(sheets), [])]):
        assert sum(line.height for line in lines) <= HEIGHT
        for line in lines:
            spans = [(w.left, w.left + w.style.width(w.text)) for w in line.runs]
            edges = [-0.2, *(edge for span in spans for edge in span), WIDTH + 0.2]
            assert all(a <= b for a, b in pairwise(edges))
        found.append([word for line in lines for w in line.runs for word in w.text.split()])
    return found


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 60), min_size=1, max_size=6))
def test_short_tables_stay_whole_and_long_ones_repeat_their_header(lengths):
    sheets = [sheet(f"T{number}", rows) for number, rows in enumerate(lengths)]
    found = words_on_pages(*sheets)
    for each in sheets:
        firsts = [row[0] for row in each.rows]
        parts = [[word for word in page if word in firsts] for page in found]
        assert [word for part in parts for word in part] == firsts
        for page, part in zip(found, parts, strict=True):
            assert (each.title in page) == (each.heads[0] in page) == bool(part)
            assert not 0 < len(part) < (len(firsts) if len(firsts) <= 20 else 3)


@pytest.mark.parametrize("columns", [3, 8, 12])
@pytest.mark.parametrize("cell", ["PassengerId{column}", "-0.000123456{column} and more words"])
def test_a_wide_table_fits_with_no_word_broken(columns, cell):
    wide = sheet("Wide", 5, columns, cell)
    [page] = words_on_pages(wide)
    assert all(page.count(text.split()[0]) >= 5 for text in wide.rows[0])


def test_text_larger_than_a_page_runs_on_and_none_is_lost():
    found = words_on_pages(sheet("T", 1, 2, "word " * 1500 + "W" * 200), remarks="remark\n" * 100)
    text = "".join(word for page in found for word in page)
    assert (text.count("word"), text.count("W"), text.count("remark")) == (3000, 400, 100)
