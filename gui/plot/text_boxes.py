"""Text that keeps inside its boxes at any zoom. A box shows as much as it has room for."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from learnscope.engine.results.marks import TextBoxes
from learnscope.gui.plot.items import DrawContext, PanelBoundsMixin
from learnscope.gui.style.static_text import StaticText, static_text
from learnscope.gui.style.theme import Theme

Paragraphs = Sequence[tuple[QFont, StaticText]]

_SIZES = range(13, 7, -1)
# Boxes shrink their type together down to this size. A fuller one goes on alone.
_SMALLEST_SHARED = 10
_NARROWEST, _LOWEST = 44, 12
_MARGIN = 5


class TextBoxesItem(PanelBoundsMixin, pg.GraphicsObject):
    """Asks only for the text of the boxes that are in view and large enough to read."""

    def show_mark(self, mark: TextBoxes, context: DrawContext) -> None:
        self._mark, self._theme = mark, context.theme
        self._text_of = lru_cache(maxsize=None)(mark.text_of)
        self.update()

    def paint(self, painter: QPainter, *_unused: object) -> None:
        mark, theme, to_page = self._mark, self._theme, painter.transform()
        page, margin = to_page.mapRect(self.boundingRect()), theme.scaled(_MARGIN)
        widths, heights = mark.right - mark.left, mark.top - mark.bottom
        is_legible = (abs(widths * to_page.m11()) >= theme.scaled(_NARROWEST)) & (
            abs(heights * to_page.m22()) >= theme.scaled(_LOWEST)
        )
        boxes = []
        for k in np.flatnonzero(is_legible).tolist():
            box = to_page.mapRect(QRectF(mark.left[k], mark.bottom[k], widths[k], heights[k]))
            if box.intersects(page):
                box.adjust(margin, 1, -margin / 2, -1)
                text = self._text_of(k)
                boxes.append((box, text, _largest_size(text, box, theme)))
        shared = max(min((size for *_box, size in boxes), default=0), _SMALLEST_SHARED)
        painter.resetTransform()
        painter.setPen(theme.colour(mark.colour, mark.opacity))
        for box, text, size in boxes:
            paragraphs = (
                _wrapped(text, min(size, shared), box, theme)
                if size
                else _abridged(text, box, theme)
            )
            y = box.center().y() - _height(paragraphs) / 2
            for font, laid_out in paragraphs:
                painter.setFont(font)
                painter.drawStaticText(QPointF(box.left(), y), laid_out.text)
                y += laid_out.height


def _wrapped(text: Sequence[str], size: int, box: QRectF, theme: Theme) -> Paragraphs:
    fonts = [theme.font(size, bold=not place) for place in range(len(text))]
    return [
        (font, static_text(paragraph, font, int(box.width())))
        for font, paragraph in zip(fonts, text, strict=True)
    ]


def _height(paragraphs: Paragraphs) -> float:
    return sum(laid_out.height for _font, laid_out in paragraphs)


def _fits(paragraphs: Paragraphs, box: QRectF) -> bool:
    widest = max(laid_out.width for _font, laid_out in paragraphs)
    return widest <= box.width() and _height(paragraphs) <= box.height()


def _largest_size(text: Sequence[str], box: QRectF, theme: Theme) -> int:
    """Of the type in which all the text fits, or 0."""
    return next((size for size in _SIZES if _fits(_wrapped(text, size, box, theme), box)), 0)


def _abridged(text: Sequence[str], box: QRectF, theme: Theme) -> Paragraphs:
    """As many whole paragraphs as fit, or else the heading without its middle."""
    for count in range(len(text) - 1, 0, -1):
        if _fits(paragraphs := _wrapped(text[:count], _SIZES[-1], box, theme), box):
            return paragraphs
    font = theme.font(_SIZES[-1], bold=True)
    heading = QFontMetricsF(font).elidedText(text[0], Qt.TextElideMode.ElideMiddle, box.width())
    return [(font, static_text(heading, font))]
