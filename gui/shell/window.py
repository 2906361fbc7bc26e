"""The main window, which connects the document, the workers and what shows them."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Qt, QUrl
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QLineEdit, QMainWindow, QSizePolicy, QStatusBar, QTabWidget, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.engine.studies.registry import STUDIES
from learnscope.gui.shell.menus import menu_bar
from learnscope.gui.shell.tab import StudyTab
from learnscope.gui.shell.workspace import Workspace
from learnscope.gui.style.language import Language
from learnscope.gui.style.messages import confirm, message_box
from learnscope.gui.style.theme import Appearance, icon, scaled
from learnscope.gui.style.widgets import column
from learnscope.gui.tasks.document import Document
from learnscope.gui.tasks.queue import TaskQueue
from learnscope.gui.tasks.status import Activity, Banner
from learnscope.gui.tasks.worker import Worker

if TYPE_CHECKING:
    from learnscope.gui.export.commands import Exports
    from learnscope.gui.files.opening import Opening
    from learnscope.gui.files.saving import Saving
    from learnscope.gui.teaching.course import Course

_MESSAGE_MS = 8000
_USUAL_SIZE = 1280, 720
_LEAST_PRESENTER_SCALE = 1.25


class Window(QMainWindow):
    def __init__(self, memory: QSettings) -> None:
        super().__init__()
        self.setWindowIcon(icon("learnscope"))
        self.setAcceptDrops(True)
        self.memory = memory
        self.is_presenting = False
        self._state_before = self.windowState()
        self.language = Language(str(memory.value("language", "system")), self)
        self.appearance = Appearance(str(memory.value("theme", "system")), self)
        remembered = str(memory.value("study"))
        self.document = Document(Project(remembered) if remembered in STUDIES else Project(), self)
        self.worker, self.task_queue = Worker(self), TaskQueue(self)
        self.long_exports = TaskQueue(self)
        """Reports and whole tabs, which may take minutes that no other chore should wait."""
        for queue in self._queues:
            queue.failed.connect(lambda message: self.banner.say(message))
            queue.stopped.connect(
                lambda: self.say(_("Stopped. That file was not opened or written."))
            )
        self.resize(*_USUAL_SIZE)
        if geometry := memory.value("geometry"):
            self.restoreGeometry(geometry)
        self._furnish(explains=memory.value("explain", False, bool) is True)
        self.document.standing_changed.connect(self._show_title)

    @property
    def tabs(self) -> QTabWidget:
        return self.workspace.tabs

    @property
    def tab(self) -> StudyTab:
        return self.workspace.tab

    # These load when they are first used, which keeps the start quick.

    @cached_property
    def exports(self) -> "Exports":
        from learnscope.gui.export.commands import Exports

        return Exports(self)

    @cached_property
    def opening(self) -> "Opening":
        from learnscope.gui.files.opening import Opening

        return Opening(self)

    @cached_property
    def saving(self) -> "Saving":
        from learnscope.gui.files.saving import Saving

        return Saving(self)

    @cached_property
    def course(self) -> "Course":
        from learnscope.gui.teaching.course import Course

        course = Course(self.document)
        course.changed.connect(lambda: self.workspace.show_lesson())
        return course

    @property
    def is_idle(self) -> bool:
        return not any(worker.is_busy for worker in self.findChildren(Worker))

    def say(self, message: str) -> None:
        self.banner.hide()
        self.statusBar().showMessage(message, _MESSAGE_MS)

    def take_typed_text(self) -> None:
        """A field or a cell reports what was typed only when it loses the focus."""
        if isinstance(field := self.focusWidget(), QLineEdit):
            field.clearFocus()
            # Typing goes on where it was. A cell's editor has closed, and its grid takes the keys.
            if successor := field.parentWidget() if field.isHidden() else field:
                successor.setFocus()

    def type_new_table(self) -> None:
        self.take_typed_text()
        self.opening.new_table()
        self.tab.results.focus_first_cell()

    def stop(self) -> None:
        """Stop whatever is running, or else leave presenter mode."""
        if self.is_presenting and self.is_idle:
            self.toggle_presenting()
        self.worker.stop()
        for queue in self._queues:
            queue.worker.stop()

    def command(self, name: str) -> None:
        """Do what a note's button, or a control, asks for by name."""
        {
            "download": lambda: self.opening.download(),
            "open": lambda: self.opening.choose_file(),
            "open-test": lambda: self.opening.choose_test_table(),
            "paste": lambda: self.opening.paste(),
            "reread": lambda: self.opening.reread(),
            "notes": self._show_notes,
            "metrics": self._judge_in_metrics,
            "pin": self.workspace.toggle_pin,
        }[name]()

    def speak(self, language: str) -> None:
        self.worker.stop()
        self.language.choose(language)
        cache.clear()
        # A project remembers the words of its objection.
        self.document.project = replace(self.document.project)
        self._refurnish()

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def toggle_presenting(self) -> None:
        self.is_presenting = not self.is_presenting
        screen, (width, height) = self.screen().size(), _USUAL_SIZE
        fitting = min(screen.width() / width, screen.height() / height)
        self.appearance.set_scale(max(fitting, _LEAST_PRESENTER_SCALE) if self.is_presenting else 1)
        if self.is_presenting:
            self._state_before = self.windowState()
            self.showFullScreen()
        self._refurnish()
        if not self.is_presenting:
            self.setWindowState(self._state_before)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        for url in filter(QUrl.isLocalFile, event.mimeData().urls()):
            self.opening.open(Path(url.toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.isVisible() and not (
            self.saving.may_discard(retry=self.close) and self._may_drop_chores()
        ):
            event.ignore()
            return
        if self.is_presenting:
            self.setWindowState(self._state_before)
        remembered = {
            "geometry": self.saveGeometry(),
            "study": self.document.project.study_id,
            "theme": self.appearance.scheme,
            "language": self.language.choice,
            "explain": self.workspace.explain_button.isChecked(),
        }
        for key, value in remembered.items():
            self.memory.setValue(key, value)
        self.memory.sync()
        self.hide()
        for worker in self.findChildren(Worker):
            worker.shut_down()

    @property
    def _queues(self) -> tuple[TaskQueue, TaskQueue]:
        return self.task_queue, self.long_exports

    def _may_drop_chores(self) -> bool:
        if not any(queue.worker.is_busy for queue in self._queues):
            return True
        text = _("A file is still being opened or written.")
        return confirm(self, _("Quit Learnscope?"), text, _("Quit Anyway"))

    def _refurnish(self) -> None:
        """Widgets take their words and sizes when they are built."""
        self.take_typed_text()
        self.workspace.retire()
        for action in self.actions():
            self.removeAction(action)
        self._furnish(self.workspace.explain_button.isChecked())

    def _furnish(self, explains: bool) -> None:
        self.banner, self.workspace = Banner(), Workspace(self, explains)
        centre = QWidget()
        centre.setLayout(column(self.banner, self.workspace, gap=0))
        self.setCentralWidget(centre)
        self.activity, status = Activity(self.worker), QStatusBar(sizeGripEnabled=False)
        status.addPermanentWidget(Activity(self.long_exports.worker, _("Exporting")))
        status.addPermanentWidget(Activity(self.task_queue.worker))
        status.addPermanentWidget(self.activity)
        # Several progress bars at once must not widen the window.
        status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        status.setFixedHeight(scaled(24))
        self.setStatusBar(status)
        self.setMenuBar(menu_bar(self))
        if self.is_presenting:
            self.menuBar().hide()
        self._show_title()

    def _show_title(self) -> None:
        name = self.document.path.stem.replace("[*]", "[*][*]") if self.document.path else ""
        self.setWindowTitle(f"{name}[*] – Learnscope" if name else "Learnscope[*]")
        self.setWindowModified(self.document.is_modified)

    def _judge_in_metrics(self) -> None:
        project = self.document.project
        self.document.commit(project.on("metrics").changed({"source": project.study_id}))

    def _show_notes(self) -> None:
        notes = self.tab.results.result.notes if self.tab.results.result else ()
        message_box(self, _("Notes"), "\n\n".join(note.text for note in notes)).open()
