import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QPushButton


@pytest.fixture
def user(user):
    user.open_tab("KNN")
    return user


def test_the_slider_drags_k_from_1_to_n(user):
    slider = user.control("model.k").slider
    y = slider.height() // 2
    user.drag_pixels(slider, QPoint(slider.width() // 2 + 2, y), QPoint(0, y))
    assert (user.values["k"], user.values["train_error"]) == (1, 0)
    user.drag_pixels(slider, QPoint(6, y), QPoint(slider.width(), y))
    assert user.values["k"] == 200


def test_clicking_the_curve_sets_k_on_either_axis(user):
    user.drag("errors", (5, 0.2))
    assert user.values["k"] == 5
    user.choose("axis", "1/k")
    user.drag("errors", (1 / 9, 0.2))
    assert user.values["k"] == 9


def test_the_probe_follows_the_pointer(user):
    user.drag("boundary", (0, 0), (1, 1.5))
    assert tuple(map(float, user.settings["query"])) == pytest.approx((1, 1.5), abs=0.02)
    user.tab.results.tables.tabs.setCurrentIndex(1)
    assert user.tab.results.tables.view.cells.rowCount() == 15


def test_points_are_drawn_on_a_blank_canvas(user):
    user.choose("data", "blank")
    user.drag("boundary", (2, 2))
    user.choose("tool", "add-1")
    user.drag("boundary", (8, 6))
    user.choose("tool", "move")
    user.drag("boundary", (8, 6), (7, 3))
    assert user.settings["data.added"][1] == pytest.approx((7, 3, 1), abs=0.03)
    user.choose("tool", "erase")
    user.drag("boundary", (2, 2))
    assert (user.values["rows"], user.values["prediction"]) == (1, "1")
    user.shortcut("Ctrl+Z")
    assert user.values["rows"] == 2


def test_the_seed_button_redraws(user):
    before = user.values["bayes_error"]
    user.click(user.control("seed").redraw)
    assert user.settings["seed"] == 2
    assert user.values["bayes_error"] != before


def test_the_book_preset_offers_to_open_its_sample(user, book_file):
    user.pick(user.tab.form.presets, "book")
    found = user.tab.results.findChildren(QPushButton)
    buttons = {button.text(): button for button in found if button.isVisible()}
    assert list(buttons) == ["Download", "Open…"]
    user.answer(book_file)
    user.click(buttons["Open…"])
    assert user.values["train_error"] == 0.145
    assert not user.tab.results.result.notes


def test_a_file_that_cannot_be_opened_leaves_the_data(user, tmp_path):
    (tmp_path / "bad.rda").write_bytes(b"not R")
    user.answer(tmp_path / "bad.rda")
    user.shortcut("Ctrl+O")
    assert "bad.rda" in user.window.banner.message.text()
    assert user.settings["data"] == "mixture"
