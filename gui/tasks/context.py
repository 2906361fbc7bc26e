"""What a command needs of the window, so that no command holds the window itself."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from learnscope.gui.tasks.document import Document
from learnscope.gui.tasks.preferences import Preferences
from learnscope.gui.tasks.queue import TaskQueue


class Messages(QObject):
    """Messages to the user. The window connects these signals to its status bar and banner."""

    informed = Signal(str)
    warned = Signal(str)
    status_changed = Signal(str)

    def inform(self, text: str) -> None:
        """Show a message in the status bar for a few seconds, and dismiss any warning."""
        self.informed.emit(text)

    def warn(self, text: str) -> None:
        """Show a message in the banner until it is dismissed."""
        self.warned.emit(text)

    def set_status(self, text: str) -> None:
        """Show a message in the status bar until the next one. Empty text clears it."""
        self.status_changed.emit(text)


@dataclass(frozen=True)
class CommandContext:
    """The services that the commands share. They last as long as the window."""

    document: Document
    task_queue: TaskQueue
    """For opening, copying and other work that takes seconds."""
    export_queue: TaskQueue
    """For reports and whole tabs, which may take minutes and must not delay the rest."""
    messages: Messages
    preferences: Preferences
    parent: QWidget
    """The parent of dialogs and of long-lived Qt objects."""

    @property
    def queues(self) -> tuple[TaskQueue, TaskQueue]:
        return self.task_queue, self.export_queue
