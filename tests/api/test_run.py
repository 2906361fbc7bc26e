import json
from datetime import date, datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

import learnscope
from learnscope import InputError
from learnscope.engine.data.reading.pandas_frames import read_frame
from learnscope.gui.cli.main import main


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    size = pd.Categorical(random.choice(["small", "large"], 60), ["small", "unused", "large"])
    frame = pd.DataFrame({"x": random.normal(size=60), "size": size})
    return frame.assign(y=2 * frame.x + (size == "large") + random.normal(size=60))


def test_a_frame_gives_the_coefficients_of_statsmodels(frame):
    result = learnscope.run("regression", frame, target="y", features=frame.columns[:2])
    fit = smf.ols("y ~ x + I(size == 'large')", frame).fit()
    table = result.tables["coefficients"].set_index("term")
    assert table.loc["size: large", "estimate"] == pytest.approx(fit.params.iloc[1])
    assert result.values["r2"] == pytest.approx(fit.rsquared)


def test_it_agrees_with_the_command_line(frame, tmp_path, capsys):
    frame.to_csv(file := tmp_path / "table.csv", index=False)
    main(["run", "regression", "--data", str(file), "--set", "model=knn", "--json"])
    values = json.loads(capsys.readouterr().out)["values"]
    assert learnscope.run("regression", file, model="knn").values == values
    assert learnscope.run("regression", frame, model="knn").values == pytest.approx(values)


def test_a_test_table_is_a_frame_a_file_or_a_name(frame, tmp_path):
    train, test = frame[:40], frame[40:]
    test.to_csv(file := tmp_path / "test.csv", index=False)
    predicted = smf.ols("y ~ x", train).fit().predict(test)
    for each in (test, file, str(file)):
        result = learnscope.run("regression", train, features="x", data__test=each)
        assert result.values["test_error"] == pytest.approx(((predicted - test.y) ** 2).mean())
    assert learnscope.run("knn", "iris", data__test="iris", model__k=1).values["test_error"] == 0


def test_nothing_is_shared_with_the_caller(frame, tmp_path):
    before = frame.copy()
    result = learnscope.run("regression", frame, view="rows")
    pd.testing.assert_frame_equal(frame, before)
    frame.loc[:, "y"] = frame.x
    result.save(tmp_path / "work")
    assert learnscope.run(tmp_path / "work.learnscope").values == result.values
    assert learnscope.run("regression", frame).values["r2"] == pytest.approx(1)
    assert "estimate" in learnscope.run(tmp_path / "work", tab="resampling").values


def test_its_settings_give_the_same_result_again():
    result = learnscope.run("knn", "wine", model="tree", model__depth=2, seed=4)
    assert learnscope.run("knn", **result.settings).values == result.values


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        (pd.array([1, None, 3], "Int64"), ["1", "", "3"]),
        (pd.array([True, None, False], "boolean"), ["TRUE", "", "FALSE"]),
        ([True, None, False], ["TRUE", "", "FALSE"]),
        ([Decimal("1.5"), None, Decimal(2)], ["1.5", "", "2"]),
        ([1.5, np.inf, np.nan], ["1.5", "", ""]),
        (["007", "", "NA"], ["007", "", "NA"]),
        ([1, "1", "a"], ["1", "1", "a"]),
        ([None, pd.NA, None], ["", "", ""]),
        (pd.Categorical([2.0, None, 1.0]), ["2", "", "1"]),
        (pd.arrays.SparseArray([1.0, np.nan, 2.0]), ["1", "", "2"]),
        (
            pd.to_datetime(["2024-01-02 00:00", None, "2024-01-02 09:30"]).tz_localize("UTC"),
            ["2024-01-02", "", "2024-01-02 09:30:00"],
        ),
        (
            [date(1500, 1, 2), None, datetime(2024, 1, 2, 9)],
            ["1500-01-02", "", "2024-01-02 09:00:00"],
        ),
        (pd.PeriodIndex(["2024Q2", None], freq="Q"), ["2024-04-01", ""]),
        (pd.to_timedelta(["36h", None]), ["1.5", ""]),
        ([time(0, 1, 30), None], ["90", ""]),
    ],
)
def test_every_dtype_is_read(column, cells):
    (variable,) = read_frame(pd.DataFrame({"a": column})).variables
    assert list(map(variable.cell_text, variable.values)) == cells


def test_any_label_names_a_column():
    table = read_frame(pd.DataFrame([[1, 2, 3, 4, [5]]], columns=[0, "a", "a", ("b", 1), "list"]))
    assert list(table.by_name) == ["0", "a", "a_2", "b 1"]
    assert "list" in table.notes[-1]
    numbered = pd.DataFrame(np.arange(20.0).reshape(10, 2))
    assert learnscope.run("regression", numbered, target=0).values["r2"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("study", "arguments", "text"),
    [
        ("regresion", {}, "neither a file"),
        (None, {}, "not a file"),
        ("knn", {"data": np.ones((3, 3))}, "not ndarray"),
        ("knn", {"data": pd.DataFrame()}, "empty"),
        ("knn", {"data": "x" * 5000}, "neither a file"),
        ("knn", {"data": "iris", "data__test": "moons"}, "not a table"),
        ("knn", {"data": "iris", "data__separator": "tab"}, "data='FILE'"),
        ("knn", {"data": pd.DataFrame({"x": range(60), "y": [1, 2, 3] * 20})}, "data__categorical"),
        ("knn", {"model__kk": 1}, "Did you mean"),
        ("data", {"data__table": None}, "Did you mean"),
        ("regression", {"features": []}, "at least one"),
        (
            "regression",
            {"data": pd.DataFrame({"x": [1, 2], "z": [1j, 2]}), "target": "z"},
            "complex",
        ),
        ("knn", {"preset": "none"}, "no preset"),
        ("knn", {"tab": "none"}, "neither a file"),
    ],
)
def test_bad_input_is_explained(study, arguments, text):
    with pytest.raises(InputError, match=text):
        learnscope.run(study, **arguments)


def test_a_key_that_a_result_lacks_lists_the_others():
    with pytest.raises(KeyError, match="coefficients"):
        learnscope.run("regression").tables["coef"]


ODD = [None, True, -1, 2.5, 10**400, np.nan, "", "\0", b"x", [], [[1]], {}, {"a": 1}, {1}, 1j, len]


@pytest.mark.usefixtures("rough_grids")
@given(st.sampled_from(["knn", "regression", "metrics", "data"]), st.data())
def test_odd_values_raise_nothing_but_input_errors(study, draw):
    usual = learnscope.run(study)
    key = draw.draw(st.sampled_from([*usual.settings, "data__test", "preset"]))
    for value in ODD:
        try:
            result = learnscope.run(study, **{key: value})
        except InputError as error:
            result = error
        assert str(result)
