"""The window's commands that open, save and replace the whole project."""

from collections.abc import Callable
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.project.project import Project
from learnscope.engine.project.saving import SUFFIX
from learnscope.engine.project.saving.packing import packed, tables_in
from learnscope.engine.project.saving.unpacking import open_project
from learnscope.engine.runtime.progress import as_task
from learnscope.gui.export.file_dialogs import ask_to_write, last_folder
from learnscope.gui.export.files import save
from learnscope.gui.style.messages import confirm, message_box
from learnscope.gui.tasks.queue import TaskQueue

if TYPE_CHECKING:
    from learnscope.gui.shell.window import Window

_MOST_RECENT = 10
_Button = QMessageBox.StandardButton


class Saving(QObject):
    """A save has a worker of its own, so that it waits for nothing and Stop does not reach it."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        self._stamp: tuple[int, int] | None = None
        self._writer = TaskQueue(self)
        self._writer.failed.connect(window.task_queue.failed)
        self._postponed: list[Callable[[], object]] = []

    @property
    def recent(self) -> list[Path]:
        names = self._window.memory.value("recent", [], list)
        return [Path(str(name)) for name in names] if isinstance(names, list) else []

    def remember(self, path: Path) -> None:
        paths = list(dict.fromkeys([path.absolute(), *self.recent]))[:_MOST_RECENT]
        self._window.memory.setValue("recent", list(map(str, paths)))

    def new_project(self) -> None:
        if self.may_discard(retry=self.new_project):
            self._document.start(Project(self._document.project.study_id))

    def open(self, path: Path) -> None:
        """The file is read first, so that nobody gives up their work for one that is damaged."""
        if not self._postpones(partial(self.open, path)):
            use = partial(self._use, path.absolute(), _stamp(path))
            self._window.task_queue.add(open_project(path), use)

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self._postpones(partial(self.save, then)):
            return
        if not (path := self._document.path):
            self.save_as(then)
        elif self._may_replace(path):
            self._write(path, then)
        else:
            self._ask_and_write(_free_name(path), then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        if self._postpones(partial(self.save_as, then)):
            return
        untitled = last_folder(self._window) / (_("project") + SUFFIX)
        self._ask_and_write(self._document.path or _free_name(untitled), then)

    def may_discard(self, retry: Callable[[], object]) -> bool:
        """Ask about unsaved work. To save it, the answer is no, and `retry` follows the save."""
        self._window.take_typed_text()
        if self._postpones(retry):
            return False
        if not self._document.is_modified:
            return True
        path = self._document.path
        question = _("Save your changes to {name}?") if path else _("Save your work as a project?")
        box = message_box(self._window, _("Unsaved work"), question.format(name=path and path.name))
        box.setStandardButtons(_Button.Save | _Button.Discard | _Button.Cancel)
        box.button(_Button.Discard).setText(_("Don’t Save"))
        box.setDefaultButton(_Button.Save)
        if (answer := box.exec()) == _Button.Save:
            self.save(then=retry)
        return answer == _Button.Discard

    def _postpones(self, command: Callable[[], object]) -> bool:
        """Whether a save is under way, in which case the command follows it if it succeeds."""
        if is_saving := self._writer.worker.is_busy:
            self._postponed.append(command)
        return is_saving

    def _ask_and_write(self, suggested: Path, then: Callable[[], object] | None) -> None:
        formats = {SUFFIX[1:]: _("Learnscope project")}
        if path := ask_to_write(self._window, _("Save the project"), suggested, formats):
            self._write(path, then)

    def _may_replace(self, path: Path) -> bool:
        """Another window, or another person, may have saved it in the meantime."""
        if _stamp(path) in (self._stamp, None):
            return True
        text = _("{name} has changed since you opened or saved it. Replace those changes?")
        buttons = _("Replace"), _("Save a Copy…")
        return confirm(self._window, _("Save the project"), text.format(name=path.name), *buttons)

    def _use(self, path: Path, stamp: tuple[int, int] | None, project: Project) -> None:
        # After a save the file may be the one just written, so it is read again.
        if self.may_discard(retry=partial(self.open, path)):
            self._document.start(project, path)
            self._stamp = stamp
            self.remember(path)
            self._window.say(_("Opened: {title}").format(title=path.name))

    def _write(self, path: Path, then: Callable[[], object] | None) -> None:
        self._window.take_typed_text()
        work, generation = self._document.work, self._document.generation

        def done(_nothing: None) -> None:
            if self._document.generation == generation:
                self._document.note_saved(work, path)
                self._stamp = _stamp(path)
            self.remember(path)
            tables = ", ".join(tables_in(work))
            message = _("Saved {name}, with {tables} in it.") if tables else _("Saved {name}.")
            self._window.say(message.format(name=path.name, tables=tables))
            postponed, self._postponed = self._postponed, []
            for command in filter(None, [then, *postponed]):
                command()

        def failed(error: InputError) -> None:
            self._postponed.clear()
            self._window.statusBar().clearMessage()
            raise error

        self._window.statusBar().showMessage(_("Saving {name}…").format(name=path.name))
        self._writer.add(as_task(lambda: save(path, packed(work))), done, failed)


def _free_name(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
    return next(each for each in chain([path], numbered) if _stamp(each) is None)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
