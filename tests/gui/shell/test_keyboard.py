"""Everything works without a mouse."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication

from learnscope.engine.studies.registry import STUDIES

Key = Qt.Key
SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def press(user, *keys, holding=Qt.KeyboardModifier.NoModifier):
    for key in keys:
        user.qtbot.keyClick(QApplication.focusWidget(), key, holding)
        user.wait()


def show(user, study, **changes):
    user.window.document.show_study(study)
    user.tab.edit(changes)
    user.wait()
    user.tab.form.presets.setFocus()


def tab_to(user, widget):
    for _ in range(80):
        if widget.hasFocus():
            return widget
        user.qtbot.keyClick(QApplication.focusWidget(), Key.Key_Tab)
    raise AssertionError(f"Tab never reaches {widget}")


def stops(user, key=Key.Key_Tab):
    """The widgets that Tab visits before it leaves the study's tab."""
    seen = []
    while user.tab.isAncestorOf(focus := QApplication.focusWidget()) and focus not in seen:
        seen.append(focus)
        user.qtbot.keyClick(focus, key)
    return seen


@pytest.mark.parametrize("study", STUDIES)
def test_tab_visits_everything_in_reading_order_and_shows_where_it_is(user, study):
    show(user, study)
    form, results = user.tab.form, user.tab.results
    form.more_button.setChecked(True)
    user.wait()
    seen = stops(user)
    for key, control in form.controls.items():
        assert any(map(control.isAncestorOf, seen)), key
    wanted = [card.view for card in (*results.cards, results.tables, results.grid) if card]
    wanted += [results.tables.tabs, *results.findChildren(QAbstractButton)]
    wanted = {w for w in wanted if w.isVisible() and w.focusPolicy() != Qt.FocusPolicy.NoFocus}
    assert wanted <= set(seen)
    areas = [form.sidebar, form.toolbar, results]
    order = [next(n for n, area in enumerate(areas) if area.isAncestorOf(w)) for w in seen]
    assert order == sorted(order)

    seen[-1].setFocus()
    assert stops(user, Key.Key_Backtab) == seen[::-1]
    for widget in {(type(widget), widget.objectName()): widget for widget in seen}.values():
        widget.setFocus(Qt.FocusReason.TabFocusReason)
        focused = widget.grab().toImage()
        widget.clearFocus()
        assert focused != widget.grab().toImage(), widget


def test_arrows_switch_the_view(user):
    show(user, "knn")
    tab_to(user, user.control("view").strip)
    press(user, Key.Key_Right)
    assert user.settings["view"] == "compare"
    press(user, Key.Key_Left)
    assert user.settings["view"] == "boundary"


def test_keys_zoom_pan_reset_and_maximise_a_plot(user):
    show(user, "bias-variance")
    card = user.card("bundle")
    panel = tab_to(user, card.view).figure.panels[0]
    home = panel.range
    press(user, Key.Key_Plus)
    assert panel.range[0] == pytest.approx((1, 9), abs=0.3)
    press(user, Key.Key_Right, holding=SHIFT)
    assert panel.range[0][0] > 1.3
    press(user, Key.Key_0)
    assert panel.range == home
    press(user, Key.Key_Minus, Key.Key_Tab)
    assert card.reset_button.hasFocus()
    press(user, Key.Key_Space)
    assert panel.range == home
    tab_to(user, card.maximise_button)
    press(user, Key.Key_Space)
    assert [each for each in user.tab.results.cards if each.isVisible()] == [card]


def test_keys_place_the_probe_and_add_a_point(user):
    show(user, "knn")
    tab_to(user, user.card("boundary").view)
    press(user, Key.Key_Return)
    x, y = user.settings["query"]
    press(user, Key.Key_Right, Key.Key_Up, Key.Key_Return)
    assert all(
        float(new) > float(old) for new, old in zip(user.settings["query"], (x, y), strict=True)
    )
    user.choose("tool", "add-1")
    press(user, Key.Key_Return)
    assert [point[2] for point in user.settings["data.added"]] == [1]


def test_keys_carry_a_point_in_one_step_of_undo(user):
    show(user, "regression")
    before, view = user.values, tab_to(user, user.tab.results.cards[0].view)
    press(user, Key.Key_PageDown, Key.Key_Space, *[Key.Key_Up] * 5)
    assert user.window.document.in_gesture
    assert user.values["rss"] != before["rss"]
    press(user, Key.Key_Tab)
    assert not user.window.document.in_gesture
    assert not view.key_cursor.is_shown
    user.window.document.history.undo()
    user.wait()
    assert user.values == before


def test_keys_type_into_the_confusion_matrix(user):
    show(user, "metrics")
    view = tab_to(user, user.card("matrix").view)
    press(user, Key.Key_Return, Key.Key_7, Key.Key_Return)
    assert 7 in [count for row in user.settings["matrix"] for count in row]
    assert view.hasFocus()


def test_copy_asks_for_the_selection(user):
    show(user, "bias-variance")
    view = tab_to(user, user.tab.results.tables.view)
    press(user, Key.Key_Down)
    press(user, Key.Key_Right, Key.Key_Down, holding=SHIFT)
    with user.qtbot.waitSignal(user.tab.results.copy_requested) as asked:
        press(user, Key.Key_C, holding=CONTROL)
    assert list(asked.args[0].rows()) == [row[:2] for row in view.whole_table().rows()][1:3]
