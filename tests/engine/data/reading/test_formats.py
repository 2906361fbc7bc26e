import bz2
import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import rdata

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.reading.parsed import NoDataFrame
from tests.engine.data.reading.test_text import cells, read

SAMPLES = Path(__file__).parent / "samples"
ARFF = "% remark\n@RELATION r\n@attribute 'x 1' REAL\n@attribute c {2, 'c,d', 동구}\n@data\n"


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_sheets_titles_and_kinds_of_cell():
    day = datetime.date(2024, 2, 1)
    rows = [[], [None, "Title"], [None, "x", "ok", "day"], [None, 1.5, True, day]]
    rows += [[None, "#DIV/0!", False, day], [None, "2", True, None]]
    content = workbook(cover=[["About"]], trial=rows, other=[["k"], [1], ["b"], ["c"]])
    reading = read(content, ".xlsx")
    assert cells(reading) == {
        "x": [1.5, None, 2],
        "ok": ["TRUE", "FALSE", "TRUE"],
        "day": ["2024-02-01", "2024-02-01", None],
    }
    assert (reading.used.sheet, reading.used.header) == ("trial", "3")
    assert "#DIV/0!" in " ".join(reading.table.notes)
    assert cells(read(content, ".xlsx", sheet="OTHER")) == {"k": ["1", "b", "c"]}
    with pytest.raises(InputError, match=r"sheet: .*trial"):
        read(content, ".xlsx", sheet="gone")


@pytest.mark.parametrize("suffix", [".xls", ".ods"])
def test_workbooks_that_libreoffice_wrote(suffix):
    reading = read((SAMPLES / f"kinds{suffix}").read_bytes(), suffix)
    expected = {
        "x": [1.5, 2, 0.3],
        "day": ["2024-02-01", "2023-12-31", None],
        "stamp": ["2024-02-01 08:30:15", "2024-02-02", "2024-02-02 23:59:59"],
        "time": ["08:30:00", "00:00:00", "23:59:59"],
        "dur": ["30:05:00", "00:05:00", "00:00:00"],
        "pct": [0.12, 0.5, 1],
        "ziptext": ["007", "012", "100"],
        "err": [None, 2, None],
        "지역": ["동구", "서구", "é"],
    }
    assert {name: cells(reading)[name] for name in expected} == expected
    assert (reading.used.sheet, reading.used.header) == ("trial", "4")


def test_a_footnote_far_below_a_table_is_left_out():
    rows = [["x", "y"], [1, 2], [3, 4], *[[]] * 500, ["Measured in spring"]]
    assert cells(read(workbook(a=rows), ".xlsx")) == {"x": [1, 3], "y": [2, 4]}


def test_bad_workbooks():
    with pytest.raises(InputError, match="cut off"):
        read(workbook(a=[[1]])[:-200], ".xlsx")
    with pytest.raises(InputError, match="empty"):
        read(workbook(), ".xlsx")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file := io.BytesIO())
    with pytest.raises(InputError, match="too large"):
        read(file.getvalue(), ".xlsx")


def test_bombs_are_refused():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(70 * 2**20))
    for content, suffix in [(file.getvalue(), ".xlsx"), (bz2.compress(bytes(2**20)) * 999, ".rda")]:
        with pytest.raises(InputError, match="unpacks to more"):
            read(content, suffix)


def test_arff_dense_and_sparse():
    text = ARFF + "1, 'c,d' % remark\n?,2\n3\t동구\n4,?\n{1 'c,d'}\n{0 6}\n"
    assert cells(read(text, ".arff")) == {
        "x 1": [1, None, 3, 4, 0, 6],
        "c": ["c,d", "2", "동구", None, "c,d", "2"],
    }


@pytest.mark.parametrize(
    ("body", "cause"),
    [("", "no rows"), ("a,2", "Line 6.*numeric"), ("1,z", "levels"), ("1", "cut off")],
)
def test_bad_arff(body, cause):
    with pytest.raises(InputError, match=cause):
        read(ARFF + body, ".arff")


def test_r_frames(tmp_path):
    frame = pd.DataFrame(
        {
            "x": [1.5, None],
            "n": pd.array([None, 2], "Int32"),
            "ok": pd.array([True, None], "boolean"),
            "f": pd.Categorical(["z", None], ["z", "a"]),
            "s": pd.array(["é", None], "string"),
        },
        index=pd.Index(["p", "q"], dtype=object),
    )
    path = tmp_path / "frames.rda"
    rdata.write_rda(path, {"k": 1.0, "first": frame, "second": frame[["x"]]})
    reading = read(path.read_bytes(), ".RData")
    assert cells(reading) == {
        "V1": ["p", "q"],
        "x": [1.5, None],
        "n": [None, 2],
        "ok": ["TRUE", None],
        "f": ["z", None],
        "s": ["é", None],
    }
    assert (reading.sheets, reading.table.unnamed) == (("first", "second"), {"V1"})
    assert list(cells(read(path.read_bytes(), ".rda", sheet="second"))) == ["V1", "x"]
    with pytest.raises(InputError, match="cut off"):
        read(path.read_bytes()[:-30], ".rda")
    rdata.write_rda(path, {"k": 1.0})
    with pytest.raises(NoDataFrame):
        read(path.read_bytes(), ".rda")


@pytest.mark.parametrize("suffix", [".rda", ".rds"])
def test_a_frame_that_r_wrote(suffix):
    content = (rdata.TESTDATA_PATH / f"test_dataframe{suffix}").read_bytes()
    assert cells(read(content, suffix)) == {"class": ["a", "b", "b"], "value": [1, 2, 3]}


def test_dates_times_and_a_falling_sequence_are_as_r_prints_them():
    reading = read((SAMPLES / "times.rds").read_bytes(), ".rds")
    assert {v.name: list(map(v.cell_text, v.values)) for v in reading.table.variables} == {
        "day": ["2024-02-01", "", "1850-03-01"],
        "seoul": ["2024-02-01 00:30:00", "2024-07-01", ""],
        "local": ["1970-01-01", "1970-01-01 00:01:30", ""],
        "down": ["3", "2", "1"],
    }
    assert [v.is_date for v in reading.table.variables] == [True, True, True, False]
    assert [note.split()[0] for note in reading.table.notes if "UTC" in note] == ["local"]
