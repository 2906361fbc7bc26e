"""Typing into the cells of a plot, as in a confusion matrix."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from learnscope.engine.results.result import EditableCell
from learnscope.gui.style.theme import GAP, font, scaled


class CellEditor(QLineEdit):
    """Enter confirms, Tab confirms and moves on, and Escape leaves the cell as it was."""

    edited = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        editable_cells: Callable[[], Sequence[EditableCell]],
        centre_of: Callable[[EditableCell], QPoint],
    ) -> None:
        super().__init__(parent)
        self._editable_cells, self._centre_of = editable_cells, centre_of
        self._index: int | None = None
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setFont(font(16))
        self.resize(scaled(11 * GAP), scaled(4 * GAP))
        self.returnPressed.connect(self._finish)
        self.hide()

    def open(self, index: int) -> None:
        self._commit()
        cell = self._editable_cells()[index]
        self._index = index
        self.setAccessibleName(cell.label)
        self.setText(cell.text)
        self.selectAll()
        self.move(self._centre_of(cell) - self.rect().center())
        self.show()
        self.setFocus()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self._finish()
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        # Enter would otherwise go on to the plot, and open the cell again.
        event.accept()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        if self._index is not None and self._editable_cells():
            self.open((self._index + (1 if forwards else -1)) % len(self._editable_cells()))
        return True

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._finish()

    def _finish(self) -> None:
        self._commit()
        if self.hasFocus() and (plot := self.parentWidget()):
            plot.setFocus()
        self.hide()

    def _commit(self) -> None:
        index, self._index = self._index, None
        if index is not None and self.isModified() and index < len(self._editable_cells()):
            self.edited.emit(self._editable_cells()[index].filled(self.text()))
