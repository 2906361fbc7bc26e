"""A legend that flows in lines above the plot, so that it never covers the data."""

from collections.abc import Iterable

from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from engine.marks import Bars, Line, Mark, Points, Rule
from gui.plot.items import pen, symbol
from gui.theme import Theme, font

_LINE_HEIGHT = 17
_MOST_LINES = 4
_SWATCH = 16
_SPACE = 10


class Legend:
    def __init__(self, marks: Iterable[Mark], width: float) -> None:
        self._font = font(11)
        self._entries: list[tuple[Mark, QRectF]] = []
        metrics, x, y = QFontMetricsF(self._font), 0.0, 0.0
        for mark in {mark.label: mark for mark in marks if mark.label}.values():
            needed = _swatch_width(mark) + 4 + metrics.horizontalAdvance(mark.label)
            if x and x + needed > width:
                if y >= (_MOST_LINES - 1) * _LINE_HEIGHT:
                    break
                x, y = 0.0, y + _LINE_HEIGHT
            self._entries.append((mark, QRectF(x, y, needed + 2, _LINE_HEIGHT)))
            x += needed + _SPACE
        self.height = y + _LINE_HEIGHT if self._entries else 0.0

    def paint(self, painter: QPainter, corner: QPointF, theme: Theme) -> None:
        painter.setFont(self._font)
        for mark, place in self._entries:
            box, width = place.translated(corner), _swatch_width(mark)
            painter.save()
            _paint_swatch(painter, mark, QRectF(box.left(), box.center().y() - 5, width, 10), theme)
            painter.restore()
            painter.setPen(QColor(theme.muted))
            painter.drawText(
                box.adjusted(width + 4, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, mark.label
            )


def _swatch_width(mark: Mark) -> float:
    return _SWATCH if isinstance(mark, Line | Rule) else 10


def _paint_swatch(painter: QPainter, mark: Mark, box: QRectF, theme: Theme) -> None:
    middle = box.center()
    if isinstance(mark, Line | Rule):
        stroke = pen(mark, theme)
        stroke.setColor(theme.colour(mark.colour, max(mark.opacity, 0.7)))
        painter.setPen(stroke)
        painter.drawLine(QLineF(box.left(), middle.y(), box.right(), middle.y()))
    elif isinstance(mark, Points):
        shape, size, outline, fill = symbol(mark, theme)
        painter.translate(middle)
        drawSymbol(
            painter, shape, min(max(size, 6), 12 if mark.shape == "cross" else 9), outline, fill
        )
    elif isinstance(mark, Bars) and mark.hollow:
        painter.setPen(QPen(theme.colour(mark.colour), 1.5))
        painter.drawRect(box)
    else:
        painter.fillRect(box, theme.colour(mark.colour, mark.opacity))
