import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QPushButton


@pytest.fixture
def user(user):
    user.open_tab("Resampling")
    user.choose("view", "tune")
    return user


def test_the_grid_is_edited_line_by_line_and_a_click_tries_a_cell(user):
    control = user.control("grid")
    assert control.lines["weights"].entry.text() == "uniform,distance"
    user.enter(control.lines["k"].entry, "1,x")
    user.wait()
    assert "“x” is not a whole number" in control.problem.text()
    user.enter(control.lines["k"].entry, "1..3")
    box = control.lines["standardize"].box
    user.qtbot.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(8, box.height() // 2))
    user.wait()
    assert user.settings["grid"] == "k=1..3; weights=uniform,distance; standardize=false,true"
    user.drag("grid", (1, 3))
    tried = [user.settings[f"model.{key}"] for key in ("k", "weights", "standardize")]
    assert tried == [2, "distance", True]


def test_one_click_keeps_the_simplest_with_its_rule(user):
    simplest = user.values["one_se"]
    buttons = user.tab.results.findChildren(QPushButton)
    user.click(next(b for b in buttons if b.text() == "Keep the simplest" and b.isVisible()))
    (entry,) = user.window.document.project.study.rivals
    assert (entry.tuning, entry.grid) == ("simplest", "")
    assert f"k={entry.model.k}, weights={entry.model.weights}" == simplest
