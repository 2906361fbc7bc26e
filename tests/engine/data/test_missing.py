"""Missing values: when rows are dropped, what is imputed, and which codes stand for a gap."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from learnscope.engine.core.errors import InputError
from learnscope.engine.data import catalogue, edits, table_source
from learnscope.engine.data.problem import problem
from learnscope.engine.data.table_notes import table_notes
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from tests.support import project, result_of, run, table


def source(*variables):
    return TableSource(id="t", title="t", table=DataTable(variables))


def with_test(data, text):
    second = table_source.TestTable(id="new", title="new", table=table(text).table)
    return data.changed({"test": second})


def note_with(result, words):
    (note,) = (note for note in result.notes if words in note.text)
    return note


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 2)), min_size=1, max_size=12))
def test_rows_are_dropped_only_if_half_remain_and_every_class_does(rows):
    gaps, labels = map(np.array, zip((False, 0), *rows, strict=True))
    x = Variable("x", np.where(gaps, np.nan, np.arange(len(gaps)) / 2))
    data = source(x, Variable("y", labels.astype(float), ("a", "b", "c")))
    made = problem(data.changed({"features": "x"}), True, 0, 1)
    drops = (~gaps).mean() >= 0.5 and {*labels[~gaps]} == {*labels}
    assert len(made.train) == ((~gaps).sum() if drops else len(gaps))
    assert np.isfinite(made.rows.x).all()
    assert any(f"x ({gaps.sum()})" in note for note in made.notes) == gaps.any()


def test_a_note_names_the_class_that_dropping_would_lose():
    data = table("x,y\n1,a\n2,a\n3,b\n,c\n")
    assert "class c is complete: x (1)" in problem(data, True, 0, 1).notes[0]
    dropped = problem(data.changed({"missing": "drop"}), True, 0, 1)
    assert "No row is left of these classes: c." in dropped.notes


def test_every_fold_imputes_as_a_pipeline_of_scikit_learn_does():
    rng = np.random.default_rng(0)
    x, pool, y = rng.normal(size=30), rng.integers(0, 2, 30).astype(float), rng.normal(size=30)
    x[::4], pool[12:] = np.nan, np.nan
    data = source(Variable("x", x), Variable("pool", pool, ("fair", "good")), Variable("y", y))
    prepare = make_column_transformer((SimpleImputer(), [0]), (OneHotEncoder(drop="first"), [1]))
    pipeline, raw = make_pipeline(prepare, LinearRegression()), np.column_stack([x, pool])
    scores = cross_val_score(pipeline, raw, y, cv=LeaveOneOut(), scoring="neg_mean_squared_error")
    got = run("resampling", None, data, model="linear", method="loo", measure="mse")
    assert got["values"]["estimate"] == pytest.approx(-scores.mean())


def test_a_level_that_a_fold_lacks_is_taken_as_the_commonest():
    data = table("g,y\na,0\na,0\nb,10\nb,10\nb,10\nc,13\n")
    got = run("resampling", None, data, model="linear", method="loo", measure="mse")
    assert got["values"]["estimate"] == pytest.approx((13 - 10) ** 2 / 6)


def test_a_column_with_no_value_is_no_predictor_even_if_chosen():
    data = table("x,z,y\n1,,1\n2,,4\n3,,8\n4,7,\n").changed({"features": "x,z"})
    made = problem(data, False, 0, 1)
    assert ([each.name for each in made.predictors], len(made.train)) == (["x"], 3)
    assert "z (empty)" in made.notes[-1]


@pytest.mark.parametrize("study", ["knn", "regression", "resampling"])
def test_one_cell_typed_into_a_new_column_changes_no_answer(study):
    start = project(study, data="iris")
    typed = start.changed(edits.set_cells(start.data, 3, 5, [["7"]]))
    assert result_of(typed).json()["values"] == result_of(start).json()["values"]
    assert note_with(result_of(typed), "x6 (one cell only)").is_warning


@pytest.mark.parametrize("missing", ["auto", "drop", "impute"])
def test_every_test_row_is_filled_in_from_the_training_rows(missing):
    data = table("x,c,y\n1,p,1\n2,q,2\n6,q,4\n").changed({"missing": missing})
    made = problem(with_test(data, "x,c\n,p\n50,new\n7,\n8,p\n"), False, 0, 1)
    assert made.test.raw.tolist() == [[3, 0], [50, 1], [7, 1], [8, 0]]
    assert "imputed in 3 of 4 rows: c (2), x (1)." in made.notes[0]


@pytest.mark.parametrize(("missing", "error"), [("auto", (1 + 9) / 2), ("drop", 1)])
def test_choosing_to_drop_scores_only_the_complete_test_rows(missing, error):
    data = with_test(table("x,y\n1,1\n2,2\n3,3\n"), "x,y\n4,5\n,5\n")
    got = run("regression", None, data, data__missing=missing)
    assert got["values"]["test_error"] == pytest.approx(error)
    assert any("not scored" in note for note in got["notes"]) == (missing == "drop")


def test_a_test_gap_has_its_own_level_only_where_training_has_gaps():
    data = table("c,d,y\np,u,1\n,v,2\n,v,4\n,v,3\nq,u,5\n")
    made = problem(with_test(data, "c,d,y\n,,1\n"), False, 0, 1)
    levels = [p.levels[int(k)] for p, k in zip(made.predictors, made.test.raw[0], strict=True)]
    assert levels == ["(missing)", "v"]
    assert data.predictor_levels == {each.name: each.levels for each in made.predictors}


AGES = "age,change,y\n30,-5,1\n-999,-99,2\n40,3,4\n50,2,3\n-99,1,9\n20,0,5\n"


def test_minus_999_is_missing_only_among_numbers_that_are_not_negative():
    data = table(AGES)
    assert [each.missing for each in data.typed.variables] == [2, 0, 0]
    assert data.table.by_name["age"].values[1] == -999
    start = project("resampling", None, data, model="linear", folds=2)
    note = note_with(result_of(start), "age = -999/-99 (2)")
    assert not start.changed(note.actions["Keep as numbers"]).data.typed.by_name["age"].missing


def test_a_test_table_follows_the_training_tables_codes():
    data = with_test(table(AGES), "age,change\n-9999,-99\n10,4\n")
    assert problem(data, False, 0, 1).test.raw.tolist() == [[35, -99], [10, 4]]


@pytest.mark.parametrize(("top", "code", "is_noted"), [(70, 999, 1), (70, 99, 0), (9, 99, 1)])
def test_nines_far_above_the_rest_are_kept_until_one_click(top, code, is_noted):
    data = source(
        Variable("x", np.array([1, 2, 3, 5, top, code], float)), Variable("y", np.r_[:6.0])
    )
    notes = [n for n in table_notes(data, problem(data, False, 0, 1)) if "perhaps" in n.text]
    assert (len(notes), data.predictors[0].missing) == (is_noted, 0)
    for note in notes:
        after = project("data", None, data).changed(note.actions["Treat as missing"]).data
        assert after.predictors[0].span == (1, top)


@pytest.mark.parametrize(
    ("codes", "gaps"), [("9", [1, 1, 0]), ("A=9", [1, 0, 0]), ("b=9,unknown", [0, 1, 1])]
)
def test_named_codes_apply_to_all_columns_or_one(codes, gaps):
    data = table("a,b,c\n9,1,u\n2,9,unknown\n3,3,u\n").changed({"missing_codes": codes})
    assert [each.missing for each in data.typed.variables] == gaps


def test_a_code_for_no_column_is_refused():
    with pytest.raises(InputError, match="no column “agee”"):
        table(AGES).changed({"missing_codes": "agee=9"})


def test_an_unrelated_setting_keeps_the_cleaned_columns():
    data = catalogue.built_in("iris").changed({"missing_codes": "5.1"})
    assert data.cleaned.variables == data.changed({"missing": "drop"}).cleaned.variables
