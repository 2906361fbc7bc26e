from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from learnscope.engine.core.formatting import format_number
from learnscope.engine.data import edits
from learnscope.engine.project.project import Project
from learnscope.engine.project.saving.unpacking import open_project
from learnscope.engine.runtime.progress import run_to_end
from learnscope.engine.teaching.lesson_file import bundled, lesson_from
from learnscope.engine.teaching.prose import DisplayMath
from learnscope.gui.shell.window import Window
from tests.support import table

LESSON = """
title = "<b>Mine</b>"
[[step]]
tab = "knn"
text = "K is [[k]]."
question = "And with one?"
choices = ["<i>Worse</i>", "Perfect"]
answer = 2
then = { model.k = 1 }
outcome = "It is [[train_error]]."
[[step]]
tab = "regression"
[step.map]
spot = [{ model = "tree", at = [20, 50], tab = "knn", set = { model = "tree" } }]
[[step]]
tab = "knn"
set = { data = "/etc/passwd" }
"""


def words(view):
    return " ".join(block.text for block in view.blocks)


def begin(user, tmp_path):
    (tmp_path / "mine.toml").write_text(LESSON)
    user.answer(tmp_path / "mine.toml")
    user.menu("Lessons", "Open a Lesson…")
    return user.window.workspace.lesson_panel


def test_explain_says_when_it_has_nothing_to_say(user, qtbot, monkeypatch):
    monkeypatch.setattr("learnscope.engine.teaching.explanation.sections", lambda _study: [])
    user.shortcut("F2")
    panel = user.window.workspace.explain_panel
    qtbot.waitUntil(lambda: words(panel.prose) == "This view has no explanation.")
    user.tab.results.show_result(None)
    panel.refresh_soon()
    qtbot.waitUntil(lambda: "once this tab has a result" in words(panel.prose))


def test_explain_follows_the_numbers_and_the_tab(user, qtbot):
    user.shortcut("F2")
    prose = user.window.workspace.explain_panel.prose
    user.type("noise", "3")
    qtbot.waitUntil(lambda: format_number(user.values["test_mse"]) in words(prose))
    assert any(isinstance(block, DisplayMath) for block in prose.blocks)
    user.open_tab("KNN")
    qtbot.waitUntil(lambda: format_number(user.values["test_error"]) in words(prose))
    assert user.window.width() == 1280


def test_a_step_asks_then_shows(user, tmp_path):
    panel = begin(user, tmp_path)
    assert (words(panel.text), panel.outcome.isVisible()) == ("K is 15.", False)
    user.click(panel.choices[0])
    assert (user.settings["model.k"], words(panel.outcome)) == (1, "It is 0.")
    assert [choice.property("verdict") for choice in panel.choices] == ["wrong", "right"]
    user.shortcut("Alt+Left")
    assert user.settings["model.k"] == 15


def test_a_lesson_waits_for_its_words_before_it_moves_on(user, qtbot, tmp_path):
    panel, player = begin(user, tmp_path), user.window.commands.lessons
    user.click(panel.next_button)
    # With no event loop between the clicks, the second step's words cannot have come.
    for _click in range(3):
        qtbot.mouseClick(panel.next_button, Qt.MouseButton.LeftButton)
    assert (player.number, panel.waiting.isVisible()) == (1, True)
    user.wait()
    assert not panel.waiting.isVisible()
    user.click(panel.next_button)
    assert player.number == 2


def test_the_map_is_clickable_and_a_bad_step_says_why(user, qtbot, tmp_path):
    panel = begin(user, tmp_path)
    user.click(panel.next_button)
    user.shortcut("Alt+Right")
    at = panel.map.figure.panels[0].box.mapViewToScene(QPointF(30, 50)).toPoint()
    qtbot.mouseClick(panel.map.viewport(), Qt.MouseButton.LeftButton, pos=at)
    user.wait()
    assert user.settings["model"] == "tree"
    user.click(panel.next_button)
    assert "/etc/passwd” is not one of" in panel.problem.text()
    user.click(panel.next_button)
    assert not panel.isVisible()


