"""The main window, which connects the tabs, the document and the workers."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakSet

from PySide6.QtCore import QSettings, Qt, QUrl
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QTabWidget, QWidget

from engine.data import catalogue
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
    from gui.opening import Opening

_MESSAGE_MS = 8000


class Window(QMainWindow):
    def __init__(self, memory: QSettings) -> None:
        super().__init__()
        self.setWindowTitle("Learnscope")
        self.setWindowIcon(icon("learnscope"))
        self.setAcceptDrops(True)
        self.memory = memory
        self.exported: WeakSet[object] = WeakSet()
        """Edited tables that are safe in a file."""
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

    @cached_property
    def opening(self) -> "Opening":
        from gui.opening import Opening

        return Opening(self)

    @property
    def is_idle(self) -> bool:
        return not self.worker.is_busy and not self.chores.worker.is_busy

    def say(self, message: str) -> None:
        self.banner.hide()
        self.statusBar().showMessage(message, _MESSAGE_MS)

    def stop(self) -> None:
        self.worker.stop()
        self.chores.worker.stop()

    def command(self, name: str) -> None:
        """Do what a note's button, or a control, asks for by name."""
        {
            "download": self.opening.download,
            "open": self.opening.choose_file,
            "open-test": self.opening.choose_test_table,
            "paste": self.opening.paste,
            "reread": self.opening.reread,
            "notes": self._show_notes,
            "metrics": self._judge_in_metrics,
        }[name]()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        for url in filter(QUrl.isLocalFile, event.mimeData().urls()):
            self.opening.open(Path(url.toLocalFile()))

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.isVisible() and not self._may_lose_edits():
            event.ignore()
            return
        self.memory.setValue("geometry", self.saveGeometry())
        self.memory.setValue("study", self.document.project.study_id)
        self.memory.setValue("theme", self.appearance.scheme)
        self.hide()
        self.worker.shut_down()
        self.chores.worker.shut_down()

    def _judge_in_metrics(self) -> None:
        project = self.document.project
        self.document.commit(project.on("metrics").changed({"source": project.study_id}))

    def _show_notes(self) -> None:
        notes = self.tab.results.result.notes if self.tab.results.result else ()
        box = self._message_box(_("Notes"), "\n\n".join(note.text for note in notes))
        box.open()

    def _may_lose_edits(self) -> bool:
        own = [
            s for name, s in self.document.project.sources.items() if name not in catalogue.titles()
        ]
        tables = {source.title: getattr(source, "table", None) for source in own}
        edited = [
            title
            for title, table in tables.items()
            if table is not None and table.is_edited and table not in self.exported
        ]
        if not edited:
            return True
        text = _(
            "Your edits to {names} will be lost. To keep them, export the table from the Data tab."
        )
        box = self._message_box(_("Quit Learnscope?"), text.format(names=", ".join(edited)))
        box.setStandardButtons(
            QMessageBox.StandardButton.Discard | QMessageBox.StandardButton.Cancel
        )
        box.setDefaultButton(QMessageBox.StandardButton.Cancel)
        return box.exec() == QMessageBox.StandardButton.Discard

    def _message_box(self, title: str, text: str) -> QMessageBox:
        box = QMessageBox(QMessageBox.Icon.NoIcon, title, "", parent=self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(text)
        box.finished.connect(box.deleteLater)
        return box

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
        tab.commanded.connect(self.command)
        tab.results.refused.connect(self.banner.say)
        tab.follow(project)
