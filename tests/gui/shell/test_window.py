import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QHelpEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QLineEdit,
    QMessageBox,
    QScrollBar,
    QToolTip,
)

from learnscope.engine.studies.registry import STUDIES
from learnscope.gui.shell.window import Window
from learnscope.gui.style.theme import DARK, LIGHT
from tests.support import MOST_ON_SCREEN, result_of, shortened

TITLES = [entry.title for entry in STUDIES.values()]


def test_it_opens_on_a_finished_example(user):
    assert "Learnscope" in user.window.windowTitle()
    assert user.tab.is_finished
    assert user.tab.results.result.json() == result_of(user.window.document.project).json()


@pytest.mark.usefixtures("rough_grids")
@pytest.mark.parametrize("title", TITLES)
def test_every_view_fits_the_screen_and_every_control_has_a_name(user, title):
    user.open_tab(title)
    user.window.document.commit(shortened(user.window.document.project, MOST_ON_SCREEN))
    user.wait()
    switch = user.tab.form.controls.get("view")
    for view in list(switch.buttons) if switch else [user.settings["view"]]:
        if switch:
            user.choose("view", view)
        assert user.settings["view"] == view
        assert user.window.minimumSizeHint().width() <= 1280
        assert user.window.minimumSizeHint().height() <= 720
    for kind in (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit):
        for widget in user.tab.findChildren(kind):
            if widget.isVisible() and not isinstance(widget, QScrollBar):
                named = widget.parent() if isinstance(widget.parent(), QComboBox) else widget
                assert named.accessibleName() or (kind is QAbstractButton and widget.text())


def test_a_drag_is_one_undo_step_and_the_axes_hold_still_during_it(user, qtbot):
    slider, panel = user.control("noise").slider, user.card("bundle").view.figure.panels[0]
    before, y = panel.range, slider.height() // 2
    qtbot.mousePress(slider, Qt.MouseButton.LeftButton, pos=QPoint(slider.width() // 3 + 2, y))
    for x in (150, 200, 240):
        qtbot.mouseMove(slider, QPoint(x, y))
        user.wait()
    assert user.values["noise_variance"] > 150
    assert panel.range == before
    qtbot.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=QPoint(240, y))
    assert panel.range != before
    user.shortcut("Ctrl+Z")
    assert user.values["noise_variance"] == 25


@pytest.mark.parametrize(
    ("key", "bad", "cause", "good"),
    [
        ("function", "x.real", "cannot be part", "x^2"),
        ("function", "1/x", "x = 0", "x^2"),
        ("noise", "nan", "not a number", "5"),
        ("n", "1e12", "2 to 5,000", "50"),
        ("x_max", "-1", "above its start", "9"),
        ("complexities", "1, 26", "0 to 25", "1, 2"),
    ],
)
def test_bad_input_is_named_at_its_field_and_the_picture_stays(user, key, bad, cause, good):
    picture = user.tab.results.result
    user.type(key, bad)
    assert cause in user.control(key).problem.text()
    assert user.control(key).entry.text() == bad
    assert user.tab.results.result is picture
    assert "last settings that worked" in user.tab.notice.text()
    user.type(key, good)
    assert not user.control(key).problem.isVisible()
    assert not user.tab.notice.isVisible()


def test_a_long_run_streams_and_can_be_stopped_and_resumed(user, qtbot):
    user.type("repeats", "1000000", wait=False)
    qtbot.waitUntil(lambda: user.window.run_progress.isVisible() and user.values["repeats"] > 500)
    user.click(user.window.run_progress.stop_button)
    assert user.values["repeats"] < 1_000_000
    assert "Stopped" in user.tab.notice.text()
    qtbot.mouseClick(user.tab.resume_button, Qt.MouseButton.LeftButton)
    assert user.window.worker.is_busy
    assert not user.tab.notice.isVisible()


def test_closing_in_the_middle_of_a_run_is_clean(user, qtbot):
    user.type("repeats", "1000000", wait=False)
    qtbot.waitUntil(lambda: user.values["repeats"] > 500)
    user.answer(lambda box: box.button(QMessageBox.StandardButton.Discard).click())
    user.window.close()
    assert user.window.worker.is_shut_down


def test_rapid_changes_and_tab_switches_end_on_the_last_settings(user, qtbot):
    for number in range(60):
        user.window.tabs.setCurrentIndex(number // 7 % 2)
        user.tab.edit({"seed": number})
        qtbot.wait(number % 3)
    for title in TITLES[:2]:
        user.open_tab(title)
        assert user.tab.results.result.json() == result_of(user.window.document.project).json()


def test_the_theme_follows_the_system_until_one_is_chosen(user):
    system_changed = QApplication.styleHints().colorSchemeChanged
    system_changed.emit(Qt.ColorScheme.Dark)
    assert user.card("bundle").view.grab().toImage().pixelColor(2, 2).name() == DARK.card
    user.window.appearance.set_scheme("light")
    system_changed.emit(Qt.ColorScheme.Dark)
    assert user.card("bundle").view.grab().toImage().pixelColor(2, 2).name() == LIGHT.card


def test_the_window_is_remembered(user, qtbot, qsettings):
    user.shortcut("Ctrl+2")
    user.window.appearance.set_scheme("dark")
    user.window.resize(user.window.width(), 640)
    user.window.close()
    again = Window(qsettings)
    qtbot.addWidget(again)
    assert (again.tabs.currentIndex(), again.appearance.theme, again.height()) == (1, DARK, 640)


def test_a_plot_zooms_keeps_its_zoom_and_resets(user):
    card = user.card("bundle")
    home, at = card.view.figure.panels[0].range, QPointF(user.pixel("bundle", 3, 0))
    buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    turn = QWheelEvent(
        at,
        card.view.mapToGlobal(at),
        QPoint(),
        QPoint(0, 240),
        *buttons,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(card.view.viewport(), turn)
    user.type("noise", "4")
    user.type("noise", "5")
    assert card.view.figure.panels[0].range[0][1] < home[0][1]
    user.click(card.reset_button)
    assert card.view.figure.panels[0].range == home


def test_a_plot_is_maximised_and_restored(user):
    card, width = user.card("tradeoff"), user.card("tradeoff").width()
    user.click(card.maximise_button)
    assert card.width() == user.tab.results.width()
    user.click(card.maximise_button)
    assert card.width() == width


def test_hovering_reads_the_curves(user):
    viewport, at = user.card("tradeoff").view.viewport(), user.pixel("tradeoff", 6.1, 60)
    QApplication.sendEvent(
        viewport, QHelpEvent(QHelpEvent.Type.ToolTip, at, viewport.mapToGlobal(at))
    )
    assert f"Test: {user.values['test_mse']:.2f}" in QToolTip.text()
