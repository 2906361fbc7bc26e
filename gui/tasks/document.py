"""The project that the window is showing, its history, and its file."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.gui.tasks.history import History


class Document(QObject):
    """Holds the current `Project`. Edits go through `commit`, which records an undo step.

    During a lesson the user's project is suspended, and the lesson works on a copy with a history
    of its own.
    """

    changed = Signal(Project)
    replaced = Signal()
    """Before a change that is no edit: an undo, a redo, a lesson's step or another project."""
    gesture_ended = Signal()
    started = Signal()
    """After `start`."""
    file_state_changed = Signal()
    """`path` or `is_modified` has changed."""

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project
        self._own_history, self._lesson_history = History(self._restore), History(self._restore)
        self.in_gesture = self.is_modified = False
        self.path: Path | None = None
        self.saved = self._before_lesson = project
        self.suspended_project: Project | None = None
        """The user's project, while a lesson has the controls."""
        self.generation = 0
        """Counts the calls of `start`, to tell the late results of an older project apart."""
        self._gesture = 0

    @property
    def history(self) -> History:
        return self._own_history if self.suspended_project is None else self._lesson_history

    @property
    def work(self) -> Project:
        """The project to save. Of a lesson's copy, only the newly opened tables are kept."""
        return (
            self.project
            if self.suspended_project is None
            else self.suspended_project.joined_by(self.project)
        )

    def start(self, project: Project, path: Path | None = None, is_saved: bool = True) -> None:
        """Replace the project and clear the history, as New and Open do."""
        self.generation += 1
        self.suspended_project, self.path, self.saved = (
            None,
            path,
            project if is_saved else Project(),
        )
        self.history.clear()
        self._lesson_history.clear()
        # Its keys would keep the last project's tables alive.
        cache.clear()
        self.replaced.emit()
        self.swap(project)
        self.started.emit()
        self.file_state_changed.emit()

    def mark_saved(self, project: Project, path: Path) -> None:
        self.saved, self.path = project, path
        self._compare_with_saved()
        self.file_state_changed.emit()

    def suspend_for_lesson(self) -> Project:
        """Suspend the user's project before a lesson's step, and return it as the step's start."""
        if self.suspended_project is None:
            self._before_lesson = self.project
        self.suspended_project = self.work
        self.history.clear()
        self.replaced.emit()
        return self.suspended_project

    def resume_after_lesson(self) -> None:
        """Return to the user's project. Tables opened meanwhile are added as one undo step."""
        if self.suspended_project is None:
            return
        work, self.suspended_project = self.work, None
        self._lesson_history.clear()
        self._restore(self._before_lesson)
        self.commit(work)

    def commit(self, project: Project) -> None:
        """Make an undoable change."""
        if project != self.project:
            self.history.record(self.project, project, self._gesture if self.in_gesture else None)
            self.swap(project)

    def show_study(self, study_id: str) -> None:
        """Change the current tab, which is no undo step."""
        if study_id != self.project.study_id:
            self.swap(self.project.on(study_id))

    def set_in_gesture(self, active: bool) -> None:
        """Begin or end a gesture, such as a drag. All its commits make one undo step."""
        self.in_gesture = active
        self._gesture += 1
        if not active:
            self.gesture_ended.emit()

    def swap(self, project: Project) -> None:
        """Show another project without recording an undo step."""
        self.project = project
        self.changed.emit(project)
        self._compare_with_saved()

    def _restore(self, project: Project) -> None:
        self.replaced.emit()
        self.swap(project)

    def _compare_with_saved(self) -> None:
        """Merely turning to another tab leaves nothing to save."""
        was_modified = self.is_modified
        self.is_modified = self.work.on(self.saved.study_id) != self.saved
        if self.is_modified != was_modified:
            self.file_state_changed.emit()
