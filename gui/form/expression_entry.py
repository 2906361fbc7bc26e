"""A line for typing an expression, which completes names and underlines a mistake."""

from PySide6.QtCore import QEvent, QLineF, QModelIndex, QStringListModel, Qt
from PySide6.QtGui import QFontMetricsF, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QLineEdit

from learnscope.engine.data.assist import completions
from learnscope.engine.data.table_source import TableSource
from learnscope.gui.style.theme import GAP, font, scaled

_ENTERS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class ExpressionEntry(QLineEdit):
    """Typing or Down lists what fits. Tab takes the first, and Enter one that was moved to."""

    def __init__(self, data: TableSource) -> None:
        super().__init__()
        self.setFont(font(15))
        self._data = data
        self.mistake: tuple[int, int] | None = None
        self.offered = QStringListModel(self)
        self._completer = QCompleter(self.offered, self)
        self._completer.setWidget(self)
        self._completer.setMaxVisibleItems(8)
        self._completer.activated[str].connect(self._insert)  # type: ignore[index]
        self.popup.setObjectName("completions")
        self.textEdited.connect(lambda: self._offer(is_asked=False))

    @property
    def popup(self) -> QAbstractItemView:
        popup = self._completer.popup()
        assert popup is not None
        return popup

    def show_mistake(self, span: tuple[int, int] | None) -> None:
        self.mistake = span
        self.update()

    def select_mistake(self) -> None:
        if self.mistake:
            start, stop = (_qt_length(self.text()[:end]) for end in self.mistake)
            self.setCursorPosition(start)
            self.cursorForward(True, stop - start)

    def event(self, event: QEvent) -> bool:
        is_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if is_press and isinstance(event, QKeyEvent) and self._completes(event.key()):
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
        """In Python's characters, of which an emoji is one, and two of Qt's."""
        return len(self.text().encode("utf-16-le")[: 2 * self.cursorPosition()].decode("utf-16-le"))

    def _x_of(self, position: int) -> float:
        width = QFontMetricsF(self.font()).horizontalAdvance
        at_cursor = self.cursorRect().center().x() + 1
        return at_cursor + width(self.text()[:position]) - width(self.text()[: self._cursor])

    def _completes(self, key: int) -> bool:
        """Act on a key that belongs to the list, and say whether it did."""
        if not self.popup.isVisible():
            if key == Qt.Key.Key_Down:
                self._offer(is_asked=True)
            return key == Qt.Key.Key_Down
        line = self.popup.currentIndex().row()
        if key == Qt.Key.Key_Tab or (key in _ENTERS and line >= 0):
            self._insert(self.offered.stringList()[max(line, 0)])
            return True
        if key in (*_ENTERS, Qt.Key.Key_Escape):
            self.popup.hide()
        return key == Qt.Key.Key_Escape

    def _offer(self, is_asked: bool) -> None:
        text = self.text()
        found = completions(self._data, text, self._cursor)
        typed = text[found.start : found.stop]
        if not found.texts or found.texts == (typed,) or not (typed or is_asked):
            self.popup.hide()
            return
        self.offered.setStringList(list(found.texts))
        place = self.rect()
        place.setLeft(max(round(self._x_of(found.start)) - GAP, 0))
        place.setWidth(max(self.popup.sizeHintForColumn(0) + 3 * GAP, scaled(20 * GAP)))
        self._completer.complete(place)
        self.popup.setCurrentIndex(QModelIndex())

    def _insert(self, completion: str) -> None:
        text = self.text()
        found = completions(self._data, text, self._cursor)
        self.setSelection(
            _qt_length(text[: found.start]), _qt_length(text[found.start : found.stop])
        )
        self.insert(completion)
        self.popup.hide()


def _qt_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
