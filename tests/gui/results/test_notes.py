from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton

from learnscope.engine.results.result import Note
from learnscope.gui.results.notes import note_rows


def shown_notes(user):
    return [label.text() for label in user.tab.results.notes.labels]


def click(user, title):
    buttons = user.tab.results.notes.findChildren(QPushButton)
    user.click(next(button for button in buttons if button.text() == title))


def test_warnings_come_first_and_only_other_notes_fold_away():
    plain, offer = [Note("a"), Note("b")], Note("offer", {"Do it": "pin"})
    warnings = [Note("w1", is_warning=True), Note("w2", is_warning=True)]
    assert note_rows([*plain, warnings[0]], []) == [warnings[0], *plain]
    rows = note_rows([offer, *plain, *warnings], [])
    assert rows == [*warnings, offer, Note("a", {"All 5 notes…": "notes"})]


def test_each_warning_has_a_row_with_its_button_and_very_many_scroll(user, qtbot):
    notes, size = user.tab.results.notes, user.window.size()
    action = {"Treat these whole numbers as classes": "pin"}
    notes.show_notes([Note(f"w{k}", action, is_warning=True) for k in range(20)], [])
    qtbot.waitUntil(lambda: notes.verticalScrollBar().isVisible())
    assert shown_notes(user) == [f"w{k}" for k in range(20)]
    text, button = notes.labels[0], notes.findChild(QPushButton)
    qtbot.waitUntil(lambda: text.geometry().right() < button.x())
    assert user.window.size() == size


def test_a_guessed_response_shows_until_it_is_changed_or_kept(user, qtbot):
    user.open_tab("Regress and classify")
    QApplication.clipboard().setText("a,b\n1,2.5\n2,4.5\n4,5.5\n7,1.5\n")
    user.shortcut("Ctrl+V")
    assert shown_notes(user)[0] == "The response was guessed: “b”."
    click(user, "Change…")
    options = user.control("target").box.view()
    assert options.isVisible()
    qtbot.keyClick(options, Qt.Key.Key_Up)
    qtbot.keyClick(options, Qt.Key.Key_Return)
    user.wait()
    assert user.settings["target"] == "a"
    assert "guessed" not in " ".join(shown_notes(user))
    user.shortcut("Ctrl+Z")
    click(user, "Confirm")
    assert user.settings["target"] == "b"
    assert "guessed" not in " ".join(shown_notes(user))


def test_settings_that_changed_together_share_a_row():
    notices = [Note("One."), Note("Two.")]
    assert note_rows([*notices, Note("a")], notices) == [Note("One. Two."), Note("a")]


def test_one_click_imputes_the_rows_that_were_dropped(user):
    user.open_tab("Regress and classify")
    QApplication.clipboard().setText("a,b\n1,2.5\n2,4.5\n,3.5\n4,5.5\n7,1.5\n")
    user.shortcut("Ctrl+V")
    assert "1 of 5 rows" in " ".join(shown_notes(user))
    click(user, "Impute instead")
    assert "Imputed from the training rows: a (1)." in shown_notes(user)
    assert "Dropped" not in " ".join(shown_notes(user))
