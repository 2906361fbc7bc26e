import pytest
from PySide6.QtCore import QPoint

from learnscope.engine.models.trees import cart


@pytest.fixture
def user(user):
    user.open_tab("Ensembles")
    return user


def test_the_player_steps_and_scrubs_with_no_refit(user, monkeypatch):
    monkeypatch.delattr(cart, "grow")
    player = user.control("shown")
    user.click(player.next_button)
    assert user.card("members").plot.facets[0].title == "Member 1"
    y = player.slider.height() // 2
    user.drag_pixels(player.slider, QPoint(6, y), QPoint(player.slider.width() // 2, y))
    assert 5 < user.values["members_used"] < 20
    user.drag("errors", (50, 0.1))
    assert user.values["members_used"] == pytest.approx(50, abs=1)


def test_members_stream_in_and_can_be_stopped(user, qtbot):
    user.type("data.size", "5000")
    user.type("model.members", "5000", wait=False)
    qtbot.waitUntil(
        lambda: user.window.run_progress.isVisible() and user.values["members_used"] > 100
    )
    user.click(user.window.run_progress.stop_button)
    assert user.values["members_used"] < 5000


def test_the_probe_is_dragged(user):
    user.drag("members", (0, 0), (-2, 0))
    assert user.values["prediction"] == "1"
    user.drag("members", (3, -0.5))
    assert user.values["prediction"] == "0"


def test_a_numeric_response_takes_the_models_that_suit_it(user):
    user.choose("model", "adaboost")
    user.choose("data", "diabetes")
    box = user.control("model").box
    assert (box.currentData(), box.findData("adaboost")) == ("bagging", -1)
    assert user.values["oob_error"] > 1000
