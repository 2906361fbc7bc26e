import pytest

from learnscope.engine.data import edits
from learnscope.engine.project.presets import presets
from learnscope.engine.studies.registry import STUDIES
from tests.support import mark, project, result_of, shortened


def pinned(start, **changes):
    return start.pinning(start).changed({k.replace("__", "."): v for k, v in changes.items()})


def test_the_table_holds_both_results_and_what_differs():
    start = project("knn", model__k=15)
    rows = result_of(pinned(start, model__k=1)).json()["tables"]["pinned"]
    then, now = (result_of(p).json()["values"] for p in (start, project("knn", model__k=1)))
    test = next(row for row in rows if row["quantity"] == "Test error")
    assert (test["pinned"], test["live"]) == (then["test_error"], now["test_error"])
    assert test["change"] == pytest.approx(now["test_error"] - then["test_error"])
    assert rows[-1] == {"quantity": "K", "pinned": "15", "live": "1", "change": ""}


def test_the_live_numbers_are_untouched():
    live, alone = (
        result_of(p).json() for p in (pinned(project("knn"), seed=2), project("knn", seed=2))
    )
    assert live["values"] == alone["values"]
    assert alone["tables"].items() <= live["tables"].items()


def test_curves_that_moved_get_a_ghost_in_whichever_view_is_shown():
    start = project("bias-variance", view="sample")
    plot = result_of(pinned(start, noise=2, view="tradeoff")).plot("tradeoff")
    earlier = result_of(start.changed({"view": "tradeoff"})).plot("tradeoff")
    assert (mark(plot, "pinned test").y == mark(earlier, "test").y).all()
    assert plot.y.high >= earlier.y.high


def test_nothing_is_drawn_on_axes_that_mean_something_else():
    plot = result_of(pinned(project("bias-variance"), model="knn")).plot("tradeoff")
    assert not [each for each in plot.marks if each.key.startswith("pinned")]


def test_data_that_the_tab_cannot_use_is_no_difference():
    notes = result_of(pinned(project("knn", data="diabetes"))).notes
    assert notes[-1].text == "Pinned. Change something to compare."


def test_an_edit_is_a_difference():
    start = project("regression")
    edited = start.pinning(start).changed(edits.set_cells(start.data, 0, 0, [["9"]]))
    assert result_of(edited).notes[0].text == "Pinned → live: Table as opened → edited"


@pytest.mark.parametrize(
    ("study", "change"), [("resampling", {"measure": "auc"}), ("ensembles", {"data": "diabetes"})]
)
def test_unlike_quantities_are_never_subtracted(study, change):
    rows = result_of(pinned(project(study), **change)).json()["tables"]["pinned"]
    errors = [row for row in rows if row["quantity"].startswith(("Estimate", "Test"))]
    assert [(row["pinned"] == "", row["change"]) for row in errors] == [(True, ""), (False, "")]


def test_an_automatic_setting_is_named():
    notes = result_of(pinned(project("regression", data="auto_mpg"), target="weight")).notes
    assert any("Response mpg → weight" in note.text for note in notes)


def test_a_deleted_column_does_not_live_on_in_a_pin():
    start = project("regression", data="auto_mpg")
    assert start.pinning(start).changed(edits.delete_column(start.data, "year")).pin is None


def test_rows_pair_up():
    rows = result_of(pinned(project("bias-variance"), noise=2)).json()["tables"]["pinned_at_x0"]
    assert [(row["result"], row["complexity"], row["noise_variance"]) for row in rows[:2]] == [
        ("live", 1, 4),
        ("pinned", 1, 25),
    ]


@pytest.mark.usefixtures("rough_grids")
@pytest.mark.parametrize("study", STUDIES)
def test_any_view_can_be_compared_with_another_preset(study):
    names = list(presets(study))
    first, last = (shortened(project(study, name)) for name in (names[0], names[-1]))
    for view in first.pinning(last).views():
        assert result_of(view).tables[0].key == "pinned"
