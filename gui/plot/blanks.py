"""Typing into the cells of a plot, as in a confusion matrix."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from learnscope.engine.results.result import EditableCell
from learnscope.gui.style.theme import GAP, font, scaled


class BlankEditor(QLineEdit):
    """Enter confirms, Tab confirms and moves on, and Escape leaves the cell as it was."""

    edited = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        editable_cells: Callable[[], Sequence[EditableCell]],
        place: Callable[[EditableCell], QPoint],
    ) -> None:
        super().__init__(parent)
        self._blanks, self._place = editable_cells, place
        self._index: int | None = None
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setFont(font(16))
        self.resize(scaled(11 * GAP), scaled(4 * GAP))
        self.returnPressed.connect(self._finish)
        self.hide()

    def open(self, index: int) -> None:
        self._confirm()
        blank = self._blanks()[index]
        self._index = index
        self.setAccessibleName(blank.label)
        self.setText(blank.text)
        self.selectAll()
        self.move(self._place(blank) - self.rect().center())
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
        if self._index is not None and self._blanks():
            self.open((self._index + (1 if forwards else -1)) % len(self._blanks()))
        return True

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._finish()

    def _finish(self) -> None:
        self._confirm()
        if self.hasFocus() and (plot := self.parentWidget()):
            plot.setFocus()
        self.hide()

    def _confirm(self) -> None:
        index, self._index = self._index, None
        if index is not None and self.isModified() and index < len(self._blanks()):
            self.edited.emit(self._blanks()[index].filled(self.text()))