def test_a_lesson_never_touches_the_users_own_work(user, tmp_path):
    user.type("noise", "2")
    panel = begin(user, tmp_path)
    user.answer(tmp_path / "p.learnscope")
    user.shortcut("Ctrl+S")
    assert run_to_end(open_project(tmp_path / "p.learnscope")).study.noise == 2
    user.click(panel.end_button)
    assert (user.settings["noise"], user.window.isWindowModified()) == (2, False)


def test_undo_never_brings_a_lessons_settings_into_the_project(user, tmp_path):
    user.type("noise", "2")
    panel = begin(user, tmp_path)
    user.type("model.k", "9")
    user.shortcut("Ctrl+Z")
    assert user.settings["model.k"] == 15
    user.click(panel.end_button)
    user.shortcut("Ctrl+Z")
    assert user.window.document.project == Project()


def test_a_lesson_plays_on_a_copy_of_the_users_table(user):
    document, mine = user.window.document, table("a,b,y\n1,5,2\n2,3,3\n3,4,5\n4,1,4\n")
    document.commit(document.project.on("data").opened(mine))
    step = "[[step]]\ntab = 'data'\nset = { data = 'table.csv' }\nthen = { target = 'a' }\n"
    user.window.commands.lessons.begin(lesson_from("title = 'Mine'\n" + 2 * step))
    user.wait()
    user.shortcut("Alt+Right")
    user.tab.edit(edits.set_cells(document.project.data, 0, 0, [["9"]]))
    user.shortcut("Alt+Right")
    assert document.project.data == mine
    user.window.commands.lessons.end()
    assert document.project.data == mine
    assert document.project.sources["table.csv (2)"].table.variables[0].values[0] == 9


def test_a_choice_is_one_tab_away_and_enter_picks_it(user, qtbot, tmp_path):
    begin(user, tmp_path)
    qtbot.keyClick(user.window.focusWidget(), Qt.Key.Key_Tab)
    qtbot.keyClick(user.window.focusWidget(), Qt.Key.Key_Return)
    assert user.window.commands.lessons.chosen_answer == 0


def test_a_bundled_lesson_starts_from_the_menu(user):
    lesson = next(iter(bundled().values()))
    user.menu("Lessons", f"1. {lesson.title}")
    assert user.window.workspace.lesson_panel.text.blocks


def test_presenter_mode_is_large_keeps_its_shortcuts_and_ends_with_escape(user):
    def sizes():
        return QApplication.font().pixelSize(), user.tab.form.sidebar.width()

    user.type("noise", "2")
    usual = sizes()
    user.shortcut("F5")
    assert user.window.isFullScreen()
    assert not user.window.menuBar().isVisible()
    assert all(now > before for now, before in zip(sizes(), usual, strict=True))
    user.shortcut("Ctrl+Z")
    assert user.settings["noise"] == 5
    user.shortcut("Esc")
    assert (sizes(), user.window.isFullScreen()) == (usual, False)


def test_the_language_switches_in_mid_lesson_and_is_remembered(
    user, qtbot, qsettings, english_after
):
    user.menu("Lessons", f"1. {next(iter(bundled().values())).title}")
    values = user.values
    user.menu("View", "Language", "한국어")
    assert user.window.tabs.tabText(0) == "편향–분산"
    assert not words(user.window.workspace.lesson_panel.text).isascii()
    assert not user.tab.results.result.plots[0].title.isascii()
    assert user.values.keys() == values.keys()
    user.window.close()
    again = Window(qsettings)
    qtbot.addWidget(again)
    assert again.tabs.tabText(2) == "회귀·분류"


def test_a_view_is_copied_as_a_command(user):
    user.type("noise", "2")
    user.shortcut("Ctrl+Shift+R")
    assert QGuiApplication.clipboard().text() == "learnscope run bias-variance --set noise=2"
