"""What R, ARFF, SPSS and Stata files declare holds."""

import datetime
import io
import struct
import subprocess

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st

import learnscope
from learnscope.engine.core.errors import InputError
from learnscope.engine.data.files import open_data
from learnscope.engine.data.reading.declared import Coding, Decoder
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.reading.origin import Origin
from learnscope.engine.data.reading.pandas_frames import read_frame
from learnscope.engine.data.reading.reader import read_table
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.runtime.progress import run_to_end
from tests.engine.data.reading.test_formats import SAMPLES
from tests.engine.data.reading.test_text import read

DOSES, GRADES = ["placebo", "unused", "low", "high"], ["poor", "good"]
TRIAL = pd.DataFrame(
    {
        "dose": pd.Categorical(["placebo", "low", "high"] * 4, DOSES),
        "grade": pd.Categorical(["poor"] * 6 + ["good"] * 6, GRADES, ordered=True),
        "day": pd.Timestamp("2024-02-27")
        + pd.to_timedelta([0, 3, 1, 7, 4, 9, 2, 11, 5, 8, 13, 6], "D"),
        "y": [3.1, 4.4, 6.0, 2.7, 5.1, 6.9, 4.2, 6.3, 7.1, 4.9, 6.0, 8.4],
    }
)
# lm(y ~ ., trial, contrasts = list(grade = "contr.treatment"))
R_ESTIMATES = [-819.129870131, 1.5795454545455, 3.3334415584417, 1.3045454545454, 0.0415584415585]
WRITERS = {".sav": pyreadstat.write_sav, ".dta": pyreadstat.write_dta, ".por": pyreadstat.write_por}


def shown(table):
    return {v.name: list(map(v.cell_text, v.values)) for v in table.variables}


@pytest.fixture
def written(tmp_path):
    def write(suffix, columns, **declarations):
        WRITERS[suffix](pd.DataFrame(columns), path := tmp_path / f"data{suffix}", **declarations)
        return path.read_bytes()

    return write


@pytest.mark.parametrize("suffix", [".rda", ".arff", ".sav", ".dta", "frame"])
def test_coefficients_are_those_of_r(suffix, written, tmp_path):
    data = {".rda": SAMPLES / "workspace.rda", "frame": TRIAL}.get(
        suffix, tmp_path / f"data{suffix}"
    )
    if suffix == ".arff":
        kinds = ["dose {placebo unused low high}", "grade {poor,good}", "day date", "y real"]
        header = "".join(f"@attribute {kind}\n" for kind in kinds)
        data.write_text(f"{header}@data\n{TRIAL.to_csv(sep=' ', header=False, index=False)}")
    elif suffix in WRITERS:
        coded = TRIAL.assign(dose=TRIAL.dose.cat.codes, grade=TRIAL.grade.cat.codes)
        labels = {"dose": dict(enumerate(DOSES)), "grade": dict(enumerate(GRADES))}
        written(suffix, coded, variable_value_labels=labels)
    table = learnscope.run("regression", data, target="y").tables["coefficients"]
    assert list(table["estimate"]) == pytest.approx(R_ESTIMATES, rel=1e-9)


def test_the_labelled_vectors_of_haven():
    table = read((SAMPLES / "labelled.rds").read_bytes(), ".rds").table
    assert shown(table) == {
        "region": ["north", "west", "east", ""],
        "age": ["30", "", "41", ""],
        "income": ["5", "", "7", ""],
        "sex": ["man", "woman", "", "woman"],
    }
    assert table.by_name["region"].levels == ("west", "east", "north")
    assert "region (9), age (998, 999), income (.a), sex (x)" in table.notes[0]


def test_a_workspace_without_a_data_frame_says_what_it_holds():
    with pytest.raises(InputError, match=r"only: bytes \(raw\), twice \(function\)"):
        run_to_end(open_data(Origin("objects.rda", SAMPLES / "objects.rda")))


@pytest.mark.parametrize(
    ("codes", "labels", "levels"),
    [
        ([2, 1, 10], {10: "a", 2: "b", 1: "c", 5: "unused"}, ("c", "b", "a")),
        ([1, 2, 9], {1: "yes", 2: "no"}, ("yes", "no", "9")),
        ([1, 2, 3, 4], {1: "a", 3: "c", 4: "d"}, ("a", "2", "c", "d")),
        ([1, 2], {1: "other", 2: "other"}, ("other (1)", "other (2)")),
        ([1, 2, 3, 4, 5], {1: "low", 3: "middle", 5: "high"}, None),
        ([1, 2, 3], {1: "low", 3: "high"}, None),
        ([20, 45, 89], {89: "89 or older"}, None),
    ],
)
def test_labels_make_categories_unless_they_mark_a_scale(codes, labels, levels):
    decoder = Decoder()
    assert decoder.labelled(Variable("x", np.array(codes, float)), Coding(labels)).levels == levels
    assert len(decoder.notes()) == (levels is None)


