"""A legend that flows in lines above the plot, so that it never covers the data."""

from collections.abc import Iterable

from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from engine.marks import Bars, Line, Mark, Points, Rule
from gui.plot.items import pen, symbol
from gui.theme import Theme

_LINE_HEIGHT = 17
_MOST_LINES = 4
_SWATCH = 16
_SPACE = 10


class Legend:
    def __init__(self, marks: Iterable[Mark], width: float, theme: Theme) -> None:
        self._font, self._theme, line = theme.font(11), theme, theme.scaled(_LINE_HEIGHT)
        self._entries: list[tuple[Mark, QRectF]] = []
        metrics, x, y = QFontMetricsF(self._font), 0.0, 0.0
        for mark in {mark.label: mark for mark in marks if mark.label}.values():
            needed = _swatch_width(mark, theme) + 4 + metrics.horizontalAdvance(mark.label)
            if x and x + needed > width:
                if y >= (_MOST_LINES - 1) * line:
                    break
                x, y = 0.0, y + line
            self._entries.append((mark, QRectF(x, y, needed + 2, line)))
            x += needed + theme.scaled(_SPACE)
        self.height = y + line if self._entries else 0.0

    def paint(self, painter: QPainter, corner: QPointF) -> None:
        theme, side = self._theme, self._theme.scaled(10)
        painter.setFont(self._font)
        for mark, place in self._entries:
            box, width = place.translated(corner), _swatch_width(mark, theme)
            painter.save()
            _paint_swatch(
                painter, mark, QRectF(box.left(), box.center().y() - side / 2, width, side), theme
            )
            painter.restore()
            painter.setPen(QColor(theme.muted))
            painter.drawText(
                box.adjusted(width + 4, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, mark.label
            )


def _swatch_width(mark: Mark, theme: Theme) -> float:
    return theme.scaled(_SWATCH if isinstance(mark, Line | Rule) else 10)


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
        least, most = theme.scaled(6), theme.scaled(12 if mark.shape == "cross" else 9)
        drawSymbol(painter, shape, min(max(size, least), most), outline, fill)
    elif isinstance(mark, Bars) and mark.hollow:
        painter.setPen(QPen(theme.colour(mark.colour), theme.thickened(1.5)))
        painter.drawRect(box)
    else:
        painter.fillRect(box, theme.colour(mark.colour, mark.opacity))
