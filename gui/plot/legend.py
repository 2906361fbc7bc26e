"""A legend that flows in lines, clear of the data, or stands in a column for an export."""

from collections.abc import Collection, Iterable

from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import Bars, Line, Mark, Points, Rule
from learnscope.gui.plot.hatching import hatch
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
        self._has_backing = False
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        if not exporting:
            self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def show_marks(self, marks: Iterable[Mark], width: float, theme: Theme) -> None:
        named = _named(marks)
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

    def show_column(self, marks: Iterable[Mark], room: QSizeF, theme: Theme) -> None:
        """One entry to a line, no larger than `room`, on a backing that hides what is under it."""
        named = [*_named(marks)]
        line, margin = theme.scaled(_LINE_HEIGHT), _BLEED + 2
        lines = max(int(room.height() // line), 1)
        shown = named if len(named) <= lines else named[: lines - 1]
        self._style, self._theme, self._entries, self._has_backing = None, theme, [], True
        widest = max((_swatch_width(mark, theme) for mark in shown), default=0)
        for place, mark in enumerate([*shown, None] if len(shown) < len(named) else shown):
            indent = _swatch_width(mark, theme) + 4 if mark else 0
            left = margin + (widest + 4 - indent if mark else 0)
            laid_out = (
                elided_text(mark.label, theme.font(11), room.width() - left - indent - margin)
                if mark
                else _more(len(named) - len(shown), room.width(), theme)
            )
            box = QRectF(left, place * line, indent + laid_out.width, line)
            self._entries.append((mark, laid_out, box))
        width = max((box.right() + margin for *_entry, box in self._entries), default=0)
        self.resize(width, line * len(self._entries))
        self.setZValue(2)

    def place(self, corner: QPointF) -> None:
        self.setPos(corner - QPointF(_BLEED, 0))

    def paint(self, painter: QPainter, *_unused: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._has_backing and self._entries:
            backing = QColor(self._theme.card)
            backing.setAlphaF(0.9)
            painter.fillRect(self.rect(), backing)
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


def _named(marks: Iterable[Mark]) -> Collection[Mark]:
    return {mark.label: mark for mark in marks if mark.label}.values()


def _more(count: int, width: float, theme: Theme) -> StaticText:
    return elided_text(_("and {count:,} more").format(count=count), theme.font(11), width)


def _swatch_width(mark: Mark, theme: Theme) -> float:
    if not isinstance(mark, Line | Rule):
        return theme.scaled(14 if theme.hatched else 10)
    # A pattern of dashes must show whole, where there is no colour to go by.
    return theme.scaled(2 * _SWATCH if theme.is_grey else _SWATCH)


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
        if isinstance(mark, Bars):
            hatch(painter, [box], mark.colour, theme, mark.opacity)
