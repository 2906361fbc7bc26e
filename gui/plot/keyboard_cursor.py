"""A cursor that the keyboard moves over a plot, so that keys can do all that a mouse can."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from learnscope.engine.results.marks import Label, Points, TextBoxes
from learnscope.gui.plot.figure import Figure
from learnscope.gui.plot.panel import Panel


class KeyboardCursor:
    """A crosshair over a figure's panels."""

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self._at: QPointF | None = None
        self._point_index = -1
        self.is_shown = False

    @property
    def at(self) -> QPointF:
        """Its position in the scene, clamped to the panels."""
        area = QRectF()
        for panel in self._figure.panels:
            area = area.united(panel.box.geometry().adjusted(1, 1, -1, -1))
        at = self._figure.panels[0].box.geometry().center() if self._at is None else self._at
        x = min(max(at.x(), area.left()), area.right())
        return QPointF(x, min(max(at.y(), area.top()), area.bottom()))

    @property
    def panel(self) -> Panel:
        return self._figure.panel_at(self.at) or self._figure.panels[0]

    def move_to(self, at: QPointF) -> None:
        self._at = at

    def move_to_next_point(self, direction: int) -> None:
        """Move to the next visible point from left to right, or in a diagram to the next text."""
        panel, plot = self.panel, self._figure.plot
        assert plot is not None
        kind = Points if plot.has_axes else Label
        marks = [mark for mark in panel.marks if isinstance(mark, kind)]
        places = [panel.visible_points(np.atleast_1d(m.x), np.atleast_1d(m.y)) for m in marks]
        places += [
            panel.visible_points((m.left + m.right) / 2, (m.bottom + m.top) / 2)
            for m in panel.marks
            if isinstance(m, TextBoxes)
        ]
        if len(stops := np.unique(np.concatenate([np.empty(0, complex), *places]))):
            self._point_index = (self._point_index + direction) % len(stops)
            stop = stops[self._point_index]
            self._at = panel.box.mapViewToScene(QPointF(stop.real, stop.imag))

    def paint(self, painter: QPainter, is_dragging: bool) -> None:
        if not self.is_shown or not self._figure.panels:
            return
        theme, at = self._figure.theme, self.at
        near, far = theme.scaled(0 if is_dragging else 5), theme.scaled(13)
        sides = QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)
        arms = [QLineF(at + side * near, at + side * far) for side in sides]
        for colour, width in (theme.card, 4), (theme.text, 2):
            painter.setPen(QPen(QColor(colour), theme.scaled(width)))
            painter.drawLines(arms)
