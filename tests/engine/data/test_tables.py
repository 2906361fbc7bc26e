"""From a table to a model's rows: roles, missing values, encoding, splitting and edits."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import train_test_split

from learnscope.engine.core.errors import InputError
from learnscope.engine.data import catalogue, edits, table_source
from learnscope.engine.data.files import open_data
from learnscope.engine.data.problem import problem
from learnscope.engine.data.reading.origin import Origin
from learnscope.engine.data.table_notes import data_tab_notes
from learnscope.engine.runtime.progress import run_to_end
from tests.support import column, project, result_of, run, table


def names(variables):
    return [variable.name for variable in variables]


def test_an_index_and_distinct_text_have_no_role_and_a_note_lists_them():
    rows = "".join(f"{k},{100 + k},p{k},{k % 3},{'ab'[k % 2]},note {k}\n" for k in range(12))
    data = table(",PatientID,name,dose,group,remark\n" + rows)
    assert (data.response.name, names(data.predictors)) == ("group", ["dose"])
    note = " ".join(run("data", None, data)["notes"])
    assert all(word in note for word in ("PatientID (an index)", "name (mostly", "remark (mostly"))


@pytest.mark.parametrize("name", ["x", "year", "grid", "valid", "number of rooms", "width"])
def test_different_whole_numbers_are_a_predictor_under_other_names(name):
    assert names(table(f"{name},y\n1,a\n2,b\n3,a\n4,b\n").predictors) == [name]


@pytest.mark.parametrize(
    ("name", "response", "rows"),
    [
        ("penguins", "species", 344),
        ("iris", "species", 150),
        ("breast_cancer_wisconsin", "diagnosis", 569),
        ("wine", "cultivar", 178),
        ("diabetes", "progression", 442),
        ("auto_mpg", "mpg", 392),
        ("british_doctors", "deaths", 10),
    ],
)
def test_bundled_tables_open_with_a_response_and_a_credit(name, response, rows):
    got = run("data", data=name)
    assert (got["values"]["response"], got["values"]["rows"]) == (response, rows)
    assert got["notes"][-1].startswith("Source: ")


def test_the_summary_of_the_penguins_equals_rs():
    mass = run("data", data="penguins")["tables"]["columns"][5]
    assert (mass["missing"], mass["minimum"], mass["maximum"]) == (2, 2700, 6300)
    assert (mass["mean"], mass["sd"]) == pytest.approx((4201.754386, 801.954536))


def test_a_histogram_counts_every_row_once():
    for name in ("species", "flipper_length_mm", "bill_depth_mm", "year"):
        start = project("data", data="penguins", x=name)
        counted = sum((bars.top - bars.bottom).sum() for bars in result_of(start).plots[0].marks)
        assert counted == 344 - start.data.table.by_name[name].missing


def test_only_the_columns_in_use_drop_rows():
    penguins = catalogue.built_in("penguins")
    assert len(problem(penguins, True, 0, 1).train) == 342
    with_sex = problem(penguins.changed({"features": "sex,year"}), True, 0, 1)
    assert len(with_sex.train) == 333
    assert "11 of 344" in with_sex.notes[0]


def test_the_note_on_dropped_rows_names_the_columns_responsible():
    data = table("a,b,c,y\n1,,1,1\n2,,2,2\n,3,3,3\n4,4,4,\n5,5,5,5\n6,6,6,7\n")
    (note,) = problem(data.changed({"missing": "drop"}), False, 0, 1).notes
    assert note.endswith("4 of 6 rows. Missing in: b (2), y (1), a (1).")
    note, _imputed = problem(data.changed({"missing": "impute"}), False, 0, 1).notes
    assert note.endswith("1 of 6 rows. Missing in: y (1).")


@pytest.mark.parametrize(
    ("text", "holdout", "is_noted"),
    [("x\n1\n", 0.3, True), ("x\n1\n", 0, False), ("x,y\n1,2\n", 0.3, False)],
)
def test_a_note_says_when_unlabelled_test_rows_replace_a_holdout(text, holdout, is_noted):
    test = table_source.TestTable(id="new.csv", title="new.csv", table=table(text).table)
    data = table("x,y\n1,1\n2,4\n3,9\n4,16\n").changed({"test": test})
    notes = " ".join(problem(data, False, holdout, 1).notes)
    assert ("new.csv takes the place of the holdout" in notes) == is_noted


def test_every_level_gets_a_column():
    made = problem(table("c,n,y\nb,1,u\na,2,v\nc,3,u\na,4,v\n"), True, 0, 1)
    assert made.rows.x.tolist() == [[0, 1, 0, 1], [1, 0, 0, 2], [0, 0, 1, 3], [1, 0, 0, 4]]


def test_the_holdout_is_scikit_learns_stratified_split():
    iris = catalogue.built_in("iris")
    _, test = train_test_split(
        range(150), test_size=1 / 3, random_state=7, stratify=iris.response.values
    )
    assert problem(iris, True, 1 / 3, 7).test.numbers.tolist() == sorted(test)


def test_the_only_row_of_a_class_trains():
    data = table("x,y\n" + "".join(f"{k},{'ab'[k % 2]}\n" for k in range(8)) + "9,rare\n")
    assert all(8 in problem(data, True, 0.5, seed).train.numbers for seed in range(5))


def test_imputing_learns_from_the_training_rows_alone():
    rows = "".join(f"{'' if k % 4 == 0 else k**2},{'ab'[k % 2]}\n" for k in range(24))
    data = table("x,y\n" + rows).changed({"missing": "impute"})
    made, x = problem(data, True, 0.5, 1), data.table.variables[0].values
    filled = made.test.raw[np.isnan(x[made.test.numbers]), 0]
    assert len(filled)
    assert filled == pytest.approx(np.nanmean(x[made.train.numbers]))


TRAINING = "x,c,y\n0,p,a\n1,p,a\n8,q,b\n9,q,b\n"


def with_test_table(text):
    second = table_source.TestTable(id="t", title="t.csv", table=table(text).table)
    return run("knn", None, table(TRAINING), data__test=second, model__k=1, view="predictions")


def test_a_second_table_is_scored_whatever_its_column_order():
    got = with_test_table("Y,c,x\na,p,2\na,q,7\nb,q,10\nnew,p,0\n")
    assert got["values"]["test_error"] == 0.5
    assert column(got["tables"]["predictions"], "predicted") == ["a", "b", "b", "a"]


def test_without_the_response_it_is_predicted_but_not_scored():
    got = with_test_table("x,c\n2,p\n,p\n7,q\n")
    assert got["values"]["test_error"] is None
    assert [(row["row"], row["predicted"]) for row in got["tables"]["predictions"]] == [
        (1, "a"),
        (2, "a"),
        (3, "b"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,a\n", "lacks these predictors: c"),
        ("x,c\nlow,p\nhigh,q\n1,p\n", "takes a number, not “low”"),
        ("x,c,y\n1,p,0\n2,q,1\n", "one of its classes"),
    ],
)
def test_a_second_table_that_does_not_match_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        with_test_table(text)


def test_a_tab_that_cannot_use_the_data_names_its_example_and_offers_a_cure():
    start = project("knn", data="auto_mpg", target="cylinders")
    note = result_of(start).notes[0]
    assert start.data.id == "mixture"
    assert all(word in note.text for word in ("cylinders", "Mixture"))
    cured = start.changed(note.actions["Treat as classes"])
    assert (cured.data_warning, cured.data.id, cured.study.model.standardize) == (
        None,
        "auto_mpg",
        True,
    )


def test_one_choice_serves_every_tab():
    start = project("data", data="wine", features="hue,proline")
    assert result_of(start.on("knn")).plots[0].x.label == "hue"
    assert "Wine" in result_of(start.on("bias-variance")).notes[0].text


def cells(start):
    return [[each.cell_text(value) for value in each.values] for each in start.data.typed.variables]


def edited(start, edit, *arguments):
    return start.changed(edit(start.data, *arguments))


def test_a_table_is_typed_and_grows():
    start = project("data", None, edits.new_table())
    start = edited(start, edits.set_cells, 0, 0, [["1,5", "2", "no"], ["3", "NA", "Yes", "9"]])
    start = edited(start, edits.set_cells, 0, 2, [["maybe"]])
    assert cells(start) == [["1.5", "3"], ["2", ""], ["maybe", "Yes"], ["", "9"]]
    assert start.data.table.by_name["y"].levels == ("maybe", "Yes")


def test_a_word_is_refused_among_numbers_until_the_column_is_categorical():
    start = project("data", None, table("x,y\n1,2\n3,4\n"))
    with pytest.raises(InputError, match="“five” is not a number"):
        edited(start, edits.set_cells, 0, 1, [["five"]])
    start = edited(edited(start, edits.set_kind, "y", True), edits.set_cells, 0, 1, [["five"]])
    assert cells(start)[1] == ["five", "4"]


def test_roles_follow_a_column_that_is_renamed_or_deleted():
    start = project(
        "data", data="iris", target="petal_width", features="species,sepal_width", x="species"
    )
    start = edited(start, edits.rename_column, "petal_width", "a, b")
    start = edited(start, edits.delete_column, "species")
    assert (start.data.response.name, names(start.data.predictors)) == ("a, b", ["sepal_width"])
    assert result_of(start).plots[0].x.label == "sepal_width"


def test_rows_are_deleted_with_the_levels_that_only_they_had():
    start = edited(project("data", None, table("x,y\n1,a\n2,b\n3,c\n")), edits.delete_rows, [1])
    assert (cells(start), start.data.response.levels) == ([["1", "3"], ["a", "c"]], ("a", "c"))


@pytest.mark.parametrize("study", ["data", "knn", "metrics"])
def test_an_empty_table_gives_a_picture_or_a_refusal(study):
    try:
        outcome = result_of(project(study, None, edits.new_table())).values
    except InputError as refusal:
        outcome = refusal.message
    assert outcome


def test_a_file_that_leaves_nothing_to_choose_has_no_note_on_how_it_was_read():
    path = Path(__file__).parent / "reading" / "samples" / "labelled.rds"
    sources = run_to_end(open_data(Origin(path.name, path))), table(TRAINING)
    notes = [" ".join(note.text for note in data_tab_notes(each)) for each in sources]
    assert ["Read with" in text for text in notes] == [False, True]
