"""The field in which a model's formula is typed. It wraps, and grows so that all of it shows."""

import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, QMimeData, QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from learnscope.engine.data.assist import Completions
from learnscope.gui.form.completer import ENTERS, Completer, python_position, qt_length

_MOST_LINES = 6
_UNDO_KEYS = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
_WASH = 0.16


class FormulaEntry(QTextEdit):
    """Emits `entered` on Enter or on losing the focus. Until then, typed text is not replaced.

    `complete` gives what fits a text at a position. Escape emits `abandoned`.
    """

    entered = Signal(object)
    abandoned = Signal()

    def __init__(self, complete: Callable[[str, int], Completions]) -> None:
        super().__init__()
        self._complete = complete
        self.completer = Completer(self, self._completions, self._place_of)
        self.completer.chosen.connect(self._replace)
        self._shown = ""
        self.mistake: tuple[int, int] | None = None
        self.setObjectName("formula")
        self.setAcceptRichText(False)
        self.setTabChangesFocus(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().documentLayout().documentSizeChanged.connect(self._fit_height)
        self.textChanged.connect(lambda: self.show_mistake(None))

    @property
    def is_modified(self) -> bool:
        return self.document().isModified()

    def forget_typing(self) -> None:
        self.document().setModified(False)

    def text(self) -> str:
        return self.toPlainText()

    def show_text(self, text: str) -> None:
        self._shown = text
        if not self.is_modified and text != self.text():
            self.setPlainText(text)
            self.moveCursor(QTextCursor.MoveOperation.End)

    def commit(self) -> None:
        if self.is_modified:
            self.forget_typing()
            self.entered.emit(self.text())

    def show_mistake(self, span: tuple[int, int] | None) -> None:
        """Underline these characters, or the last one where something is missing at the end."""
        self.mistake, text = span, self.text()
        if span is None:
            self.setExtraSelections([])
            return
        start = max(min(span[0], len(text) - 1), 0)
        selection, colour = QTextEdit.ExtraSelection(), self.palette().brightText().color()
        selection.cursor = self._selecting(
            qt_length(text[:start]), qt_length(text[: max(span[1], start + 1)])
        )
        style = QTextCharFormat()
        style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.SingleUnderline)
        style.setForeground(colour)
        colour.setAlphaF(_WASH)
        style.setBackground(colour)
        selection.format = style
        self.setExtraSelections([selection])

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and self.completer.takes(event):
            event.accept()
            return True
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            is_undo = any(map(event.matches, _UNDO_KEYS))
            if is_undo or event.key() == Qt.Key.Key_Escape:
                # These keys are the window's, unless there is typing to take back.
                event.setAccepted(self.text() != self._shown)
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTERS:
            self.commit()
        elif event.key() == Qt.Key.Key_Escape:
            self.forget_typing()
            self.abandoned.emit()
        else:
            before = self.text()
            super().keyPressEvent(event)
            if self.text() != before:
                self.completer.offer()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if not self.completer.list.isVisible():
            self.commit()

    def insertFromMimeData(self, source: QMimeData) -> None:
        """A formula that is pasted from a script may run over several lines."""
        self.insertPlainText(" ".join(line.strip() for line in source.text().splitlines()))

    def _fit_height(self) -> None:
        document = self.document()
        most = _MOST_LINES * self.fontMetrics().lineSpacing() + 2 * document.documentMargin()
        self.setFixedHeight(math.ceil(min(document.size().height(), most)) + 2 * self.frameWidth())

    def _selecting(self, start: int, stop: int) -> QTextCursor:
        cursor = self.textCursor()
        cursor.setPosition(start)
        cursor.setPosition(stop, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _completions(self) -> tuple[str, Completions]:
        text = self.text()
        return text, self._complete(text, python_position(text, self.textCursor().position()))

    def _place_of(self, position: int) -> QRect:
        start = qt_length(self.text()[:position])
        return self.cursorRect(self._selecting(start, start)).adjusted(0, 0, 0, 4)

    def _replace(self, start: int, stop: int, completion: str) -> None:
        cursor = self._selecting(start, stop)
        cursor.insertText(completion)
        self.setTextCursor(cursor)
