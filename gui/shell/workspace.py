"""The tabs, and the panel beside them that explains or gives a lesson."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QTabWidget, QToolButton, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.project.project import Project
from learnscope.engine.studies.registry import STUDIES
from learnscope.gui.shell.commands import Commands
from learnscope.gui.shell.presenter import PresenterMode
from learnscope.gui.shell.tab import StudyTab
from learnscope.gui.style.theme import GAP, SIDE_PANEL_WIDTH, Appearance, scaled
from learnscope.gui.style.widgets import column, row
from learnscope.gui.tasks.context import CommandContext
from learnscope.gui.tasks.worker import Worker

if TYPE_CHECKING:
    from learnscope.gui.teaching.explain import ExplainPanel
    from learnscope.gui.teaching.lesson_panel import LessonPanel


class Workspace(QWidget):
    """Tabs and panels are built when they are first shown, which keeps the start quick."""

    tab_shown = Signal()

    def __init__(
        self,
        context: CommandContext,
        commands: Commands,
        worker: Worker,
        appearance: Appearance,
        presenter: PresenterMode,
    ) -> None:
        super().__init__()
        self._document, self._messages = context.document, context.messages
        self._commands, self._worker, self._appearance = commands, worker, appearance
        self._tabs: dict[str, StudyTab] = {}
        self._is_presenting = presenter.is_active
        self._shows_controls = not presenter.is_active
        self._pages = {name: column() for name in STUDIES}
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName(_("Studies"))
        for name, study in STUDIES.items():
            page = QWidget()
            page.setLayout(self._pages[name])
            self.tabs.addTab(page, _(study.title))

        self.pin_button = switch_button(
            _("Pin"), _("Keep this result in view, to compare with the next")
        )
        self.pin_button.clicked.connect(self._toggle_pin)
        self.explain_button = switch_button(_("Explain"), _("Say what this view shows"))
        self.explain_button.toggled.connect(self._update_side_panel)
        self.present_button = switch_button(_("Present"), _("Full screen, with large type"))
        self.present_button.setChecked(presenter.is_active)
        self.present_button.clicked.connect(presenter.toggle)
        if presenter.is_active:  # whose bar takes the buttons
            self.tabs.tabBar().hide()
        else:
            corner = QWidget()
            corner.setLayout(row(self.pin_button, self.explain_button, self.present_button, gap=2))
            corner.setContentsMargins(0, 0, GAP, scaled(3))
            self.tabs.setCornerWidget(corner)

        self._side = QFrame()
        self._side.setObjectName("aside")
        self._side.setFixedWidth(scaled(SIDE_PANEL_WIDTH))
        self._panels = column()
        self._side.setLayout(self._panels)
        self.setLayout(row(self.tabs, self._side, gap=0))
        self._show_project(self._document.project)
        self._update_side_panel()
        self._document.changed.connect(self._show_project)
        commands.lesson_changed.connect(self._show_lesson)
        self.tabs.currentChanged.connect(lambda index: self._document.show_study([*STUDIES][index]))

    @property
    def tab(self) -> StudyTab:
        return self._tabs[self._document.project.study_id]

    @cached_property
    def explain_panel(self) -> "ExplainPanel":
        from learnscope.gui.teaching.explain import ExplainPanel

        panel = ExplainPanel(lambda: self.tab)
        self._worker.reported.connect(panel.refresh_soon)
        self._document.changed.connect(panel.refresh_soon)
        return panel

    @cached_property
    def lesson_panel(self) -> "LessonPanel":
        from learnscope.gui.teaching.lesson_panel import LessonPanel

        return LessonPanel(self._commands.lessons, self._appearance)

    @property
    def is_in_lesson(self) -> bool:
        return self._document.suspended_project is not None

    def headline(self) -> QWidget:
        """That of the tab on screen, which trails the project while a change is under way."""
        return self._tabs[[*STUDIES][self.tabs.currentIndex()]].results.headline

    def show_controls(self, shown: bool) -> None:
        """Unfold the sidebar in presenter mode, where it takes the side panel's room."""
        self._shows_controls = shown
        self._update_side_panel()

    def shut_down(self) -> None:
        """Disconnect from the document, before another workspace takes this one's place."""
        for slot in (self._show_project, *(tab.show_project for tab in self._tabs.values())):
            self._document.changed.disconnect(slot)
        self._commands.lesson_changed.disconnect(self._show_lesson)
        for worker in self.findChildren(Worker):
            worker.shut_down()

    def _show_lesson(self) -> None:
        if self.is_in_lesson:
            self.explain_button.setChecked(False)
        self._update_side_panel()

    def _toggle_pin(self) -> None:
        self._commands.toggle_pin()
        # The click has checked the button even if there was no result to pin.
        self.pin_button.setChecked(self._document.project.pin is not None)

    def _update_side_panel(self) -> None:
        lesson = self.lesson_panel if self.is_in_lesson else None
        wanted = self.explain_panel if self.explain_button.isChecked() else lesson
        if self._is_presenting and self._shows_controls:
            wanted = None
        for tab in self._tabs.values():
            tab.form.sidebar.setVisible(self._shows_controls)
        if wanted:
            self._panels.addWidget(wanted)
        for panel in self._side.children():
            if isinstance(panel, QWidget):
                panel.setVisible(panel is wanted)
        self._side.setVisible(wanted is not None)

    def _show_project(self, project: Project) -> None:
        if project.study_id not in self._tabs:
            self._add_tab(project)
        self.tabs.setCurrentIndex([*STUDIES].index(project.study_id))
        self.pin_button.setChecked(project.pin is not None)
        self.tab_shown.emit()

    def _add_tab(self, project: Project) -> None:
        commands, worker, appearance = self._commands, self._worker, self._appearance
        tab = StudyTab(project.study_id, self._document, appearance.theme)
        self._tabs[project.study_id] = tab
        self._pages[project.study_id].addWidget(tab)
        if self._is_presenting:
            tab.form.sidebar.setVisible(self._shows_controls)
            tab.tighten()
        tab.run_requested.connect(worker.submit)
        worker.reported.connect(tab.receive)
        tab.message_posted.connect(self._messages.informed)
        appearance.changed.connect(tab.results.set_theme)
        # Lambdas, so that the exports are not loaded before they are used.
        tab.results.plot_export_requested.connect(
            lambda action, card: commands.exports.export_plot(action, card)
        )
        tab.results.table_export_requested.connect(
            lambda action, card: commands.exports.export_table(action, card)
        )
        tab.results.copy_requested.connect(lambda table: commands.exports.copy_table(table))
        tab.command_requested.connect(commands.run)
        tab.results.edit_rejected.connect(self._messages.warn)
        QWidget.setTabOrder(self.tabs.tabBar(), tab.form.presets)
        tab.show_project(project)


def switch_button(title: str, tooltip: str) -> QToolButton:
    button = QToolButton()
    button.setObjectName("switch")
    button.setText(title)
    button.setToolTip(tooltip)
    button.setCheckable(True)
    return button
