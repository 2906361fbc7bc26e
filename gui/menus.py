"""The menu bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox, QWidget

from engine import __version__
from engine.i18n import _
from gui.theme import SCHEMES

if TYPE_CHECKING:
    from gui.window import Window

_Key = QKeySequence.StandardKey


def add_menus(window: "Window") -> None:
    bar = window.menuBar()

    file = bar.addMenu(_("&File"))
    _add(file, _("New Ta&ble"), lambda: window.opening.new_table(), _Key.New)
    _add(file, _("&Open…"), partial(window.command, "open"), _Key.Open)
    _add(file, _("Open as Te&st Table…"), partial(window.command, "open-test"))
    _add(file, _("&Download the Book’s Sample"), partial(window.command, "download"))
    file.addSeparator()
    _add(file, _("Export &Figure…"), lambda: window.exports.of_current_plot("figure"), "Ctrl+E")
    _add(file, _("Export Its &Numbers…"), lambda: window.exports.of_current_plot("numbers"))
    _add(file, _("Export &Table…"), lambda: window.exports.of_current_table("table"), "Ctrl+T")
    _add(file, _("Export &Whole Tab…"), lambda: window.exports.whole_tab(), "Ctrl+Shift+E")
    file.addSeparator()
    _add(file, _("&Quit"), window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    edit, history = bar.addMenu(_("&Edit")), window.document.history
    undo, redo = (
        history.createUndoAction(edit, _("&Undo")),
        history.createRedoAction(edit, _("&Redo")),
    )
    undo.setShortcuts(_Key.Undo)
    redo.setShortcuts(_Key.Redo)
    edit.addActions([undo, redo])
    edit.addSeparator()
    _add(edit, _("&Copy Figure"), lambda: window.exports.of_current_plot("copy"), "Ctrl+Shift+C")
    _add(edit, _("Copy &Table"), lambda: window.exports.of_current_table("copy"), "Ctrl+Shift+T")
    _add(edit, _("&Paste as a New Table"), partial(window.command, "paste"), _Key.Paste)
    edit.addSeparator()
    _add(edit, _("&Stop"), window.stop, "Esc")

    view = bar.addMenu(_("&View"))
    for index in range(window.tabs.count()):
        show_tab = partial(window.tabs.setCurrentIndex, index)
        _add(view, window.tabs.tabText(index), show_tab, f"Ctrl+{index + 1}")
    view.addSeparator()
    _add(view, _("Reset &Zoom"), lambda: window.tab.results.reset_zoom(), "Ctrl+0")
    _add(view, _("&Full Screen"), window.toggle_full_screen, "F11")
    themes = view.addMenu(_("&Theme"))
    group = QActionGroup(themes)
    for scheme, title in SCHEMES.items():
        action = group.addAction(_add(themes, _(title), partial(window.appearance.choose, scheme)))
        action.setCheckable(True)
        action.setChecked(scheme == window.appearance.scheme)

    help_menu = bar.addMenu(_("&Help"))
    _add(help_menu, _("&Mouse and Keys"), lambda: _show_tips(window), _Key.HelpContents)
    _add(help_menu, _("&About Learnscope"), lambda: _show_about(window))


def _add(menu: QMenu, title: str, run: Callable[[], object], keys: _Key | str = "") -> QAction:
    action = menu.addAction(title)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: run())
    return action


def _show_tips(parent: QWidget) -> None:
    tips = _(
        "Every change applies at once, and Undo takes it back.\n\n"
        "Drag x₀, the probe or the shaded line to set it.\n"
        "Scroll over a plot to zoom, and drag with Shift to pan.\n"
        "Rest the pointer on a plot to read its values.\n"
        "The arrow keys move a slider or a number one step."
    )
    QMessageBox.information(parent, _("Mouse and keys"), tips)


def _show_about(parent: QWidget) -> None:
    text = _("Learnscope {version}\nA desktop laboratory for statistical learning.")
    QMessageBox.about(parent, _("About Learnscope"), text.format(version=__version__))
