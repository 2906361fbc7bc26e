import numpy as np
import pytest

from learnscope.engine.core.errors import InputError
from learnscope.engine.data import edits
from learnscope.engine.data.problem import problem
from tests.support import project, result_of, run, table, table_of

RANDOM = np.random.default_rng(3)
A, B = np.tile(RANDOM.normal(size=(2, 60)).round(3), 3)
LABELS = np.tile(RANDOM.choice(["no", "yes"], 60), 3)
TRIPLED = table_of(a=A, b=B, y=LABELS)
VISITS = "who,day,x,y\np,3,1,2\np,1,2,4\nq,2,3,5\n,4,4,9\nq,,5,9\nr,3,6,11\nr,2,7,15\ns,1,8,15\n"
NEAREST = {"model": "knn", "model__k": 1}
DEEP_TREE = {"model": "tree", "model__depth": 15}


def notes_on_copies(chosen):
    return [note for note in result_of(chosen).notes if "repeat exactly" in note.text]


def test_a_group_is_no_predictor_and_a_time_is_one():
    start = project("data", source=table(VISITS), features="who,day,x")
    data = start.changed({"data.group": "who", "data.time": "day"}).data
    assert list(data.predictor_levels) == ["day", "x"]
    assert data.usable_rows.tolist() == [True] * 3 + [False] * 2 + [True] * 3


def test_a_holdout_is_the_latest_rows_with_equal_times_together():
    data = table(VISITS).changed({"time": "day", "features": "x"})
    split = problem(data, False, 0.4, 1)
    assert split.test.numbers.tolist() == [0, 3, 5]
    assert data.training_size(0.4, 1) == len(split.train) == 4


def test_roles_follow_their_columns():
    start = project("data", source=table(VISITS), data__derived="week = day %/% 2")
    start = start.changed({"data.group": "who", "data.time": "week"})
    for name, new_name in (("who", "patient"), ("week", "period")):
        start = start.changed(edits.rename_column(start.data, name, new_name))
    assert (start.data.group, start.data.time) == ("patient", "period")
    assert start.changed(edits.delete_column(start.data, "patient")).data.group == ""
    assert start.changed(edits.delete_column(start.data, "period")).data.time == ""
    assert start.changed({"target": "patient"}).data.group == ""


def test_text_is_no_time():
    with pytest.raises(InputError, match="holds text"):
        run("resampling", source=table(VISITS), data__time="who", model="linear")


def test_the_method_and_the_folds_follow_the_roles():
    start = project("resampling", source=table(VISITS), model="linear")
    assert start.changed({"data.group": "who"}).study.folds == 4
    timed = start.changed({"data.time": "day"})
    assert (timed.study.method, timed.study.folds) == ("forward", 2)
    assert timed.changed({"view": "compare"}).study.method == "forward"
    assert timed.changed({"data.time": ""}).study.method == "kfold"
    assert any(
        "ignore the time" in n.text for n in result_of(timed.changed({"method": "loo"})).notes
    )


def test_given_test_rows_that_share_a_group_get_a_note():
    notes = run("regression", source=table(VISITS), data__group="who", data__test_where="x == 7")
    assert any("1 rows share their “who”" in note for note in notes["notes"])


@pytest.mark.parametrize(
    ("study", "changes", "key"),
    [
        ("resampling", NEAREST, "estimate"),
        ("resampling", {**NEAREST, "method": "oob", "samples": 20}, "estimate"),
        ("resampling", {**NEAREST, "method": "loo"}, "estimate"),
        ("knn", DEEP_TREE, "test_error"),
        ("regression", {**NEAREST, "holdout": 0.3}, "test_error"),
        ("ensembles", {"model": "bagging", "model__members": 9}, "test_error"),
    ],
)
def test_one_click_stops_copies_from_flattering_a_model(study, changes, key):
    start = project(study, source=TRIPLED, **changes)
    (note,) = notes_on_copies(start)
    assert note.is_warning
    cured = start.changed(note.actions["Keep copies together"])
    assert result_of(start).json()["values"][key] < 0.25 < result_of(cured).json()["values"][key]
    assert not notes_on_copies(cured)


def test_metrics_refits_keep_copies_together():
    start = project("knn", source=TRIPLED, holdout=0, **DEEP_TREE)
    assert not notes_on_copies(start)
    start = start.on("metrics").changed({"source": "knn"})
    (note,) = notes_on_copies(start)
    cured = start.changed(note.actions["Keep copies together"])
    assert result_of(cured).json()["values"]["accuracy"] < 0.75


def test_out_of_bag_error_is_withheld_for_groups():
    result = run("ensembles", source=TRIPLED, model="forest", model__members=3, data__group="a")
    assert result["values"]["oob_error"] is None
    assert "error" not in result["tables"]["members"][0]
    assert any("no out-of-bag error" in note for note in result["notes"])


def test_groups_that_share_a_copy_become_one():
    data = table("g,x,y\na,1,1\nb,1,1\nb,2,2\nc,3,3\n").changed(
        {"group": "g", "group_copies": True}
    )
    assert data.dependent_rows.groups.tolist() == [0, 0, 0, 1]


def test_chance_repeats_raise_no_alarm():
    counts, rounded = RANDOM.poisson(8, (2, 400)), RANDOM.normal(size=400).round(1)
    labels = RANDOM.integers(0, 2, 400)
    iris = project("knn", data="iris").data
    innocent = [
        iris,
        iris.changed({"features": [each.name for each in iris.predictors[2:]]}),
        table_of(a=RANDOM.choice([*"pqr"], 400), b=RANDOM.choice([*"uv"], 400), y=labels),
        table_of(a=counts[0], b=counts[1], total=counts.sum(axis=0), y=counts[0] > 8),
        table_of(a=np.log1p(counts[0]), y=labels),
        table_of(a=rounded, square=rounded**2, y=rounded > 0),
        TRIPLED.changed({"group": "a"}),
    ]
    assert [each.copies_apart for each in innocent] == [0] * len(innocent)
    assert TRIPLED.changed({"features": "b"}).copies_apart == 180
