"""The project that the window is showing, and its history."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.project import Project


class Document(QObject):
    """Every change goes through `commit`. While something is held, changes are one undo step."""

    changed = Signal(Project)
    replaced = Signal()
    released = Signal()

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project
        self.history = QUndoStack(self, undoLimit=500)
        self.is_held = False
        self._gesture = 0

    def commit(self, project: Project) -> None:
        if project != self.project:
            self.history.push(_Step(self, project, self._gesture if self.is_held else -1))

    def show_study(self, study_id: str) -> None:
        if study_id != self.project.study_id:
            self.swap(self.project.on(study_id))

    def hold(self, held: bool) -> None:
        self.is_held = held
        self._gesture += 1
        if not held:
            self.released.emit()

    def swap(self, project: Project) -> None:
        self.project = project
        self.changed.emit(project)


class _Step(QUndoCommand):
    def __init__(self, document: Document, after: Project, gesture: int) -> None:
        super().__init__()
        self._document, self._gesture = document, gesture
        self._before, self.after = document.project, after

    def id(self) -> int:
        return self._gesture

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, _Step)
        self.after = other.after
        return True

    def redo(self) -> None:
        self._document.swap(self.after)

    def undo(self) -> None:
        self._document.replaced.emit()
        self._document.swap(self._before)
