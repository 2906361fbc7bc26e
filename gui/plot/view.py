"""A figure on screen, which answers the pointer."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QGraphicsScene, QToolTip

from engine.results import Blank, Drag
from gui.plot.blanks import BlankEditor
from gui.plot.figure import Figure
from gui.plot.hover import describe
from gui.plot.panel import Panel
from gui.theme import Theme
from gui.widgets import tip


class PlotView(pg.GraphicsView):
    """A press goes to the plot's `grab`. If that declines, or with Shift, dragging pans."""

    edited = Signal(object)
    held = Signal(bool)

    def __init__(self, theme: Theme, title_inset: float) -> None:
        super().__init__(background=theme.card)
        self.setAntialiasing(True)
        # An axis's bounds change with its grid, which would leave stale entries in an index.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.figure = Figure(theme, title_inset=title_inset)
        self.setCentralItem(self.figure)
        self._drag: tuple[Panel, Drag] | None = None
        self._stale = False
        self.editor = BlankEditor(self, self._blanks, self._centre_of)
        self.editor.edited.connect(self.edited)
        self.setAcceptDrops(False)

    def set_theme(self, theme: Theme) -> None:
        self.setBackground(theme.card)
        self.figure.set_theme(theme)

    def set_stale(self, stale: bool) -> None:
        if stale != self._stale:
            self._stale = stale
            self.viewport().update()

    def drawForeground(self, painter: QPainter, area: QRectF | QRect) -> None:
        if self._stale:
            veil = QColor(self.figure.theme.card)
            veil.setAlphaF(0.55)
            painter.fillRect(area, veil)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if plain and (blank := self._blank_at(event)) is not None:
            self.editor.open(blank)
        elif plain and (drag := self._grabbed(event)):
            self._drag = drag
            self.held.emit(True)
            self.mouseMoveEvent(event)
        elif event.button() != Qt.MouseButton.RightButton and not self._drag:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            panel, drag = self._drag
            if panel in self.figure.panels:
                self.edited.emit(drag(panel.press_at(event.position())))
        elif event.buttons():
            super().mouseMoveEvent(event)
        else:
            grabs = self._grabbed(event) or self._blank_at(event) is not None
            self.setCursor(
                Qt.CursorShape.PointingHandCursor if grabs else Qt.CursorShape.ArrowCursor
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._drag:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._drag = None
            self.held.emit(False)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        position = event.pos().toPointF()
        panel, plot = self.figure.panel_at(position), self.figure.plot
        text = describe(plot, panel.marks, panel.press_at(position)) if panel and plot else ""
        QToolTip.showText(event.globalPos(), tip(text), self)
        return True

    def _blanks(self) -> Sequence[Blank]:
        return self.figure.plot.blanks if self.figure.plot else ()

    def _centre_of(self, blank: Blank) -> QPoint:
        return self.figure.panels[0].box.mapViewToScene(QPointF(blank.x, blank.y)).toPoint()

    def _blank_at(self, event: QMouseEvent) -> int | None:
        if not self._blanks():
            return None
        at = self.figure.panels[0].press_at(event.position())
        gaps = [max(abs(at.x - blank.x), abs(at.y - blank.y)) for blank in self._blanks()]
        return gaps.index(min(gaps)) if min(gaps) <= 0.5 else None

    def _grabbed(self, event: QMouseEvent) -> tuple[Panel, Drag] | None:
        panel, plot = self.figure.panel_at(event.position()), self.figure.plot
        drag = plot.grab(panel.press_at(event.position())) if panel and plot and plot.grab else None
        return (panel, drag) if panel and drag else None
