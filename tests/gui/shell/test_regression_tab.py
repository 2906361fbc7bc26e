import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

from learnscope.engine.project.presets import preset


@pytest.fixture
def user(user):
    user.open_tab("Regress and classify")
    return user


def first_point(user, key):
    points = next(mark for mark in user.card(key).plot.marks if mark.key == "rows")
    return points.x[0], points.y[0]


def test_the_fit_follows_a_dragged_point_and_one_undo_brings_it_back(user):
    before, (x, y) = user.values["rss"], first_point(user, "fit")
    user.drag("fit", (x, y), (x, y + 4), (x, y + 8))
    assert user.values["rss"] > 2 * before
    user.shortcut("Ctrl+Z")
    assert user.values["rss"] == before


def test_a_point_is_added(user):
    user.choose("tool", "add")
    user.drag("fit", (5, 11))
    assert user.values["rows_used"] == 19


def test_my_line_is_dragged_towards_the_best(user):
    user.choose("tool", "line")
    user.choose("residuals", "squares")
    flat = user.values["own_rss"]
    user.drag("fit", (9, 6), (9, 9.5))
    user.drag("fit", (1, 6), (1, 2.3))
    assert user.values["rss"] < user.values["own_rss"] < flat / 4


def test_a_typed_row_is_predicted_with_its_interval(user):
    user.choose("data", "auto_mpg")
    user.tab.edit({"features": "horsepower"})
    user.enter(user.control("query").fields[0], "98")
    user.wait()
    assert user.values["interval"] == "14.81 to 34.12"


def test_hovering_a_point_names_its_row(user):
    user.choose("view", "diagnostics")
    viewport, at = (
        user.card("leverage").view.viewport(),
        user.pixel("leverage", *first_point(user, "leverage")),
    )
    QApplication.sendEvent(
        viewport, QHelpEvent(QHelpEvent.Type.ToolTip, at, viewport.mapToGlobal(at))
    )
    assert "Row 1\n" in QToolTip.text()


def test_a_model_brings_its_views_and_says_what_kind_it_is(user):
    user.choose("model", "tree")
    assert user.control("model").remark.text() == "Non-parametric, eager"
    user.choose("view", "tree")
    user.drag("regions", first_point(user, "regions"))
    assert user.settings["node"] > 0
    user.choose("model", "ridge")
    user.choose("view", "path")
    user.drag("path", (20, 1))
    assert user.settings["model.penalty"] == pytest.approx(20, rel=0.06)


def test_every_preset_draws_every_view(user):
    presets = user.tab.form.presets
    for name in filter(None, map(presets.itemData, range(presets.count()))):
        user.pick(presets, name)
        # A lab's other views are swept without a window, which is quicker.
        is_lab = preset("regression", name).group
        for view in [user.settings["view"]] if is_lab else list(user.control("view").buttons):
            user.choose("view", view)
            assert not user.tab.notice.isVisible()
            assert not user.window.grab().isNull()


def test_the_arrow_keys_pass_the_heading_of_the_labs(user, qtbot):
    presets = user.tab.form.presets
    user.pick(presets, "gain")
    assert "labs" in presets.itemText(presets.currentIndex() + 1)
    qtbot.keyClick(presets, Qt.Key.Key_Down)
    user.wait()
    assert presets.currentData() == "lab3-simple"
    assert user.settings["model.formula"] == "medv ~ lstat"
    user.choose("view", "rows")
    assert presets.currentIndex() == -1


def test_a_box_is_picked_and_one_of_its_splits_worked_out(user, qtbot):
    user.pick(user.tab.form.presets, "gain")
    user.drag("tree", (1.5, 0.8))
    results = user.tab.results
    assert results.tables.table.title == "Best splits: age = youth"
    assert "“student”" in results.result.plot("split").title
    results.tables.view.selectRow(1)
    qtbot.mouseClick(results.tables.action_bar.buttons["Work it out"], Qt.MouseButton.LeftButton)
    user.wait()
    assert "“income”" in results.result.plot("split").title
    assert "D: age = youth" in results.result.plot("split").caption
