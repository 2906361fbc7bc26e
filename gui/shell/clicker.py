"""Page Down and Page Up, which is all that a presenter's clicker sends."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QApplication, QGraphicsView, QScrollArea

from learnscope.engine.core.i18n import _
from learnscope.gui.shell.commands import Commands
from learnscope.gui.shell.workspace import Workspace
from learnscope.gui.tasks.context import Messages

if TYPE_CHECKING:
    from learnscope.gui.shell.presenter_bar import PresenterBar

_KEYS = {Qt.Key.Key_PageDown: 1, Qt.Key.Key_PageUp: -1}
_OVERLAP = 0.15
"""The share of the lesson's text that stays in sight when it scrolls by a page."""


class Clicker(QObject):
    """Moves through a lesson's steps. In presenter mode without a lesson, it moves the slider.

    In presenter mode it takes the keys wherever the focus is. In a window, tables and plots keep
    them while they have the focus.
    """

    def __init__(
        self,
        workspace: Workspace,
        commands: Commands,
        messages: Messages,
        bar: "PresenterBar | None",
    ) -> None:
        super().__init__(workspace)
        self._workspace, self._commands, self._messages = workspace, commands, messages
        self._bar = bar
        self._shortcuts = [
            QShortcut(QKeySequence(key), workspace, partial(self._move, direction))
            for key, direction in _KEYS.items()
        ]
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._claim_keys)
        commands.lesson_changed.connect(self._claim_keys)
        self._claim_keys()

    def _claim_keys(self) -> None:
        pages_itself = isinstance(QApplication.focusWidget(), QAbstractItemView | QGraphicsView)
        is_wanted = self._bar is not None or (self._workspace.is_in_lesson and not pages_itself)
        for shortcut in self._shortcuts:
            shortcut.setEnabled(is_wanted)

    def _move(self, direction: int) -> None:
        if not self._workspace.is_in_lesson:
            if self._bar:
                self._bar.slider.step(direction)
        elif direction < 0:
            self._commands.lessons.go_back()
        elif not self._scroll_on():
            self._advance()

    def _scroll_on(self) -> bool:
        """Show more of a step that is too long for the panel, so that no question goes unseen."""
        scroller = self._workspace.lesson_panel.findChild(QScrollArea)
        if scroller is None or not scroller.isVisible():
            return False
        bar = scroller.verticalScrollBar()
        # The last of it is only the margin.
        if bar.maximum() - bar.value() < scroller.fontMetrics().height():
            return False
        bar.setValue(bar.value() + round((1 - _OVERLAP) * bar.pageStep()))
        return True

    def _advance(self) -> None:
        """One press too many must not swap the lesson for the presenter's own project."""
        lessons = self._commands.lessons
        if lessons.is_last and (lessons.is_revealed or lessons.problem):
            if self._bar:
                self._bar.fold_controls()
            self._messages.inform(_("This is the last step. Finish ends the lesson."))
        else:
            lessons.advance()
