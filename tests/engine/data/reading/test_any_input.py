"""Whatever a file holds, it is read as a sound table or refused with a cause."""

import gzip
import io
import zipfile
from contextlib import suppress
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.reading import delimited
from learnscope.engine.data.reading.reader import SUFFIXES
from tests.engine.data.reading.test_formats import ARFF, SAMPLES, workbook
from tests.engine.data.reading.test_text import cells, read

seeded = settings(derandomize=True, deadline=None, max_examples=150)
WORDS = [
    *",;\t|\n\r \"'#%{}?\\-.01\x01\x1a\x1e\ufeffé²٣",
    *("007", "1,5", "1.234", "1e999", "9" * 30, "NA", "TRUE", "inf", "12%", "$5", "(2)", "kg"),
    *("Total", "# ", "sep=;", "#REF!", "2024-02-01", "@data", "@attribute a real", "\n\n"),
]
pieces = st.sampled_from(WORDS)
edits = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 4), pieces.map(str.encode) | st.binary(max_size=3)),
    min_size=1,
    max_size=4,
)
options = st.fixed_dictionaries(
    {},
    optional={
        "encoding": st.sampled_from(["utf-8", "utf-16", "cp949", "cp1252"]),
        "separator": st.sampled_from(["comma", "tab", "space", "none"]),
        "header": st.sampled_from(["none", "1", "3"]),
        "numbers": st.sampled_from(["point", "comma"]),
        "most_rows": st.just(2),
    },
)
CSV = b'id,x,"k, l"\n' + b'1,2.5,"a b"\n2,,c\n'
FILES = {
    "short.csv": CSV,
    "long.csv": CSV + b"3,4.5,d\n" * 1_500,
    "long.txt": b"x y\n" + b"3 4,5\n" * 1_500,
    "dense.arff": (ARFF + "1,'c,d'\n?,2\n{0 6}\n").encode(),
    "table.xlsx": workbook(a=[["x", "y"], [1.5, "a"], [True, "=1/0"]]),
    "kinds.xls": (SAMPLES / "kinds.xls").read_bytes(),
    "kinds.ods": (SAMPLES / "kinds.ods").read_bytes(),
    "times.rds": gzip.decompress((SAMPLES / "times.rds").read_bytes()),
}


def edited(content, edits):
    for share, length, new in edits:
        start = int(share * len(content))
        content = content[:start] + new + content[start + length :]
    return content


def assert_read_or_refused(content, suffix, **options):
    with suppress(InputError):
        table = read(content, suffix, **options).table
        assert len({variable.name for variable in table.variables}) == len(table.variables) > 0
        for variable in table.variables:
            known = variable.values[~np.isnan(variable.values)]
            assert len(variable.values) == len(table) > 0
            assert np.isfinite(known).all()
            assert variable.levels is None or set(known) == set(range(len(variable.levels)))


@seeded
@given(st.binary() | st.text().map(str.encode), st.sampled_from(SUFFIXES), options)
def test_any_bytes(content, suffix, options):
    assert_read_or_refused(content, suffix, **options)


@seeded
@given(st.lists(pieces, max_size=30).map("".join), st.sampled_from(["", ARFF]), options)
def test_any_text(text, start, options):
    assert_read_or_refused(start + text, ".arff" if start else ".csv", **options)


@pytest.mark.parametrize("name", FILES)
@seeded
@given(edits, options)
def test_damaged_files(name, edits, options):
    assert_read_or_refused(edited(FILES[name], edits), name[name.index(".") :], **options)


@pytest.mark.parametrize(
    ("name", "part"), [("table.xlsx", "xl/worksheets/sheet2.xml"), ("kinds.ods", "content.xml")]
)
@seeded
@given(edits)
def test_damaged_sheets(name, part, edits):
    with zipfile.ZipFile(io.BytesIO(FILES[name])) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in (parts | {part: edited(parts[part], edits)}).items():
            archive.writestr(name, content)
    assert_read_or_refused(file.getvalue(), ".xlsx")


def outcome(text):
    try:
        reading = read(text)
    except InputError:
        return None
    # pandas cannot always tell a row of nothing but NA from an empty one.
    return [row for row in zip(*cells(reading).values(), strict=True) if set(row) != {None}]


@pytest.mark.parametrize("row", ["1,2,a\n", "1,5;2;a\n", "1\t2\t3\n", "1 2 a\n"])
@settings(seeded, max_examples=60)
@given(
    st.lists(pieces.filter("sep=;".__ne__), max_size=6).map("".join),
    st.integers(0, 7),
    st.sampled_from([1, 30]),
)
def test_pandas_reads_the_rest_of_a_file_as_python_would(row, odd, place, times):
    text = row * 120 + (row[:place] + odd + row[place:] + row) * times
    with patch.object(delimited, "_HEAD_CELLS", 0):
        shared = outcome(text)
    with patch.object(delimited, "_HEAD_CELLS", 10**9):
        assert shared == outcome(text)
