"""A line for typing an expression, which completes names and underlines a mistake."""

from PySide6.QtCore import QEvent, QLineF, QRect
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLineEdit

from learnscope.engine.data.assist import Completions, completions
from learnscope.engine.data.table_source import TableSource
from learnscope.gui.form.completer import Completer, python_position, qt_length
from learnscope.gui.style.theme import GAP, font, scaled


class ExpressionEntry(QLineEdit):
    """Completes the names of a table's columns, their levels, and functions."""

    def __init__(self, data: TableSource) -> None:
        super().__init__()
        self._data = data
        self.mistake: tuple[int, int] | None = None
        self._completer = Completer(self, self._completions, self._place_of)
        self._completer.chosen.connect(self._replace)
        self.offered, self.popup = self._completer.offered, self._completer.list
        self.setFont(font(15))
        self.textEdited.connect(lambda: self._completer.offer())

    def show_mistake(self, span: tuple[int, int] | None) -> None:
        self.mistake = span
        self.update()

    def select_mistake(self) -> None:
        if self.mistake:
            start, stop = (qt_length(self.text()[:end]) for end in self.mistake)
            self.setCursorPosition(start)
            self.cursorForward(True, stop - start)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and self._completer.takes(event):
            event.accept()
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.mistake:
            left, right = map(self._x_of, self.mistake)
            y = self.height() - scaled(4)
            with QPainter(self) as painter:
                painter.setPen(QPen(self.palette().brightText(), scaled(2)))
                painter.drawLine(QLineF(left, y, max(right, left + scaled(GAP)), y))

    @property
    def _cursor(self) -> int:
        return python_position(self.text(), self.cursorPosition())

    def _x_of(self, position: int) -> float:
        width = QFontMetricsF(self.font()).horizontalAdvance
        at_cursor = self.cursorRect().center().x() + 1
        return at_cursor + width(self.text()[:position]) - width(self.text()[: self._cursor])

    def _completions(self) -> tuple[str, Completions]:
        return self.text(), completions(self._data, self.text(), self._cursor)

    def _place_of(self, position: int) -> QRect:
        return self.rect().translated(round(self._x_of(position)), 0)

    def _replace(self, start: int, stop: int, completion: str) -> None:
        self.setSelection(start, stop - start)
        self.insert(completion)
