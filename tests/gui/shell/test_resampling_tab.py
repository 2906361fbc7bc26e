import pytest
from PySide6.QtWidgets import QLabel, QPushButton


@pytest.fixture
def user(user):
    user.open_tab("Resampling")
    return user


def buttons(user):
    return {
        each.text(): each for each in user.tab.results.findChildren(QPushButton) if each.isVisible()
    }


def test_clicking_a_split_shows_its_fit(user):
    user.drag("splits", (100, 7))
    assert user.card("split-fit").plot.title == "The fit of split 7"


def test_one_click_takes_the_predictions_to_the_metrics_tab(user):
    estimate = user.values["estimate"]
    user.click(buttons(user)["Open in Metrics"])
    assert user.window.document.project.study_id == "metrics"
    assert user.values["error_rate"] == pytest.approx(estimate)


def test_one_click_adopts_the_choice(user):
    document = user.window.document
    document.commit(document.project.changed({"view": "choose"}))
    user.wait()
    assert user.control("view").buttons["tune"].isChecked()
    best = user.values["best"]
    user.click(buttons(user)[f"Use K = {best}"])
    assert user.settings["model.k"] == best


def test_a_long_run_streams_shows_the_time_left_and_stops(user, qtbot):
    user.choose("method", ".632+")
    user.type("samples", "100000", wait=False)
    texts = user.window.run_progress.findChildren(QLabel)
    qtbot.waitUntil(lambda: any("left" in label.text() for label in texts), timeout=20_000)
    user.click(user.window.run_progress.stop_button)
    assert 200 < user.values["splits"] < 100_000