@pytest.mark.parametrize("packing", [{}, {"row_compress": True}, {"compress": True}])
def test_spss(written, packing):
    columns = {
        "나이": [30, 999, -3, np.nan],
        "town": ["서울", "", "zz", "Bern"],
        "day": [datetime.date(1850, 3, 1), None, datetime.date(2024, 2, 29), None],
        "at": [datetime.datetime(2024, 2, 1, 8, 30, 15), None, None, None],
        "lap": [datetime.time(0, 1, 30), None, None, None],
    }
    missing = {"나이": [999, {"lo": -9, "hi": -1}], "town": ["zz"]}
    content = written(".sav", columns, missing_ranges=missing, **packing)
    table = read(content, ".dat").table
    assert shown(table) == {
        "나이": ["30", "", "", ""],
        "town": ["서울", "", "", "Bern"],
        "day": ["1850-03-01", "", "2024-02-29", ""],
        "at": ["2024-02-01 08:30:15", "", "", ""],
        "lap": ["90", "", "", ""],
    }
    assert "999" in table.notes[0]


def test_portable_spss_and_a_preview(written):
    content = written(".por", {"X": [1.5, np.nan, 3], "G": ["b", "a", "c"]})
    assert shown(read(content, ".por", 2).table) == {"X": ["1.5", ""], "G": ["b", "a"]}


@pytest.mark.parametrize("version", [8, 12, 13, 15])
def test_stata(written, version):
    formats = {"d": "%td", "w": "%tw", "m": "%-tmCCYY", "q": "%tq", "h": "%th", "c": "%tc"}
    columns = {"x": [1.5, "a"], **{name: [-1, 105.0] for name in formats}}
    columns |= {"c": [-1000, 864e5], "leap": [1_798_848_027_000.0, 0]}
    content = written(
        ".dta",
        columns,
        version=version,
        missing_user_values={"x": ["a"]},
        variable_format=formats | {"leap": "%tC"},
    )
    table = read(content, ".dta").table
    assert shown(table) == {
        "x": ["1.5", ""],
        "d": ["1959-12-31", "1960-04-15"],
        "w": ["1959-12-24", "1962-01-08"],
        "m": ["1959-12-01", "1968-10-01"],
        "q": ["1959-10-01", "1986-04-01"],
        "h": ["1959-07-01", "2012-07-01"],
        "c": ["1959-12-31 23:59:59", "1960-01-02"],
        "leap": ["2017-01-01", "1960-01-01"],
    }
    assert "x (.a)" in table.notes[0]


@pytest.mark.parametrize(
    ("encoding", "option"), [("utf-8", "auto"), ("cp949", "auto"), ("cp1251",) * 2]
)
def test_old_stata_files_declare_no_encoding(encoding, option):
    word = "Москва" if encoding == "cp1251" else "서울특별시 동대문구"
    raw = word.encode(encoding).decode("latin-1")
    frame = pd.DataFrame({"text": [raw], "label": pd.Categorical([raw])})
    frame.to_stata(file := io.BytesIO(), version=114, write_index=False)
    table = read(file.getvalue(), ".dta", encoding=option).table
    assert shown(table) == {"text": [word], "label": [word]}
    assert not table.notes


@pytest.mark.parametrize("suffix", [".sav", ".dta"])
def test_a_file_that_is_cut_off_is_refused(written, suffix):
    content = written(suffix, {"x": np.arange(500.0)})
    with pytest.raises(InputError, match="cut off"):
        read(content[:-1000], suffix)


def test_the_declared_shape_is_checked_before_any_row(written):
    content = bytearray(written(".dta", {"x": [1.0]}, version=12))
    struct.pack_into("<I", content, 6, 6_000_000)
    with pytest.raises(InputError, match="5,000,000 rows"):
        read(bytes(content), ".dta")


@pytest.mark.parametrize("crashes", [True, False])
def test_the_parser_may_crash_or_be_stopped(written, monkeypatch, crashes):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[0]
    )
    task = read_table(written(".sav", {"x": [1.0]}), ".sav", ReadOptions())
    while not started:
        next(task)
    if crashes:
        started[0].kill()
        with pytest.raises(InputError, match="damaged"):
            run_to_end(task)
    task.close()
    assert started[0].returncode not in (None, 0)


