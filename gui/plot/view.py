"""A figure on screen, which answers the mouse and the keyboard."""

from collections.abc import Sequence
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QStatusTipEvent,
)
from PySide6.QtWidgets import QApplication, QGraphicsScene, QToolTip

from learnscope.engine.core.i18n import N_, _
from learnscope.engine.results.result import Drag, EditableCell
from learnscope.gui.plot.blanks import BlankEditor
from learnscope.gui.plot.figure import Figure
from learnscope.gui.plot.hover import describe
from learnscope.gui.plot.panel import Panel
from learnscope.gui.plot.pointer import Pointer
from learnscope.gui.style.theme import Theme
from learnscope.gui.style.widgets import tip

KEYS = N_(
    "Arrows point, Page Down visits the points, Enter clicks, Space grabs and lets go. "
    "+ and − zoom, Shift and arrows pan, 0 resets."
)
Key = Qt.Key
_ARROWS = {
    Key.Key_Left: QPointF(-1, 0),
    Key.Key_Right: QPointF(1, 0),
    Key.Key_Up: QPointF(0, -1),
    Key.Key_Down: QPointF(0, 1),
}
_ZOOMS = {Key.Key_Plus: 1.25, Key.Key_Equal: 1.25, Key.Key_Minus: 0.8}
# Less than a fingertip's reach, so that no point can be stepped over.
_STEP = 8
_ROOMY = 260


class PlotView(pg.GraphicsView):
    """A press goes to the plot's `grab`. If that declines, or with Shift, dragging pans."""

    edited = Signal(object)
    held = Signal(bool)

    def __init__(self, theme: Theme, title_inset: float) -> None:
        super().__init__(background=theme.card)
        self.setAntialiasing(True)
        # Items' bounds change with the view, which would leave stale entries in an index.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription(_(KEYS))
        self.figure = Figure(theme, title_inset=title_inset)
        self.setCentralItem(self.figure)
        self._drag: tuple[Panel, Drag] | None = None
        self._theme, self._stale = theme, False
        self.pointer = Pointer(self.figure)
        self.editor = BlankEditor(self, self._blanks, self._centre_of)
        self.editor.edited.connect(self.edited)
        self.setAcceptDrops(False)

    def set_theme(self, theme: Theme) -> None:
        self.setBackground(theme.card)
        self._theme = theme
        self.figure.set_theme(
            replace(theme, scale=self._scale, pixel_ratio=self.devicePixelRatioF())
        )

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event:
            self._follow_screen()

    def _follow_screen(self) -> None:
        shown = self.figure.theme
        if (self._scale, self.devicePixelRatioF()) != (shown.scale, shown.pixel_ratio):
            self.set_theme(self._theme)

    @property
    def _scale(self) -> float:
        """In a narrow plot, large type would leave no room for the data."""
        return min(self._theme.scale, max(1, round(self.width() / _ROOMY, 1)))

    def set_stale(self, stale: bool) -> None:
        if stale != self._stale:
            self._stale = stale
            self.viewport().update()

    def drawForeground(self, painter: QPainter, area: QRectF | QRect) -> None:
        if self._stale:
            veil = QColor(self.figure.theme.card)
            veil.setAlphaF(0.55)
            painter.fillRect(area, veil)
        self.pointer.paint(painter, is_holding=self._drag is not None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            QApplication.sendEvent(self, QStatusTipEvent(_(KEYS)))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._let_go()
        self._show_pointer(False)
        QApplication.sendEvent(self, QStatusTipEvent(""))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, pointer, figure = Key(event.key()), self.pointer, self.figure
        if not figure.panels or not self.hasFocus():
            event.ignore()
        elif key in _ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            figure.pan(pointer.panel, _ARROWS[key] * 4 * _STEP)
        elif key in _ARROWS:
            is_fine = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            pointer.move_to(pointer.at + _ARROWS[key] * (1 if is_fine else _STEP))
            self._follow_pointer()
        elif key in (Key.Key_PageDown, Key.Key_PageUp):
            pointer.visit_next(1 if key == Key.Key_PageDown else -1)
            self._follow_pointer()
        elif key in _ZOOMS:
            figure.zoom(pointer.panel, _ZOOMS[key], pointer.at)
        elif key == Key.Key_0:
            figure.reset_zoom()
        elif key in (Key.Key_Space, Key.Key_Return, Key.Key_Enter):
            self._press_pointer(keeps_hold=key == Key.Key_Space)
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointer.move_to(event.position())
        if self.pointer.is_shown:
            self._let_go()
            self._show_pointer(False)
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        is_taken = (plain and self._press(event.position())) or self._drag
        if not is_taken and event.button() != Qt.MouseButton.RightButton:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag and event.buttons():
            self._drag_to(event.position())
        elif event.buttons():
            super().mouseMoveEvent(event)
        else:
            at = event.position()
            grabs = self._grabbed(at) or self._blank_at(at) is not None
            self.setCursor(
                Qt.CursorShape.PointingHandCursor if grabs else Qt.CursorShape.ArrowCursor
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._drag:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._let_go()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._follow_screen()
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        self._describe(event.pos().toPointF())
        return True

    def _press(self, at: QPointF) -> bool:
        """Whether there was anything to take hold of, or to type into."""
        self._let_go()
        if (blank := self._blank_at(at)) is not None:
            self.editor.open(blank)
            return True
        self._drag = self._grabbed(at)
        if self._drag:
            self.held.emit(True)
            self._drag_to(at)
        return self._drag is not None

    def _drag_to(self, at: QPointF) -> None:
        if self._drag and self._drag[0] in self.figure.panels:
            panel, drag = self._drag
            self.edited.emit(drag(panel.press_at(at)))

    def _let_go(self) -> None:
        if self._drag:
            self._drag = None
            self.held.emit(False)

    def _press_pointer(self, keeps_hold: bool) -> None:
        self._show_pointer(True)
        was_holding = self._drag is not None
        if not was_holding:
            self._press(self.pointer.at)
        if was_holding or not keeps_hold:
            self._let_go()

    def _follow_pointer(self) -> None:
        self._show_pointer(True)
        if self._drag:
            self._drag_to(self.pointer.at)
        else:
            self._describe(self.pointer.at)

    def _show_pointer(self, shown: bool) -> None:
        if shown or self.pointer.is_shown:
            self.pointer.is_shown = shown
            self.viewport().update()

    def _describe(self, at: QPointF) -> None:
        panel, plot = self.figure.panel_at(at), self.figure.plot
        text = ""
        if panel and plot:
            text = describe(plot, plot.panels[self.figure.panels.index(panel)], panel.press_at(at))
        QToolTip.showText(self.viewport().mapToGlobal(at.toPoint()), tip(text), self)

    def _blanks(self) -> Sequence[EditableCell]:
        return self.figure.plot.editable_cells if self.figure.plot else ()

    def _centre_of(self, blank: EditableCell) -> QPoint:
        return self.figure.panels[0].box.mapViewToScene(QPointF(blank.x, blank.y)).toPoint()

    def _blank_at(self, position: QPointF) -> int | None:
        if not self._blanks():
            return None
        at = self.figure.panels[0].press_at(position)
        gaps = [max(abs(at.x - blank.x), abs(at.y - blank.y)) for blank in self._blanks()]
        return gaps.index(min(gaps)) if min(gaps) <= 0.5 else None

    def _grabbed(self, at: QPointF) -> tuple[Panel, Drag] | None:
        panel, plot = self.figure.panel_at(at), self.figure.plot
        drag = plot.grab(panel.press_at(at)) if panel and plot and plot.grab else None
        return (panel, drag) if panel and drag else None
