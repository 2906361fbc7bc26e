"""A status bar that takes no room, for presenter mode."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QStatusBar, QWidget

from learnscope.gui.style.theme import GAP


class FloatingStatusBar(QStatusBar):
    """Shows at the right of `below`, while it has a message or some progress.

    It hangs under the widget that `headline` gives, where it covers no number and no note.
    """

    def __init__(self, below: QWidget, headline: Callable[[], QWidget]) -> None:
        super().__init__(below, sizeGripEnabled=False)
        self._below, self._headline = below, headline
        self._indicators: list[QWidget] = []
        self.setStyleSheet("QStatusBar { background: palette(window); border-radius: 6px; }")
        self.messageChanged.connect(self._place)
        below.installEventFilter(self)
        self.hide()

    def addPermanentWidget(self, widget: QWidget, /, stretch: int | None = 0) -> None:
        super().addPermanentWidget(widget, stretch)
        self._indicators.append(widget)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kinds = QEvent.Type
        if event.type() in {kinds.ShowToParent, kinds.HideToParent, kinds.Resize}:
            self._place()
        return False

    def _place(self) -> None:
        message, room = self.currentMessage(), self._below.size()
        shown = [each for each in self._indicators if not each.isHidden()]
        needed = sum(each.sizeHint().width() + GAP for each in shown)
        needed += self.fontMetrics().horizontalAdvance(message) + 3 * GAP
        width, headline = min(needed, room.width()), self._headline()
        top = headline.mapTo(self._below, headline.rect().bottomLeft()).y()
        self.setGeometry(room.width() - width, top, width, self.height())
        self.setVisible(bool(message or shown))
        self.raise_()
