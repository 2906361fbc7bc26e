"""The tabs, and the panel beside them that explains or gives a lesson."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QTabWidget, QToolButton, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.project.project import Project
from learnscope.engine.studies.registry import STUDIES
from learnscope.gui.shell.tab import StudyTab
from learnscope.gui.style.theme import GAP, scaled
from learnscope.gui.style.widgets import column, row
from learnscope.gui.tasks.worker import Worker

if TYPE_CHECKING:
    from learnscope.gui.shell.window import Window
    from learnscope.gui.teaching.explain import ExplainPanel
    from learnscope.gui.teaching.lesson_panel import LessonPanel

SIDE_WIDTH = 300


class Workspace(QWidget):
    """Tabs and panels are built when they are first shown, which keeps the start quick."""

    def __init__(self, window: "Window", explains: bool) -> None:
        super().__init__()
        self._window, self._document = window, window.document
        self._tabs: dict[str, StudyTab] = {}
        self._pages = {name: column() for name in STUDIES}
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName(_("Studies"))
        for name, study in STUDIES.items():
            page = QWidget()
            page.setLayout(self._pages[name])
            self.tabs.addTab(page, _(study.title))

        self.pin_button = _switch(_("Pin"), _("Keep this result in view, to compare with the next"))
        self.pin_button.clicked.connect(self.toggle_pin)
        self.explain_button = _switch(_("Explain"), _("Say what this view shows"))
        self.explain_button.setChecked(explains)
        self.explain_button.toggled.connect(self._arrange_side)
        self.present_button = _switch(_("Present"), _("Full screen, with large type"))
        self.present_button.setChecked(window.is_presenting)
        self.present_button.clicked.connect(window.toggle_presenting)
        corner = QWidget()
        corner.setLayout(row(self.pin_button, self.explain_button, self.present_button, gap=2))
        corner.setContentsMargins(0, 0, GAP, scaled(3))
        self.tabs.setCornerWidget(corner)

        self._side = QFrame()
        self._side.setObjectName("aside")
        self._side.setFixedWidth(scaled(SIDE_WIDTH))
        self._panels = column()
        self._side.setLayout(self._panels)
        self.setLayout(row(self.tabs, self._side, gap=0))
        self._follow(self._document.project)
        self._arrange_side()
        self._document.changed.connect(self._follow)
        self.tabs.currentChanged.connect(lambda index: self._document.show_study([*STUDIES][index]))

    @property
    def tab(self) -> StudyTab:
        return self._tabs[self._document.project.study_id]

    @cached_property
    def explain_panel(self) -> "ExplainPanel":
        from learnscope.gui.teaching.explain import ExplainPanel

        panel = ExplainPanel(lambda: self.tab)
        self._window.worker.reported.connect(panel.refresh_soon)
        self._document.changed.connect(panel.refresh_soon)
        return panel

    @cached_property
    def lesson_panel(self) -> "LessonPanel":
        from learnscope.gui.teaching.lesson_panel import LessonPanel

        return LessonPanel(self._window.course, self._window.appearance)

    def show_lesson(self) -> None:
        if self._document.set_aside:
            self.explain_button.setChecked(False)
        self._arrange_side()

    def toggle_pin(self) -> None:
        project = self._document.project
        self._document.commit(project.pinning(None if project.pin else self.tab.shown))
        self.pin_button.setChecked(self._document.project.pin is not None)

    def retire(self) -> None:
        """Stop following the document, as another workspace takes this one's place."""
        for follower in (self._follow, *(tab.follow for tab in self._tabs.values())):
            self._document.changed.disconnect(follower)
        for worker in self.findChildren(Worker):
            worker.shut_down()

    def _arrange_side(self) -> None:
        lesson = self.lesson_panel if self._document.set_aside else None
        wanted = self.explain_panel if self.explain_button.isChecked() else lesson
        if wanted:
            self._panels.addWidget(wanted)
        for panel in self._side.children():
            if isinstance(panel, QWidget):
                panel.setVisible(panel is wanted)
        self._side.setVisible(wanted is not None)

    def _follow(self, project: Project) -> None:
        if project.study_id not in self._tabs:
            self._add_tab(project)
        self.tabs.setCurrentIndex([*STUDIES].index(project.study_id))
        self.pin_button.setChecked(project.pin is not None)

    def _add_tab(self, project: Project) -> None:
        window = self._window
        tab = StudyTab(project.study_id, self._document, window.appearance.theme)
        self._tabs[project.study_id] = tab
        self._pages[project.study_id].addWidget(tab)
        tab.run_requested.connect(window.worker.submit)
        window.worker.reported.connect(tab.receive)
        window.appearance.changed.connect(tab.results.set_theme)
        tab.results.export_requested.connect(lambda card, how: window.exports.of_card(card, how))
        tab.commanded.connect(window.command)
        tab.results.refused.connect(window.task_queue.failed)
        QWidget.setTabOrder(self.tabs.tabBar(), tab.form.presets)
        tab.follow(project)


def _switch(title: str, about: str) -> QToolButton:
    button = QToolButton()
    button.setObjectName("switch")
    button.setText(title)
    button.setToolTip(about)
    button.setCheckable(True)
    return button
