import pytest
from PySide6.QtCore import Qt


def test_the_lecture_preset_shows_rs_digits(user):
    user.pick(user.tab.form.presets, "lecture")
    cells = user.tab.results.tables.view.cells
    assert [cells.text(3, column) for column in range(4)] == [
        "12",
        "27.99150",
        "0.0047051",
        "3.0742542",
    ]
    assert user.tab.form.presets.currentData() == "lecture"
    user.type("noise", "4")
    assert user.tab.form.presets.currentIndex() == -1


def test_arrow_keys_step_a_slider_and_a_number(user, qtbot):
    qtbot.keyClick(user.control("model.degree").slider, Qt.Key.Key_Right)
    qtbot.keyClick(user.control("noise").entry, Qt.Key.Key_Down)
    user.wait()
    assert (user.values["model"], user.settings["noise"]) == ("Degree 7", 4.9)


def test_a_function_is_picked_or_applied_while_it_is_typed(user, qtbot):
    function = user.control("function")
    user.pick(function.examples, "15 sin(x)")
    assert function.entry.text() == user.settings["function"] == "15 sin(x)"
    function.entry.end(False)
    qtbot.keyClicks(function.entry, " + x")
    qtbot.waitUntil(lambda: user.settings["function"] == "15 sin(x) + x")


def test_another_model_brings_its_own_controls(user):
    user.choose("model", "knn")
    user.type("model.k", "12")
    assert "model.degree" not in user.tab.form.controls
    assert user.values["model"] == "K = 12"


def test_x0_is_dragged_on_the_plot(user):
    user.drag("bundle", (8, 0), (5, 0), (2, 0))
    assert user.settings["x0"] == pytest.approx(2, abs=0.03)
    assert f"{user.settings['x0']:g}" in user.tab.results.tables.table.title


def test_clicking_the_tradeoff_sets_the_degree(user):
    user.drag("tradeoff", (2.1, 50))
    assert user.values["model"] == "Degree 2"


def test_the_player_steps_plays_to_the_end_and_shows_all(user, qtbot):
    user.type("repeats", "4")
    player = user.control("shown")
    for expected in (1, 2):
        user.click(player.next_button)
        assert user.values["repeats"] == expected
    user.click(player.play_button)
    qtbot.waitUntil(lambda: not player.play_button.isChecked())
    assert user.settings["shown"] == 4
    user.click(player.all_button)
    assert user.settings["shown"] == 0
