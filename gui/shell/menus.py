"""The menu bar."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from learnscope.engine import __version__
from learnscope.engine.core.i18n import LANGUAGES, _
from learnscope.gui.plot.view import KEYS
from learnscope.gui.style.messages import message_box
from learnscope.gui.style.theme import SCHEMES

if TYPE_CHECKING:
    from learnscope.gui.shell.window import Window

_Key = QKeySequence.StandardKey


def menu_bar(window: "Window") -> QMenuBar:
    bar = QMenuBar()
    menus = {
        _("&File"): _fill_file,
        _("&Edit"): _fill_edit,
        _("&View"): _fill_view,
        _("&Lessons"): _fill_lessons,
        _("&Help"): _fill_help,
    }
    for title, fill in menus.items():
        menu = bar.addMenu(title)
        fill(menu, window)
        # So the shortcuts also work in presenter mode, which hides the bar.
        window.addActions([action for action in menu.actions() if action.shortcuts()])
    return bar


def _fill_file(menu: QMenu, window: "Window") -> None:
    _add(menu, _("New &Project"), lambda: window.saving.new_project(), "Ctrl+Shift+N")
    _add(menu, _("New Ta&ble"), window.type_new_table, _Key.New)
    _add(menu, _("&Open…"), partial(window.command, "open"), _Key.Open)
    recent = menu.addMenu(_("Open R&ecent"))
    _add(menu, _("Open as a Test Tab&le…"), partial(window.command, "open-test"))
    _add(menu, _("&Download the Book’s Sample"), partial(window.command, "download"))
    close = _add(menu, _("&Close Table"), lambda: window.opening.close_table())
    menu.addSeparator()
    _add(menu, _("&Save"), lambda: window.saving.save(), _Key.Save)
    _add(menu, _("Save &As…"), lambda: window.saving.save_as(), "Ctrl+Shift+S")
    menu.addSeparator()
    _add(menu, _("Write a &Report…"), lambda: window.exports.report(), "Ctrl+R")
    _add(menu, _("Export &Figure…"), lambda: window.exports.of_current_plot("figure"), "Ctrl+E")
    _add(menu, _("Export Its &Numbers…"), lambda: window.exports.of_current_plot("numbers"))
    _add(menu, _("Export &Table…"), lambda: window.exports.of_current_table("table"), "Ctrl+T")
    _add(menu, _("Export &Whole Tab…"), lambda: window.exports.whole_tab(), "Ctrl+Shift+E")
    menu.addSeparator()
    _add(menu, _("&Quit"), window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def refresh() -> None:
        close.setEnabled(window.opening.closable() is not None)
        recent.clear()
        for path in window.saving.recent:
            _add(recent, _literally(path.name), partial(window.opening.open, path))
        recent.setEnabled(not recent.isEmpty())

    menu.aboutToShow.connect(refresh)


def _fill_edit(menu: QMenu, window: "Window") -> None:
    document = window.document
    undo = _add(menu, _("&Undo"), lambda: document.history.undo())
    redo = _add(menu, _("&Redo"), lambda: document.history.redo())
    undo.setShortcuts(_Key.Undo)
    redo.setShortcuts(_Key.Redo)

    def enable(can_undo: bool, can_redo: bool) -> None:
        undo.setEnabled(can_undo)
        redo.setEnabled(can_redo)

    # Outside the open menu both stay enabled, for the sake of their shortcuts.
    menu.aboutToShow.connect(lambda: enable(document.history.can_undo, document.history.can_redo))
    menu.aboutToHide.connect(lambda: enable(True, True))
    menu.addSeparator()
    _add(menu, _("&Copy Figure"), lambda: window.exports.of_current_plot("copy"), "Ctrl+Shift+C")
    _add(menu, _("Copy &Table"), lambda: window.exports.of_current_table("copy"), "Ctrl+Shift+T")
    _add(menu, _("Copy as Co&mmand"), lambda: window.exports.command(), "Ctrl+Shift+R")
    _add(menu, _("&Paste as a New Table"), partial(window.command, "paste"), _Key.Paste)
    menu.addSeparator()
    _add(menu, _("&Stop"), window.stop, "Esc")


def _fill_view(menu: QMenu, window: "Window") -> None:
    for index in range(window.tabs.count()):
        show_tab = partial(window.tabs.setCurrentIndex, index)
        _add(menu, window.tabs.tabText(index), show_tab, f"Ctrl+{index + 1}" if index < 9 else "")
    menu.addSeparator()
    _add(menu, _("&Explain"), window.workspace.explain_button.toggle, "F2")
    _add(menu, _("Pi&n or Unpin the Result"), window.workspace.toggle_pin, "F4")
    _add(menu, _("Reset &Zoom"), lambda: window.tab.results.reset_zoom(), "Ctrl+0")
    menu.addSeparator()
    _add(menu, _("&Presenter Mode"), window.toggle_presenting, "F5")
    _add(menu, _("&Full Screen"), window.toggle_full_screen, "F11")
    schemes = {scheme: _(title) for scheme, title in SCHEMES.items()}
    _offer(menu.addMenu(_("&Theme")), schemes, window.appearance.scheme, window.appearance.choose)
    languages = {"system": schemes["system"], **LANGUAGES}
    _offer(menu.addMenu(_("&Language")), languages, window.language.choice, window.speak)


def _fill_lessons(menu: QMenu, window: "Window") -> None:
    top = menu.addSeparator()
    _add(menu, _("&Open a Lesson…"), lambda: window.opening.choose_lesson())
    menu.addSeparator()
    _add(menu, _("&Next"), lambda: window.course.advance(), "Alt+Right")
    _add(menu, _("&Back"), lambda: window.course.go_back(), "Alt+Left")
    _add(menu, _("&End the Lesson"), lambda: window.course.end())

    def list_lessons() -> None:
        from learnscope.engine.teaching.lesson_file import bundled

        menu.aboutToShow.disconnect(list_lessons)
        for number, lesson in enumerate(bundled().values(), 1):
            title = _literally(f"{number}. {lesson.title}")
            menu.insertAction(top, _add(menu, title, partial(window.course.begin, lesson)))

    menu.aboutToShow.connect(list_lessons)


def _fill_help(menu: QMenu, window: "Window") -> None:
    _add(menu, _("&Mouse and Keys"), lambda: _show_tips(window), _Key.HelpContents)
    _add(menu, _("&About Learnscope"), lambda: _show_about(window))


def _add(menu: QMenu, title: str, run: Callable[[], object], keys: _Key | str = "") -> QAction:
    action = menu.addAction(title)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: run())
    return action


def _offer(
    menu: QMenu, titles: Mapping[str, str], current: str, choose: Callable[[str], None]
) -> None:
    group = QActionGroup(menu)
    for name, title in titles.items():
        action = group.addAction(_add(menu, title, partial(choose, name)))
        action.setCheckable(True)
        action.setChecked(name == current)


def _literally(title: str) -> str:
    return title.replace("&", "&&").replace("\t", " ")


def _show_tips(parent: QWidget) -> None:
    from learnscope.gui.results.sheet import KEYS as GRID_KEYS

    tips = _(
        "Every change applies at once, and Undo takes it back.\n\n"
        "Drag x₀, the probe or the shaded line to set it.\n"
        "Scroll over a plot to zoom, and drag with Shift to pan.\n"
        "Rest the pointer on a plot to read its values.\n"
        "The arrow keys move a slider or a number one step."
    )
    on_plots = _("On a plot that has the focus:") + "\n" + _(KEYS)
    text = "\n\n".join([tips, on_plots, _("In the grid of cells:") + "\n" + _(GRID_KEYS)])
    message_box(parent, _("Mouse and keys"), text).open()


def _show_about(parent: QWidget) -> None:
    text = _("Learnscope {version}\nA desktop laboratory for statistical learning.")
    message_box(parent, _("About Learnscope"), text.format(version=__version__)).open()
