"""A format that is not read is called what it is."""

import bz2
import gzip
import io
import pickle
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pytest
from scipy.io import savemat

from learnscope.engine.core.errors import InputError
from tests.engine.data.reading.test_formats import ARFF, SAMPLES, workbook
from tests.engine.data.reading.test_text import cells, read

CSV = b"x,y\n1,2\n"


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


def zipped(name):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, CSV)
    return file.getvalue()


def database():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("create table t (x)")
        return connection.serialize()


CONTENTS = {
    "Parquet": b"PAR1\x15\x04",
    "Feather": b"ARROW1\0\0",
    "SAS": b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!",
    "JSON": b'[\n {"x": 1, "y": 2},\n {"x": 3, "y": 4}\n]',
    "HDF5": b"\x89HDF\r\n\x1a\n",
    "SQLite": database(),
    "PDF": b"%PDF-1.7\n",
    "Word": zipped("word/document.xml"),
    "Hangul": b"\xd0\xcf\x11\xe0" + "HwpSummaryInformation".encode("utf-16-le"),
    "image": b"\x89PNG\r\n\x1a\n",
    "MATLAB": saved(lambda file: savemat(file, {"x": 1})),
    "NumPy": saved(lambda file: np.savez(file, x=1)),
    "pickle": pickle.dumps({"x": [1, 2]}),
    "web page": b"<html><table><tr><td>1</td></tr></table></html>",
    "zip archive": zipped("table.csv"),
    "gzip archive": gzip.compress(CSV),
    "an archive": bz2.compress(CSV),
}


@pytest.mark.parametrize("suffix", [".csv", ".xls", ".sav", ".rds", ""])
@pytest.mark.parametrize("name", CONTENTS)
def test_by_content(name, suffix):
    with pytest.raises(InputError, match=f"{name}.*does not read"):
        read(CONTENTS[name], suffix)


@pytest.mark.parametrize(
    ("suffix", "name"), [(".JSON", "JSON"), (".sas7bdat", "SAS"), (".R", "script")]
)
def test_by_suffix(suffix, name):
    with pytest.raises(InputError, match=name):
        read("[1, 2]\n", suffix)


@pytest.mark.parametrize("name", ["PAR1", "BM", "BZh", "MM", "CDF", "PK", "{x}", "<5", "X", "RDX3"])
def test_a_column_may_be_named_like_a_signature(name):
    assert cells(read(f"{name},y\n1,2\n", ".dta")) == {name: [1], "y": [2]}


@pytest.mark.parametrize("suffix", [".txt", ".gz", ".zip"])
def test_content_that_is_read_outranks_its_suffix(suffix):
    assert "down" in cells(read((SAMPLES / "times.rds").read_bytes(), suffix))
    assert "x 1" in cells(read(ARFF + "1,2", suffix))
    assert "x" in cells(read(workbook(a=[["x"], [1]]), suffix))
