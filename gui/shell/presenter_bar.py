"""The one row that stands in for the menus, the tabs and the sidebar in presenter mode."""

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QMenuBar, QStackedWidget, QToolButton, QWidget

from learnscope.engine.core.i18n import _
from learnscope.gui.form.choice_controls import ComboBox
from learnscope.gui.shell.commands import Commands
from learnscope.gui.shell.quick_slider import QuickSlider
from learnscope.gui.shell.tab import StudyTab
from learnscope.gui.shell.workspace import Workspace, switch_button
from learnscope.gui.style.theme import GAP
from learnscope.gui.style.widgets import row


class PresenterBar(QWidget):
    """The tab, one of its sliders, and switches for all that is folded away."""

    def __init__(self, workspace: Workspace, commands: Commands, menu_bar: QMenuBar) -> None:
        super().__init__()
        self._workspace, tabs = workspace, workspace.tabs
        self.studies = ComboBox()
        self.studies.setAccessibleName(_("Studies"))
        self.studies.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToContents)
        self.studies.addItems([tabs.tabText(index) for index in range(tabs.count())])
        self.studies.activated.connect(tabs.setCurrentIndex)
        self._sliders: dict[StudyTab, QuickSlider] = {}
        self._stack = QStackedWidget()

        self.controls_button = switch_button(_("Controls"), _("Show all the controls (F3)"))
        self.controls_button.toggled.connect(workspace.show_controls)
        QShortcut(QKeySequence("F3"), self, self.controls_button.toggle)
        # The controls and the side panel take turns, so whichever was asked for last shows.
        commands.lesson_changed.connect(self.fold_controls)
        workspace.explain_button.toggled.connect(self._make_room_to_explain)
        self.controls_button.toggled.connect(self._close_explanation)

        self.tables_button = switch_button(_("Tables"), _("Show the tables beside the plots (F6)"))
        self.tables_button.toggled.connect(self._fold_tables)
        QShortcut(QKeySequence("F6"), self, self.tables_button.toggle)
        self._commands, self._needs_tables = commands, False
        commands.lesson_changed.connect(self._follow_step)

        self.lessons_button = switch_button(_("Lessons"), _("Start or end a lesson"))
        self.lessons_button.setCheckable(False)
        self.lessons_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menus = menu_bar.findChildren(QMenu)
        self.lessons_button.setMenu(next(each for each in menus if each.title() == _("&Lessons")))

        switches = row(
            self.controls_button,
            self.tables_button,
            workspace.pin_button,
            workspace.explain_button,
            self.lessons_button,
            workspace.present_button,
            gap=0,
        )
        line = row(self.studies, self._stack, switches)
        line.setStretch(1, 1)
        line.setContentsMargins(GAP + 2, 2, GAP, GAP // 2)
        self.setLayout(line)
        workspace.tab_shown.connect(self._show_tab)
        self._show_tab()
        self._follow_step()

    @property
    def slider(self) -> QuickSlider:
        """That of the current tab."""
        return self._sliders[self._workspace.tab]

    def fold_controls(self) -> None:
        self.controls_button.setChecked(False)

    def _make_room_to_explain(self, is_explaining: bool) -> None:
        if is_explaining:
            self.fold_controls()

    def _close_explanation(self, shows_controls: bool) -> None:
        if shows_controls:
            self._workspace.explain_button.setChecked(False)

    def _unfold_for(self, command: str) -> None:
        if command == "choose-response":  # which drops down a list in the sidebar
            self.controls_button.setChecked(True)

    def _follow_step(self) -> None:
        """Unfold the tables while a lesson points to them, and otherwise leave the switch alone."""
        needs_tables = self._workspace.is_in_lesson and self._commands.lessons.step.tables
        if needs_tables != self._needs_tables:
            self._needs_tables = needs_tables
            self.tables_button.setChecked(needs_tables)

    def _fold_tables(self) -> None:
        for tab in self._sliders:
            tab.results.fold_minor_tables(not self.tables_button.isChecked())

    def _offer_tables(self) -> None:
        self.tables_button.setEnabled(self._workspace.tab.results.has_minor_tables)

    def _show_tab(self) -> None:
        tab = self._workspace.tab
        if tab not in self._sliders:
            self._sliders[tab] = QuickSlider(tab)
            self._stack.addWidget(self._sliders[tab])
            tab.results.arranged.connect(self._offer_tables)
            tab.command_requested.connect(self._unfold_for)
            self._fold_tables()
        self._stack.setCurrentWidget(self._sliders[tab])
        self.studies.setCurrentIndex(self._workspace.tabs.currentIndex())
        self._offer_tables()
