"""The list of names that drops from a field while an expression or a formula is typed."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QModelIndex, QRect, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QWidget

from learnscope.engine.data.assist import Completions
from learnscope.gui.style.theme import GAP, scaled

ENTERS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class Completer(QCompleter):
    """Typing or Down lists what fits. Tab takes the first, and Enter one that was moved to.

    `find` gives the field's text and what fits at its cursor. `place_of` gives the rectangle in
    the field under which to open, for a position in that text.
    """

    chosen = Signal(int, int, str)
    """With the start and the stop of what to replace, in Qt's characters, and the new text."""

    def __init__(
        self,
        field: QWidget,
        find: Callable[[], tuple[str, Completions]],
        place_of: Callable[[int], QRect],
    ) -> None:
        super().__init__(field)
        self._find, self._place_of = find, place_of
        self.offered = QStringListModel(self)
        self.setModel(self.offered)
        self.setWidget(field)
        self.setMaxVisibleItems(8)
        self.activated[str].connect(self._choose)  # type: ignore[index]
        self.list.setObjectName("completions")

    @property
    def list(self) -> QAbstractItemView:
        popup = self.popup()
        assert popup is not None
        return popup

    def takes(self, event: QEvent) -> bool:
        """Act on a key that belongs to the list, and say whether it did."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        key = event.key()
        if not self.list.isVisible():
            if key == Qt.Key.Key_Down:
                self.offer(is_asked=True)
            return key == Qt.Key.Key_Down
        line = self.list.currentIndex().row()
        if key == Qt.Key.Key_Tab or (key in ENTERS and line >= 0):
            self._choose(self.offered.stringList()[max(line, 0)])
            return True
        if key in (*ENTERS, Qt.Key.Key_Escape):
            self.list.hide()
        return key == Qt.Key.Key_Escape

    def offer(self, is_asked: bool = False) -> None:
        text, found = self._find()
        typed = text[found.start : found.stop]
        if not found.texts or found.texts == (typed,) or not (typed or is_asked):
            self.list.hide()
            return
        self.offered.setStringList(list(found.texts))
        place = self._place_of(found.start)
        place.setLeft(max(place.left() - GAP, 0))
        place.setWidth(max(self.list.sizeHintForColumn(0) + 3 * GAP, scaled(20 * GAP)))
        self.complete(place)
        self.list.setCurrentIndex(QModelIndex())

    def _choose(self, completion: str) -> None:
        text, found = self._find()
        self.chosen.emit(qt_length(text[: found.start]), qt_length(text[: found.stop]), completion)
        self.list.hide()


def qt_length(text: str) -> int:
    """In Qt's characters. An emoji is two of those, and one of Python's."""
    return len(text.encode("utf-16-le")) // 2


def python_position(text: str, position: int) -> int:
    """The inverse of `qt_length`."""
    return len(text.encode("utf-16-le")[: 2 * position].decode("utf-16-le"))