def arff(kinds, rows):
    header = "".join(f"@attribute v{number} {kind}\n" for number, kind in enumerate(kinds))
    return read(f"@relation r\n{header}@data\n{rows}\n", ".arff").table


@pytest.mark.parametrize("levels", ["{z 'a, b'}", "{ z,\t'a, b' }", '{z,\n"a, b"}'])
@pytest.mark.parametrize(
    "rows",
    [
        "1 'a, b' x\n0  z\ty",
        "1 , 'a, b'\t x % remark\n% remark\n0,z y,",
        "{0 1 1 'a, b' 2 x}\n{2\ty}",
        "{0 1, 1 'a\\054 b', 2 '\\u0078'}, {1}\n0,z,y,{1.0}",
    ],
)
def test_spellings_of_one_arff_table(levels, rows):
    table = arff(["real", levels, "string"], rows)
    assert shown(table) == {"v0": ["1", "0"], "v1": ["a, b", "z"], "v2": ["x", "y"]}
    assert (table.variables[1].levels, table.notes) == (("z", "a, b"), ())


def test_arff_with_unquoted_spaces_and_weights():
    table = arff(["{Rome, New York}", "real"], "New York, 1, {2}\nRome 2 {.5}\n{0 New York} {3}")
    assert shown(table) == {"v0": ["New York", "Rome", "New York"], "v1": ["1", "2", "0"]}
    assert "weights" in table.notes[0]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text("ab ,%{}'\"\\?\t", min_size=1).map("x{}x".format), st.sampled_from(" ,\t"))
def test_any_quoted_arff_value(text, between):
    value = "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
    table = arff([f"{{k{between}{value}}}", "string"], f"{value}{between}{value}")
    assert shown(table) == {"v0": [text], "v1": [text]}


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("", "2001-04-03T12:12:12", "2001-04-03 12:12:12"),
        ('"yyyy-MM-dd HH:mm:ss"', "2001-04-03 12:12:12", "2001-04-03 12:12:12"),
        (
            "\"yyyy-MM-dd'T'HH:mm:ss.SSSXXX\"",
            "2001-04-03T00:00:01.250+09:00",
            "2001-04-03 00:00:01.250",
        ),
        ("dd/MM/yy", "1/2/98", "1998-02-01"),
        ("yyyyMMdd", "20240201", "2024-02-01"),
        ("ddMMMyyyy", "1FEB2024", "2024-02-01"),
        ("'EEE, MMMM d yyyy h:mm a'", "'Thu, February 1 2024 12:05 AM'", "2024-02-01 00:05:00"),
        ("yyyy-DDD", "2024-061", "2024-03-01"),
    ],
)
def test_arff_dates(pattern, text, expected):
    table = arff([f"date {pattern}", "real"], f"{text},1\n?,2")
    assert shown(table)["v0"] == [expected, ""]
    assert table.variables[0].is_date


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("date yyyy-MM-dd", "not a date"),
        ("relational", "v0 is a relational"),
        ("{a,", "never closed"),
    ],
)
def test_arff_refusals(kind, cause):
    with pytest.raises(InputError, match=cause):
        arff([kind], "2023-02-29")


def test_a_workspace_of_many_objects():
    content = bytearray(b"RDX2\nX\n" + struct.pack(">3i", 2, 0x40202, 0x20300))
    for number in range(2_000):  # a tagged pair, its symbol, and NULL
        content += struct.pack(">4i5si", 0x402, 1, 0x40009, 5, b"v%04d" % number, 254)
    with pytest.raises(InputError, match=r"v0000 \(NULL\).*1,988 more"):
        read(bytes(content) + struct.pack(">i", 254), ".rda")


@pytest.mark.parametrize("suffix", [".rds", ".sav", ".arff", "frame"])
def test_text_that_spells_dates_beyond_doubt_is_dates(suffix, written, tmp_path):
    columns = {"v0": ["13/02/2024", "01/03/2024"], "v1": ["01/02/2024", "01/03/2024"]}
    if suffix == ".rds":
        rdata.write_rds(tmp_path / "data.rds", pd.DataFrame(columns, dtype="string"))
        table = read((tmp_path / "data.rds").read_bytes(), suffix).table
    elif suffix == ".sav":
        table = read(written(suffix, columns), suffix).table
    elif suffix == ".arff":
        table = arff(["string"] * 2, pd.DataFrame(columns).to_csv(header=False, index=False))
    else:
        table = read_frame(pd.DataFrame(columns))
    assert shown(table) == columns | {"v0": ["2024-02-13", "2024-03-01"]}
    assert [note.split()[0] for note in table.notes] == ["v1"]
