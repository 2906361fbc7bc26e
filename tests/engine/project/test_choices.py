"""A setting that the user chose changes only when it has become invalid, and a note says so."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, note, settings
from hypothesis import strategies as st

from learnscope.engine.core.errors import InputError
from learnscope.engine.data import catalogue, edits
from learnscope.engine.data.table_formula import is_in_step
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.table_source import TestTable as HeldOut
from learnscope.engine.project.presets import preset
from learnscope.engine.project.project import Project
from learnscope.engine.project.saving.packing import project_bytes
from learnscope.engine.project.saving.unpacking import open_project
from learnscope.engine.runtime.progress import run_to_end
from learnscope.engine.settings.fields import Choice, ControlState, Names, Number
from tests.engine.project.test_files import rewritten
from tests.engine.studies.test_any_settings import adjustable, latest_result, values
from tests.support import project, result_of, table


def patients(name="patients.csv", rows=60):
    random = np.random.default_rng(rows)
    lines = (
        f"{20 + k % 37},{random.normal():.3f},{'ab'[k % 2]},{k % 5},{['no', 'yes'][k % 3 == 0]}\n"
        for k in range(rows)
    )
    return table("age,dose,ward,visits,ill\n" + "".join(lines), name)


def held_out():
    return HeldOut(id="test.csv", title="test.csv", table=patients(rows=12).table)


def notices(work):
    return [each.text for each in work.notices()]


def test_a_test_table_leaves_the_model_and_the_threshold_alone():
    work = project("regression", source=patients(), model="forest")
    work = work.on("metrics").changed({"source": "regression"}).changed({"threshold": 0.3})
    work = work.changed({"data.test": held_out()})
    model = work.on("regression").study.model
    assert (model.id, model.threshold) == ("forest", 0.3)
    assert not notices(work)


def test_a_model_that_was_not_chosen_follows_the_response():
    work = project("regression", source=patients(), holdout=0.2)
    assert work.study.model.id == "logistic"
    work = work.changed({"target": "dose"})
    assert (work.study.model.id, notices(work)) == ("linear", [])


def test_a_model_that_gives_way_is_noted_and_returns_with_its_settings():
    work = project("regression", source=patients(), target="dose", model="ridge", model__penalty=3)
    classes = work.changed({"target": "ill"})
    assert classes.study.model.id == "logistic"
    assert result_of(classes).notes[0].text.startswith("Model changed from “Ridge” to “Logistic")
    assert not notices(classes.changed({"holdout": 0.2}))
    back = classes.changed({"holdout": 0.2}).changed({"target": "dose"})
    assert (back.study.model, notices(back)) == (work.study.model, [])


def test_a_note_waits_on_a_tab_that_was_not_in_view():
    work = project("resampling", data="diabetes", model="lasso").on("data")
    work = work.changed({"data": "iris"}).changed({"x": "petal_width"})
    assert not notices(work)
    assert "“Lasso”" in notices(work.on("resampling"))[0]


def test_a_chosen_k_returns_when_the_data_grows_again():
    work = project("knn", model__k=150).changed({"data.size": 50}).changed({"data.size": 20})
    assert work.study.model.k == 40
    assert "from “150” to “40”" in notices(work)[0]
    assert work.changed({"data.size": 100}).study.model.k == 150
    assert work.changed({"model.k": 9}).changed({"data.size": 100}).study.model.k == 9


def test_each_model_keeps_its_settings_while_another_is_in_use():
    work = project("bias-variance", model="knn", model__k=7, complexities="2,3")
    tree = work.changed({"model": "tree"})
    assert tree.study == project("bias-variance", model="tree").study
    assert tree.changed({"model": "knn"}).study == work.study
    assert tree.changed({"model": "polynomial"}).study == Project().study


def test_members_keep_their_settings_in_each_ensemble():
    work = project("ensembles", model__base__depth=4).changed({"model.base": "knn"})
    work = work.changed({"model": "adaboost"})
    assert work.study.model.base.depth == 1
    work = work.changed({"model": "bagging"})
    assert work.study.model.base.id == "knn"
    assert work.changed({"model.base": "tree"}).study.model.base.depth == 4


def test_only_the_unsuited_part_of_an_ensemble_gives_way():
    work = project("ensembles", model__members=7, model__base="lda").changed({"data": "curve"})
    assert (work.study.model.members, work.study.model.base.id) == (7, "tree")


def test_a_model_whose_error_is_on_show_stays_while_the_user_cures_it():
    work = project("regression", data="iris", model="logistic").changed({"holdout": 0.2})
    assert work.changed({"features": "petal_width"}).study.model.id == "logistic"


def test_typed_values_stay_with_their_predictors():
    work = project("regression", source=patients(), features="age,ward", query="30,b")
    work = work.changed({"features": "ward,dose,age"})
    assert (work.study.query, notices(work)) == (("b", "", "30"), [])
    work = work.changed(edits.rename_column(work.data, "age", "years"))
    assert work.study.query == ("b", "", "30")
    work = work.changed({"features": "dose,years"})
    assert (work.study.query, len(notices(work))) == (("", "30"), 1)


def test_a_new_column_does_not_become_the_response():
    work = project("data", source=patients())
    work = work.changed(edits.set_cells(work.data, 0, 5, [["1.5"], ["2.5"], ["4"]]))
    assert (work.data.response.name, notices(work)) == ("ill", [])


def test_a_new_table_keeps_y_as_its_response_from_the_first_cell():
    work = project("data", source=edits.new_table())
    assert work.changed(edits.set_cells(work.data, 0, 0, [["1"]])).data.response.name == "y"


def test_roles_stay_while_they_are_valid():
    two = table("x,a,b\n1,no,no\n2,yes,no\n3,no,yes\n4,yes,yes\n")
    work = project("regression", source=two, positive="no").changed({"target": "a"})
    assert (work.data.positive, notices(work)) == ("no", [])
    work = work.changed({"target": "x"})
    assert work.data.positive == ""
    assert notices(work) == [
        "Positive class is back at its default, since “no” is no longer valid."
    ]


def test_a_typed_matrix_stays_when_a_table_of_predictions_opens():
    judged = table("actual,predicted\na,a\nb,a\nb,b\n")
    assert project("metrics", cost_fn=3).opened(judged).study.source == "columns"
    work = project("metrics", matrix="1,2;3,4").opened(judged)
    assert work.study.source == "matrix"
    assert {"source": "columns"} in result_of(work).notes[-1].actions.values()


def test_metrics_says_when_the_tab_that_it_judges_shows_its_own_example():
    work = project("metrics", data="diabetes").changed({"source": "knn"})
    assert "shows Mixture instead" in result_of(work).notes[0].text


def test_a_preset_keeps_an_edited_example_as_a_copy():
    work = project("data", data="penguins")
    work = work.changed(edits.set_cells(work.data, 0, 2, [["999"]])).on("knn")
    work = preset("knn", "penguins").applied(work)
    assert not work.data.table.is_edited
    assert work.sources["penguins (2)"].table.variables[2].values[0] == 999
    assert "kept as “penguins (2)”" in notices(work)[0]
    assert not notices(work.changed({"model.k": 7}))


def test_a_preset_keeps_an_example_with_derived_columns():
    work = project("data", data="penguins", data__derived="kg = body_mass_g / 1000")
    assert "kg" in preset("data", "penguins").applied(work).sources["penguins (2)"].typed.by_name


def test_every_tab_says_that_the_response_was_deleted():
    work = project("data", source=patients())
    work = work.changed(edits.delete_column(work.data, "ill"))
    for tab in ("data", "regression", "resampling"):
        assert notices(work.on(tab))[0].startswith("Response changed from “ill” to “visits”")
    assert not notices(work.changed({"data": "iris"}).on("regression"))


def test_a_measure_and_rivals_return_with_the_classes():
    work = project("resampling", source=patients(), model="lda", measure="auc", rivals="qda,knn")
    numbers = work.changed({"target": "dose"})
    assert any("from “QDA, K nearest" in text for text in notices(numbers))
    assert numbers.changed({"target": "ill"}).study == work.study


def test_a_renamed_column_stays_chosen_without_a_note():
    work = project("knn", source=patients(), x="dose").changed({"data.test": held_out()})
    work = work.changed(edits.rename_column(work.data, "dose", "mg"))
    assert (work.study.x, notices(work)) == ("mg", [])
    assert result_of(work).json()["values"]["test_error"] is not None


@pytest.mark.parametrize("records_choices", [True, False])
def test_choices_outlive_saving(tmp_path, records_choices):
    work = project("regression", data="diabetes", model="ridge", model__penalty=3)
    content = project_bytes(work.changed({"model": "tree"}))
    if not records_choices:
        content = rewritten(content, lambda index: index.pop("choices"))
    (tmp_path / "p.learnscope").write_bytes(content)
    opened = run_to_end(open_project(tmp_path / "p.learnscope")).changed({"data": "auto_mpg"})
    assert opened.study.model.id == "tree"
    assert opened.on("resampling").study.model.standardize
    assert (opened.changed({"model": "ridge"}).study.model.penalty == 3) == records_choices


@st.composite
def changes_of_data(draw, work):
    """The project after any one thing that can be done to its data."""
    data, kinds = work.data, ["pick", "open"]
    kinds += ["test", "role", "cell", "column", "rows", "drop", "rename"] * isinstance(
        data, TableSource
    )
    kinds += ["size"] * ("data.size" in work.flat())
    note(kind := draw(st.sampled_from(kinds)))
    if kind == "pick":
        return work.changed({"data": draw(st.sampled_from([*work.titles()]))})
    if kind == "open":
        return work.opened(patients(rows=draw(st.sampled_from([9, 60]))))
    if kind == "size":
        return work.changed({"data.size": draw(st.integers(2, 200))})
    name, width = draw(st.sampled_from([*data.table.by_name])), len(data.table.variables)
    if kind == "role":
        key = draw(st.sampled_from(["target", "features", "data.categorical", "data.numeric"]))
        return work.changed({key: name})
    edit = {
        "test": lambda: {"data.test": HeldOut(id="t", title="t", table=data.table)},
        "cell": lambda: edits.set_row(data, 0, {name: "1"}),
        "column": lambda: edits.set_cells(data, 0, width, [["1"], ["2"], ["7"]]),
        "rows": lambda: edits.delete_rows(data, range(8, len(data.table))),
        "drop": lambda: edits.delete_column(data, name),
        "rename": lambda: edits.rename_column(data, name, name + "2"),
    }
    return work.changed(edit[kind]())


def is_valid(work, key, value):
    """Whether its control offers the value, and the study runs with it."""
    kind, state = adjustable(work)[key], work.control_states().get(key, ControlState())
    if isinstance(kind, Choice) and value not in (state.options or kind.options):
        return False
    if isinstance(kind, Names) and not {*value} <= {*state.options}:
        return False
    if isinstance(kind, Number) and state.span and not state.span[0] <= value <= state.span[1]:
        return False
    try:
        forced = work.changed({key: value} | ({"view": "compare"} if key == "rivals" else {}))
        latest_result(forced)
    except InputError:
        return False
    return not forced.data_warning


# These stand for places in the old data, or on a blank canvas, and could still be run.
SET_BY_THE_APP = {"node", "model.threshold_for"}
ABOUT_THE_DATA = {"query", "line", "moved", "x", "y", "effects_from", "effects_by", "tool"}
ABOUT_THE_DATA |= {"actual", "predicted", "score", "model.threshold", "statistic"}


@pytest.mark.parametrize(
    "study", ["knn", "regression", "metrics", "resampling", "ensembles", "data"]
)
@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_a_chosen_setting_changes_only_if_invalid_and_with_a_note(study, data):
    work = project(study, data=data.draw(st.sampled_from([*catalogue.titles()])))
    chosen = {}
    for first in ("model", "source", "view", None, None, None):
        own = [
            key for key in work.study.flat() if key not in SET_BY_THE_APP and first in (None, key)
        ]
        if own:
            key = data.draw(st.sampled_from(own))
            raw = data.draw(
                values(adjustable(work)[key], work.control_states().get(key, ControlState()))
            )
            with suppress(InputError):
                before, after = work.study.flat(), work.changed({key: raw})
                after.control_states()
                work, now = after, after.study.flat()
                chosen = {k: v for k, v in chosen.items() if k in now and now[k] == before[k]}
                chosen[key] = now[key]
    chosen = {key: value for key, value in chosen.items() if key in work.choices[study].keys}
    for _change in range(3):
        try:
            earlier, work = work.data, data.draw(changes_of_data(work))
        except InputError:
            continue
        now, said = work.study.flat(), " ".join(notices(work))
        for key in [key for key in chosen if now.get(key) != chosen[key]]:
            owner = next(
                (k for k in ("model", "model.base", "source") if k in said_about(work)), ""
            )
            value = chosen.pop(key)
            if key == "query" and sorted(filter(None, value)) == sorted(filter(None, now[key])):
                continue
            if key in ABOUT_THE_DATA and now.get(key) == f"{value}2":  # the column's new name
                continue
            if key == "model.formula" and now[key] and work.data.id == earlier.id:
                # It follows an edit of its own table, and the loss of its response has a note.
                assert is_in_step(now[key], work.data)
                is_lost = not work.data.name_now(earlier.response.name, earlier)
                assert "target" in said_about(work) or not is_lost
            elif key in said_about(work):
                assert adjustable(work)[key].label in said
                assert key in ABOUT_THE_DATA or not is_valid(work, key, value), key
            else:
                assert owner, key


def said_about(work):
    return work.choices[work.study_id].overruled
