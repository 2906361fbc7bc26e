"""A legend that flows in lines above the plot, so that it never covers the data."""

from collections.abc import Iterable

from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import Bars, Line, Mark, Points, Rule
from learnscope.gui.plot.items import pen, symbol
from learnscope.gui.style.static_text import StaticText, elided_text
from learnscope.gui.style.theme import Theme

_LINE_HEIGHT = 17
_MAX_LINES = 4
_SWATCH = 16
_SPACE = 10
# The outline of the first swatch reaches this far out to the left.
_BLEED = 3
_STYLE_FIELDS = ("label", "colour", "opacity", "width", "stroke", "size", "shape", "hollow")


class Legend(QGraphicsWidget):
    """One swatch and label for each distinct label among the marks, in up to four lines."""

    def __init__(self, parent: QGraphicsItem, exporting: bool) -> None:
        super().__init__(parent)
        self._entries: list[tuple[Mark | None, StaticText, QRectF]] = []
        self._style: object = None
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        if not exporting:
            self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def show_marks(self, marks: Iterable[Mark], width: float, theme: Theme) -> None:
        named = {mark.label: mark for mark in marks if mark.label}.values()
        style = (
            [[getattr(mark, name, None) for name in _STYLE_FIELDS] for mark in named],
            width,
            theme,
        )
        if style == self._style:
            return
        self._style, self._theme, self._entries = style, theme, []
        x, y, line = 0.0, 0.0, theme.scaled(_LINE_HEIGHT)
        last = (_MAX_LINES - 1) * line
        # The last line keeps room to say how many entries did not fit.
        reserve = _more(len(named), width, theme).width + theme.scaled(_SPACE)
        for left_over, mark in zip(range(len(named), 0, -1), named, strict=True):
            laid_out = elided_text(
                mark.label, theme.font(11), width - _swatch_width(mark, theme) - 4
            )
            needed = _swatch_width(mark, theme) + 4 + laid_out.width
            if x and x + needed > width and y < last:
                x, y = 0.0, y + line
            if y >= last and x + needed + reserve * (left_over > 1) > width:
                laid_out = _more(left_over, width, theme)
                self._entries.append((None, laid_out, QRectF(x + _BLEED, y, laid_out.width, line)))
                break
            self._entries.append((mark, laid_out, QRectF(x + _BLEED, y, needed, line)))
            x += needed + theme.scaled(_SPACE)
        self.resize(width + _BLEED, y + line if self._entries else 0)
        self.update()

    def place(self, corner: QPointF) -> None:
        self.setPos(corner - QPointF(_BLEED, 0))

    def paint(self, painter: QPainter, *_unused: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark, laid_out, box in self._entries:
            theme, middle = self._theme, box.center().y()
            left, side = box.left(), theme.scaled(10)
            if mark:
                swatch = QRectF(left, middle - side / 2, _swatch_width(mark, theme), side)
                painter.save()
                _paint_swatch(painter, mark, swatch, theme)
                painter.restore()
                left = swatch.right() + 4
            painter.setFont(theme.font(11))
            painter.setPen(QColor(theme.muted))
            painter.drawStaticText(QPointF(left, middle - laid_out.height / 2), laid_out.text)


def _more(count: int, width: float, theme: Theme) -> StaticText:
    return elided_text(_("and {count:,} more").format(count=count), theme.font(11), width)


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
