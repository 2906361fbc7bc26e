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
from learnscope.gui.plot.cell_editor import CellEditor
from learnscope.gui.plot.figure import Figure
from learnscope.gui.plot.hover import describe
from learnscope.gui.plot.keyboard_cursor import KeyboardCursor
from learnscope.gui.plot.panel import Panel
from learnscope.gui.style.theme import Theme
from learnscope.gui.style.widgets import plain_tooltip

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
# Pixels per arrow key. Less than a press's tolerance, so that no point can be stepped over.
_STEP = 8
_WIDTH_PER_SCALE = 260


class PlotView(pg.GraphicsView):
    """Shows a `Figure`. A press goes to `Plot.grab`; if that declines, or with Shift, it pans."""

    edited = Signal(object)
    gesture_changed = Signal(bool)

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
        self.key_cursor = KeyboardCursor(self.figure)
        self.editor = CellEditor(self, self._editable_cells, self._centre_of)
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
            self._update_scale()

    def _update_scale(self) -> None:
        shown = self.figure.theme
        if (self._scale, self.devicePixelRatioF()) != (shown.scale, shown.pixel_ratio):
            self.set_theme(self._theme)

    @property
    def _scale(self) -> float:
        """In a narrow plot, large type would leave no room for the data."""
        return min(self._theme.scale, max(1, round(self.width() / _WIDTH_PER_SCALE, 1)))

    def set_stale(self, stale: bool) -> None:
        """Fade the plot, to show that it is not of the current settings."""
        if stale != self._stale:
            self._stale = stale
            self.viewport().update()

    def drawForeground(self, painter: QPainter, area: QRectF | QRect) -> None:
        if self._stale:
            overlay = QColor(self.figure.theme.card)
            overlay.setAlphaF(0.55)
            painter.fillRect(area, overlay)
        self.key_cursor.paint(painter, is_dragging=self._drag is not None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            QApplication.sendEvent(self, QStatusTipEvent(_(KEYS)))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._end_drag()
        self._show_cursor(False)
        QApplication.sendEvent(self, QStatusTipEvent(""))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, key_cursor, figure = Key(event.key()), self.key_cursor, self.figure
        if not figure.panels or not self.hasFocus():
            event.ignore()
        elif key in _ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            figure.pan(key_cursor.panel, _ARROWS[key] * 4 * _STEP)
        elif key in _ARROWS:
            is_fine = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            key_cursor.move_to(key_cursor.at + _ARROWS[key] * (1 if is_fine else _STEP))
            self._follow_cursor()
        elif key in (Key.Key_PageDown, Key.Key_PageUp):
            key_cursor.move_to_next_point(1 if key == Key.Key_PageDown else -1)
            self._follow_cursor()
        elif key in _ZOOMS:
            figure.zoom(key_cursor.panel, _ZOOMS[key], key_cursor.at)
        elif key == Key.Key_0:
            figure.reset_zoom()
        elif key in (Key.Key_Space, Key.Key_Return, Key.Key_Enter):
            self._press_at_cursor(keep_dragging=key == Key.Key_Space)
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.key_cursor.move_to(event.position())
        if self.key_cursor.is_shown:
            self._end_drag()
            self._show_cursor(False)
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
            grabs = self._drag_at(at) or self._cell_at(at) is not None
            self.setCursor(
                Qt.CursorShape.PointingHandCursor if grabs else Qt.CursorShape.ArrowCursor
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._drag:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._end_drag()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._update_scale()
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        self._show_tooltip(event.pos().toPointF())
        return True

    def _press(self, at: QPointF) -> bool:
        """Begin a drag or edit a cell at this position. Return whether either happened."""
        self._end_drag()
        if (cell := self._cell_at(at)) is not None:
            self.editor.open(cell)
            return True
        self._drag = self._drag_at(at)
        if self._drag:
            self.gesture_changed.emit(True)
            self._drag_to(at)
        return self._drag is not None

    def _drag_to(self, at: QPointF) -> None:
        if self._drag and self._drag[0] in self.figure.panels:
            panel, drag = self._drag
            self.edited.emit(drag(panel.press_at(at)))

    def _end_drag(self) -> None:
        if self._drag:
            self._drag = None
            self.gesture_changed.emit(False)

    def _press_at_cursor(self, keep_dragging: bool) -> None:
        self._show_cursor(True)
        was_dragging = self._drag is not None
        if not was_dragging:
            self._press(self.key_cursor.at)
        if was_dragging or not keep_dragging:
            self._end_drag()

    def _follow_cursor(self) -> None:
        self._show_cursor(True)
        if self._drag:
            self._drag_to(self.key_cursor.at)
        else:
            self._show_tooltip(self.key_cursor.at)

    def _show_cursor(self, shown: bool) -> None:
        if shown or self.key_cursor.is_shown:
            self.key_cursor.is_shown = shown
            self.viewport().update()

    def _show_tooltip(self, at: QPointF) -> None:
        panel, plot = self.figure.panel_at(at), self.figure.plot
        text = ""
        if panel and plot:
            text = describe(plot, plot.panels[self.figure.panels.index(panel)], panel.press_at(at))
        QToolTip.showText(self.viewport().mapToGlobal(at.toPoint()), plain_tooltip(text), self)

    def _editable_cells(self) -> Sequence[EditableCell]:
        return self.figure.plot.editable_cells if self.figure.plot else ()

    def _centre_of(self, cell: EditableCell) -> QPoint:
        return self.figure.panels[0].box.mapViewToScene(QPointF(cell.x, cell.y)).toPoint()

    def _cell_at(self, position: QPointF) -> int | None:
        if not self._editable_cells():
            return None
        at = self.figure.panels[0].press_at(position)
        gaps = [max(abs(at.x - cell.x), abs(at.y - cell.y)) for cell in self._editable_cells()]
        return gaps.index(min(gaps)) if min(gaps) <= 0.5 else None

    def _drag_at(self, at: QPointF) -> tuple[Panel, Drag] | None:
        panel, plot = self.figure.panel_at(at), self.figure.plot
        drag = plot.grab(panel.press_at(at)) if panel and plot and plot.grab else None
        return (panel, drag) if panel and drag else None
