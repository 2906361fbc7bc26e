"""Default roles and kinds of columns, baselines, and dates among the predictors."""

from dataclasses import replace

import numpy as np
import pytest

from learnscope.engine.core.errors import InputError
from learnscope.engine.data import edits, table_source
from learnscope.engine.data.problem import problem
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.results.result import Press
from tests.support import column, project, result_of, run, table


def names(data):
    return [variable.name for variable in data.predictors]


def counted(rows):
    return table("person,x,y\n" + "".join(f"{k + 1},{k % 7}.5,{k % 4}.5\n" for k in range(rows)))


def test_a_counter_is_an_index_from_thirty_rows_on():
    assert (names(counted(29)), names(counted(30))) == (["person", "x"], ["x"])
    assert names(counted(30).changed({"numeric": "person"})) == ["person", "x"]


def test_a_counter_that_is_the_only_predictor_stays_one():
    assert names(table("t,y\n" + "".join(f"{k + 1},{k * k}\n" for k in range(40)))) == ["t"]


def test_a_counter_stays_an_index_when_a_row_is_deleted():
    start = project("data", None, counted(40))
    assert names(start.changed(edits.delete_rows(start.data, [0, 17])).data) == ["x"]


def three_values(name):
    return table(f"x,{name}\n" + "".join(f"{k}.5,{k % 3 + 1}\n" for k in range(12)))


@pytest.mark.parametrize("name", ["class", "Class", "wine_class", "label", "target", "클래스"])
def test_few_whole_values_under_such_a_name_are_classes_until_undone(name):
    start = project("resampling", None, three_values(name), folds=3)
    assert start.data.response.levels == ("1", "2", "3")
    (undo,) = (n.actions for n in result_of(start).notes if "Treat as numbers" in n.actions)
    assert start.changed(undo["Treat as numbers"]).data.response.levels is None


@pytest.mark.parametrize("study", ["data", "knn", "regression", "resampling", "ensembles"])
def test_under_other_names_every_tab_offers_classes(study):
    start = project(study, None, three_values("class_size"))
    (offer,) = (n.actions for n in result_of(start).notes if "Treat as classes" in n.actions)
    assert start.changed(offer["Treat as classes"]).data.has_classes


def test_roles_that_the_file_declares_hold():
    data = table("y,note,x\n1,5,2\n2,3,5\n4,1,1\n")
    declared = replace(data.table, declared_response="y", declared_ignored=frozenset({"note"}))
    data = data.changed({"table": declared})
    assert (data.response.name, names(data)) == ("y", ["x"])


GROUPS = "g,h,y\na,u,1\na,v,3\nb,u,10\nb,v,12\nc=1,u,5\nc=1,v,7\n"


def test_the_intercept_is_the_mean_of_the_chosen_baselines():
    got = run("regression", None, table(GROUPS), data__baseline="g=c=1, H=V", holdout=0)
    assert column(got["tables"]["coefficients"], "estimate") == pytest.approx([7, -4, 5, -2])


def test_a_baseline_leaves_the_positive_class_alone():
    data = table(GROUPS).changed({"target": "h", "baseline": "h=v"})
    made = problem(data, True, 0, 1)
    assert made.classes[data.positive_class(made.classes, made.train.y)] == "v"


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("g", "column=level"),
        ("g=z", "no level “z”"),
        ("y=1", "holds numbers"),
        ("k=a", "no column"),
    ],
)
def test_a_bad_baseline_is_refused_at_its_field(entry, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        project("regression", None, table(GROUPS), data__baseline=entry)
    assert refusal.value.field == "data.baseline"


def test_baselines_and_codes_follow_a_renamed_column_and_go_with_a_deleted_one():
    start = project("data", None, table(GROUPS), data__baseline="g=b", data__missing_codes="g=a")
    renamed = start.changed(edits.rename_column(start.data, "g", "k"))
    assert renamed.data.predictor_levels["k"] == ("b", "c=1")
    deleted = renamed.changed(edits.delete_column(renamed.data, "k")).data
    assert (deleted.baseline, deleted.missing_codes) == ((), ())


def dated():
    variables = (
        Variable("x", np.arange(12.0) % 5 + 0.5),
        Variable("y", np.repeat([0.0, 1.0], 6), ("early", "late")),
        Variable("day", 19_723 + 30 * np.arange(12.0), is_date=True),  # from 2024-01-01
    )
    return TableSource(id="t", title="t", table=DataTable(variables))


def test_a_date_is_a_predictor_but_not_the_default_response():
    assert (dated().response.name, names(dated())) == ("y", ["x", "day"])


def test_the_probe_takes_and_gives_dates():
    start = project("knn", None, dated(), model__k=1, query="2.5,2024-11-01")
    result = result_of(start)
    assert result.json()["values"]["prediction"] == "late"
    plot, press = result.plots[0], Press(2, 19_754.3, 0.1, 5)
    assert plot.y.is_date
    assert plot.grab(press)(press)["query"][1] == "2024-02-01"
    with pytest.raises(InputError, match="takes a date"):
        result_of(start.changed({"query": "2.5,2024"}))


def test_a_test_table_with_numbers_in_place_of_dates_is_refused():
    second = table_source.TestTable(id="n", title="n", table=table("x,day\n1,2024\n").table)
    with pytest.raises(InputError, match="takes a date"):
        problem(dated().changed({"test": second}), True, 0, 1)


def with_roles(work, **roles):
    for name, role in roles.items():
        work = work.changed(edits.set_role(work.data, name, role))
    return work


def predictors_of(work):
    return [each.name for each in work.data.predictors]


def four_columns():
    return project("data", source=table("a,b,c,y\n1,5,2,7\n2,3,9,1\n4,4,4,2\n7,1,3,9\n"))


def test_ignoring_a_column_ignores_that_column_only():
    work = with_roles(four_columns(), b="ignored")
    work = work.changed(edits.add_derived(work.data, "ab = a * b"))
    assert predictors_of(work) == ["a", "c", "ab"]
    work = with_roles(work, c="response")
    assert predictors_of(work) == ["a", "y", "ab"]
    work = work.changed(edits.rename_column(work.data, "b", "other"))
    assert predictors_of(work) == ["a", "y", "ab"]
    work = with_roles(work, other="predictor")
    assert (predictors_of(work), work.data.features) == (["a", "other", "y", "ab"], ())


def test_an_ignored_response_gives_way_to_the_last_predictor():
    for work in (
        with_roles(four_columns(), y="ignored"),
        four_columns().changed({"data.ignored": "y"}),
    ):
        assert (work.data.response.name, predictors_of(work)) == ("c", ["a", "b"])


def test_ignoring_takes_a_column_from_predictors_that_were_picked():
    picked = four_columns().changed({"features": "a,b"})
    assert predictors_of(with_roles(picked, b="ignored")) == ["a"]
    assert predictors_of(picked.changed({"data.ignored": "b"})) == ["a"]


def test_an_index_can_still_be_made_a_predictor():
    work = project("data", source=table("id,a,y\n1,5,7\n2,3,1\n3,4,2\n"))
    assert predictors_of(work) == ["a"]
    assert predictors_of(with_roles(work, id="predictor")) == ["a", "id"]
