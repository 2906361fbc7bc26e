"""The menu bar."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from learnscope.engine import __version__
from learnscope.engine.core.i18n import LANGUAGES, _
from learnscope.gui.plot.view import KEYS
from learnscope.gui.shell.commands import Commands
from learnscope.gui.shell.presenter import PresenterMode
from learnscope.gui.shell.workspace import Workspace
from learnscope.gui.style.language import Language
from learnscope.gui.style.messages import message_box
from learnscope.gui.style.theme import SCHEMES, Appearance
from learnscope.gui.tasks.context import CommandContext

_Key = QKeySequence.StandardKey


class MenuBar(QMenuBar):
    """Actions call through lambdas, so that building the menus loads no group of commands."""

    def __init__(
        self,
        context: CommandContext,
        commands: Commands,
        workspace: Workspace,
        presenter: PresenterMode,
        appearance: Appearance,
        language: Language,
    ) -> None:
        super().__init__()
        self._context, self._commands, self._workspace = context, commands, workspace
        self._presenter, self._appearance, self._language = presenter, appearance, language
        self.shortcut_actions: list[QAction] = []
        menus = {
            _("&File"): self._fill_file,
            _("&Edit"): self._fill_edit,
            _("&View"): self._fill_view,
            _("&Lessons"): self._fill_lessons,
            _("&Help"): self._fill_help,
        }
        for title, fill in menus.items():
            menu = self.addMenu(title)
            fill(menu)
            self.shortcut_actions += [action for action in menu.actions() if action.shortcuts()]

    def _fill_file(self, menu: QMenu) -> None:
        commands = self._commands
        _add(menu, _("New &Project"), lambda: commands.projects.new_project(), "Ctrl+Shift+N")
        _add(menu, _("New Ta&ble"), commands.new_table, _Key.New)
        _add(menu, _("&Open…"), partial(commands.run, "open"), _Key.Open)
        recent = menu.addMenu(_("Open R&ecent"))
        _add(menu, _("Open as a Test Tab&le…"), partial(commands.run, "open-test"))
        _add(menu, _("&Download the Book’s Sample"), partial(commands.run, "download"))
        close = _add(menu, _("&Close Table"), lambda: commands.opener.close_table())
        menu.addSeparator()
        _add(menu, _("&Save"), lambda: commands.projects.save(), _Key.Save)
        _add(menu, _("Save &As…"), lambda: commands.projects.save_as(), "Ctrl+Shift+S")
        menu.addSeparator()
        _add(menu, _("Write a &Report…"), commands.write_report, "Ctrl+R")
        _add(menu, _("Export Pred&ictions…"), partial(commands.run, "export-predictions"), "Ctrl+D")
        _add(menu, _("Export &Figure…"), lambda: commands.exports.export_plot("figure"), "Ctrl+E")
        _add(menu, _("Export Ani&mation…"), lambda: commands.exports.export_plot("animation"))
        _add(menu, _("Export Its &Numbers…"), lambda: commands.exports.export_plot("numbers"))
        _add(menu, _("Export &Table…"), lambda: commands.exports.export_table("save"), "Ctrl+T")
        _add(menu, _("Export &Whole Tab…"), lambda: commands.exports.export_tab(), "Ctrl+Shift+E")
        _add(menu, _("Export Script…"), lambda: commands.exports.export_script())
        menu.addSeparator()
        _add(menu, _("&Quit"), self._context.parent.close, "Ctrl+Q").setMenuRole(
            QAction.MenuRole.QuitRole
        )

        def refresh() -> None:
            close.setEnabled(commands.opener.closable_source() is not None)
            recent.clear()
            for path in self._context.preferences.recent_files:
                _add(recent, _escape_mnemonics(path.name), partial(commands.opener.open, path))
            recent.setEnabled(not recent.isEmpty())

        menu.aboutToShow.connect(refresh)

    def _fill_edit(self, menu: QMenu) -> None:
        commands, document = self._commands, self._context.document
        undo = _add(menu, _("&Undo"), lambda: document.history.undo())
        redo = _add(menu, _("&Redo"), lambda: document.history.redo())
        undo.setShortcuts(_Key.Undo)
        redo.setShortcuts(_Key.Redo)

        def enable(can_undo: bool, can_redo: bool) -> None:
            undo.setEnabled(can_undo)
            redo.setEnabled(can_redo)

        # Outside the open menu both stay enabled, for the sake of their shortcuts.
        menu.aboutToShow.connect(
            lambda: enable(document.history.can_undo, document.history.can_redo)
        )
        menu.aboutToHide.connect(lambda: enable(True, True))
        menu.addSeparator()
        _add(menu, _("&Copy Figure"), lambda: commands.exports.export_plot("copy"), "Ctrl+Shift+C")
        _add(menu, _("Copy &Table"), lambda: commands.exports.export_table("copy"), "Ctrl+Shift+T")
        _add(menu, _("&Add Figure to Report"), lambda: commands.exports.export_plot("report"))
        _add(menu, _("Add Ta&ble to Report"), lambda: commands.exports.export_table("report"))
        _add(menu, _("Copy as Co&mmand"), lambda: commands.exports.copy_command(), "Ctrl+Shift+R")
        _add(menu, _("Copy as P&ython"), lambda: commands.exports.copy_script("python"))
        _add(menu, _("Copy as R"), lambda: commands.exports.copy_script("r"))
        _add(menu, _("&Paste as a New Table"), partial(commands.run, "paste"), _Key.Paste)
        menu.addSeparator()
        _add(menu, _("&Stop"), commands.stop, "Esc")

    def _fill_view(self, menu: QMenu) -> None:
        workspace, appearance, language = self._workspace, self._appearance, self._language
        for index in range(workspace.tabs.count()):
            show_tab = partial(workspace.tabs.setCurrentIndex, index)
            _add(
                menu,
                workspace.tabs.tabText(index),
                show_tab,
                f"Ctrl+{index + 1}" if index < 9 else "",
            )
        menu.addSeparator()
        _add(menu, _("&Explain"), workspace.explain_button.toggle, "F2")
        _add(menu, _("Pi&n or Unpin the Result"), self._commands.toggle_pin, "F4")
        _add(menu, _("Reset &Zoom"), lambda: workspace.tab.results.reset_zoom(), "Ctrl+0")
        menu.addSeparator()
        _add(menu, _("&Presenter Mode"), self._presenter.toggle, "F5")
        _add(menu, _("&Full Screen"), self._presenter.toggle_full_screen, "F11")
        schemes = {scheme: _(title) for scheme, title in SCHEMES.items()}
        _add_exclusive_actions(
            menu.addMenu(_("&Theme")), schemes, appearance.scheme, appearance.set_scheme
        )
        languages = {"system": schemes["system"], **LANGUAGES}
        _add_exclusive_actions(
            menu.addMenu(_("&Language")), languages, language.choice, language.set_language
        )

    def _fill_lessons(self, menu: QMenu) -> None:
        commands = self._commands
        top = menu.addSeparator()
        _add(menu, _("&Open a Lesson…"), lambda: commands.opener.choose_lesson())
        menu.addSeparator()
        _add(menu, _("&Next"), lambda: commands.lessons.advance(), "Alt+Right")
        _add(menu, _("&Back"), lambda: commands.lessons.go_back(), "Alt+Left")
        _add(menu, _("&End the Lesson"), lambda: commands.lessons.end())

        def list_lessons() -> None:
            from learnscope.engine.teaching.lesson_file import bundled

            menu.aboutToShow.disconnect(list_lessons)
            for number, lesson in enumerate(bundled().values(), 1):
                title = _escape_mnemonics(f"{number}. {lesson.title}")
                menu.insertAction(top, _add(menu, title, partial(commands.lessons.begin, lesson)))

        menu.aboutToShow.connect(list_lessons)

    def _fill_help(self, menu: QMenu) -> None:
        _add(
            menu, _("&Mouse and Keys"), lambda: _show_tips(self._context.parent), _Key.HelpContents
        )
        _add(menu, _("&About Learnscope"), lambda: _show_about(self._context.parent))


def _add(menu: QMenu, title: str, run: Callable[[], object], keys: _Key | str = "") -> QAction:
    action = menu.addAction(title)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: run())
    return action


def _add_exclusive_actions(
    menu: QMenu, titles: Mapping[str, str], current: str, choose: Callable[[str], None]
) -> None:
    group = QActionGroup(menu)
    for name, title in titles.items():
        action = group.addAction(_add(menu, title, partial(choose, name)))
        action.setCheckable(True)
        action.setChecked(name == current)


def _escape_mnemonics(title: str) -> str:
    return title.replace("&", "&&").replace("\t", " ")


def _show_tips(parent: QWidget) -> None:
    from learnscope.gui.results.spreadsheet import KEYS as GRID_KEYS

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
