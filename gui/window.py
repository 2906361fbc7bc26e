"""The main window, which connects the tabs, the document and the workers."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QTabWidget, QWidget

from engine.data.plane import Source
from engine.i18n import _
from engine.project import Project
from engine.studies import STUDIES
from gui.chores import Chores
from gui.document import Document
from gui.menus import add_menus
from gui.status import Activity, Banner
from gui.tab import StudyTab
from gui.theme import Appearance, icon
from gui.widgets import column
from gui.worker import Worker

if TYPE_CHECKING:
    from gui.export.commands import Exports

_MESSAGE_MS = 8000


class Window(QMainWindow):
    def __init__(self, memory: QSettings) -> None:
        super().__init__()
        self.setWindowTitle("Learnscope")
        self.setWindowIcon(icon("learnscope"))
        self.memory = memory
        self.appearance = Appearance(str(memory.value("theme", "system")), self)
        remembered = str(memory.value("study"))
        self.document = Document(Project(remembered) if remembered in STUDIES else Project(), self)
        self.worker, self.chores, self.banner = Worker(self), Chores(self), Banner()
        self.chores.failed.connect(self.banner.say)
        self._tabs: dict[str, StudyTab] = {}

        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName(_("Studies"))
        self._pages = {name: column() for name in STUDIES}
        for name, study in STUDIES.items():
            page = QWidget()
            page.setLayout(self._pages[name])
            self.tabs.addTab(page, _(study.title))
        centre = QWidget()
        centre.setLayout(column(self.banner, self.tabs, gap=0))
        self.setCentralWidget(centre)
        self.activity = Activity(self.worker)
        self.statusBar().addPermanentWidget(Activity(self.chores.worker))
        self.statusBar().addPermanentWidget(self.activity)
        self.statusBar().setFixedHeight(24)
        self.statusBar().setSizeGripEnabled(False)
        add_menus(self)

        self.resize(1280, 720)
        if geometry := memory.value("geometry"):
            self.restoreGeometry(geometry)
        self._show_current_study(self.document.project)
        self.document.changed.connect(self._show_current_study)
        self.tabs.currentChanged.connect(lambda index: self.document.show_study([*STUDIES][index]))

    @property
    def tab(self) -> StudyTab:
        return self._tabs[self.document.project.study_id]

    @cached_property
    def exports(self) -> "Exports":
        from gui.export.commands import Exports

        return Exports(self)

    @property
    def is_idle(self) -> bool:
        return not self.worker.is_busy and not self.chores.worker.is_busy

    def say(self, message: str) -> None:
        self.banner.hide()
        self.statusBar().showMessage(message, _MESSAGE_MS)

    def stop(self) -> None:
        self.worker.stop()
        self.chores.worker.stop()

    def choose_file(self) -> None:
        folder, kinds = (
            str(self.memory.value("folder", "")),
            _("R data (*.RData *.rda);;All files (*)"),
        )
        name, _kind = QFileDialog.getOpenFileName(self, _("Open"), folder, kinds)
        if name:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        from engine.data.files import open_file

        self.chores.add(open_file(path), self._use)

    def download(self) -> None:
        from engine.data.book import download_book

        self.statusBar().showMessage(_("Downloading the book’s sample…"), _MESSAGE_MS)
        self.chores.add(download_book(), self._use)

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.memory.setValue("geometry", self.saveGeometry())
        self.memory.setValue("study", self.document.project.study_id)
        self.memory.setValue("theme", self.appearance.scheme)
        self.hide()
        self.worker.shut_down()
        self.chores.worker.shut_down()

    def _use(self, source: Source) -> None:
        project = self.document.project
        if not project.study.uses_data:
            project = next(p for p in map(project.on, STUDIES) if p.study.uses_data)
        self.document.commit(project.opened(source))
        self.say(_("Opened: {title}").format(title=_(source.title)))

    def _show_current_study(self, project: Project) -> None:
        if project.study_id not in self._tabs:
            self._add_tab(project)
        self.tabs.setCurrentIndex([*STUDIES].index(project.study_id))

    def _add_tab(self, project: Project) -> None:
        """Tabs are built when they are first shown, which keeps the start quick."""
        tab = self._tabs[project.study_id] = StudyTab(
            project.study_id, self.document, self.appearance.theme
        )
        self._pages[project.study_id].addWidget(tab)
        tab.run_requested.connect(self.worker.submit)
        self.worker.reported.connect(tab.receive)
        self.appearance.changed.connect(tab.results.set_theme)
        tab.results.export_requested.connect(lambda card, how: self.exports.of_card(card, how))
        commands = {"download": self.download, "open": self.choose_file}
        tab.results.commanded.connect(lambda name: commands[name]())
        tab.follow(project)
