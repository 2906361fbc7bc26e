from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.core import i18n
from learnscope.engine.core.errors import InputError
from learnscope.engine.export.edits import (
    changed_page,
    edited,
    on_page,
    page_for,
    series_of,
    with_page,
    with_page_changes,
)
from learnscope.engine.project.page import Page
from learnscope.engine.project.saving.packing import project_bytes
from learnscope.engine.project.saving.unpacking import open_project
from learnscope.engine.results.marks import Band, ColourRole, Line, Points
from learnscope.engine.results.result import Axis, Plot, Result
from learnscope.engine.runtime.progress import run_to_end
from tests.support import project, table

X = np.array([1.0, 9.0])
PLOT = Plot(
    "errors",
    "Error at K = 15",
    Axis("K", 1, 10, log=True),
    Axis("Error rate", 0, 10),
    [
        Line("train", X, X, label="Training", colour=ColourRole.TRAIN),
        Line("test", X, X, label="Test", colour=ColourRole.TEST),
        Band("spread", X, X, X, colour=ColourRole.TEST),
        Points("best", X, X),
    ],
)
EDITS = Page(title="Mine", y_label="Wrong", y_max=5, hide=("Training",), colours="grey")
KNN = project("knn")


def test_edits_change_the_words_and_ranges_and_hide_a_series_with_its_band():
    plot = on_page(PLOT, Page(title="none", x_label="Neighbours", y_max=5, hide=("Test",)))
    assert (plot.title, plot.x.label, plot.y) == ("", "Neighbours", Axis("Error rate", 0, 5))
    assert [mark.key for mark in plot.marks] == ["train", "best"]


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"x_min": 0}, "x_min"),
        ({"y_min": 11}, "y_min"),
        ({"y_min": 3, "y_max": 3}, "y_max"),
        ({"y_max": "2024-13-45"}, "y_max"),
        ({"y_max": 1e300}, "y_max"),
        ({"hide": "Tset"}, "hide"),
        ({"size": "column", "font_size": 30}, "font_size"),
        ({"size": "poster"}, "size"),
        ({"title": "x" * 301}, "title"),
    ],
)
def test_an_edit_that_does_not_fit_is_refused_at_its_field(changes, field):
    with pytest.raises(InputError) as caught:
        changed_page(PLOT, Page(), changes)
    assert caught.value.field == field


def test_ready_sizes_bring_their_type_and_yield_to_what_is_given():
    column, slide = (Page().changed({"size": name}) for name in ("column", "slide"))
    assert (column.points, Page().points, slide.points) == (7, 9, 18)
    assert slide.pixels() == (1920, 1080)
    assert Page().changed({"size": "column", "height": 50}).size == "custom"
    assert slide.changed({"font_size": 24}).at_size_of(Page()).points == 12
    assert Page(x_min="1970-01-11").x_min == 10


def test_edits_hold_only_for_the_same_quantities():
    cars = project("regression", data="auto_mpg", target="mpg")
    cars = with_page(cars, PLOT, EDITS)
    assert page_for(cars.changed({"seed": 2}), PLOT) == EDITS
    assert page_for(cars, replace(PLOT, y=Axis("Log loss", 0, 10))) is None
    assert page_for(cars.changed({"data": "iris"}), PLOT) is None
    assert page_for(cars.on("knn"), PLOT) is None
    other = cars.changed({"target": "weight"})
    assert page_for(other, PLOT) is None
    assert page_for(other.changed({"target": "mpg"}), PLOT) == EDITS


def test_a_title_goes_once_it_would_be_untrue():
    quoting, plain = (with_page(KNN, PLOT, Page(title=t)) for t in ("15 neighbours", "Figure 2"))
    moved = replace(PLOT, title="Error at K = 3")
    assert (edited(quoting, PLOT).title, edited(quoting, moved).title) == (
        "15 neighbours",
        moved.title,
    )
    assert edited(plain, moved).title == "Figure 2"
    assert edited(plain, replace(PLOT, title="Loss at K = 15")).title == "Loss at K = 15"


def test_a_kept_end_gives_way_when_the_data_has_passed_it():
    higher = replace(PLOT, y=Axis("Error rate", 7, 10))
    assert edited(with_page(KNN, PLOT, EDITS), higher).y == Axis("Wrong", 7, 10)


def test_edits_hold_in_another_language():
    kept = with_page(KNN, PLOT, EDITS)
    i18n.use("ko")
    try:
        marks = [replace(mark, label=i18n._(mark.label)) for mark in PLOT.marks]
        korean = replace(PLOT, title="오차", y=Axis(i18n._("Error rate"), 0, 10), marks=marks)
        plot = edited(kept, korean)
    finally:
        i18n.use("en")
    assert korean.y.label != "Error rate"
    assert (plot.title, plot.y.label, series_of(plot)) == ("Mine", "Wrong", [marks[1].label])


def test_a_commands_words_go_to_one_figure_and_its_look_to_all():
    result = Result([], [PLOT, replace(PLOT, key="other")])
    changes = {"figure": "other", "y_label": "Wrong", "colours": "grey", "caption": "none"}
    after, shared = with_page_changes(KNN, result, changes), Page(colours="grey", caption="")
    pages = [page_for(after, plot) for plot in result.plots]
    assert pages == [shared, shared.changed({"y_label": "Wrong"})]
    with pytest.raises(InputError, match="errors, other"):
        with_page_changes(KNN, result, {"figure": "nothing"})


def test_closing_a_table_takes_its_figures_words_along():
    own = with_page(project("regression", source=table("x,y\n1,2\n2,5\n3,4\n")), PLOT, EDITS)
    assert own.figures
    assert own.closed("table.csv").figures == ()


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.text(max_size=20), st.sampled_from(["column", "slide"]), st.sampled_from([300, 144]))
def test_a_saved_project_opens_with_its_edits(tmp_path_factory, label, size, dpi):
    kept = with_page(KNN, PLOT, EDITS.changed({"x_label": label, "size": size, "dpi": dpi}))
    path = tmp_path_factory.mktemp("edits") / "p.learnscope"
    path.write_bytes(project_bytes(kept))
    assert run_to_end(open_project(path)).figures == kept.figures
