"""The row of numbers that sums up a result."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.results.result import Value
from learnscope.gui.style.static_text import elided_text, static_text
from learnscope.gui.style.theme import GAP, font, scaled
from learnscope.gui.style.widgets import plain_tooltip

# Font sizes of the labels and the numbers. The first pair that fits is used, and the last may wrap.
_SIZES = ((11, 19), (11, 16), (10, 14))
_LEFT = GAP // 2


class Headline(QWidget):
    """A result's headline values. It paints them itself, since QLabels would relayout the tab."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(scaled(42))
        self.setAccessibleName(_("Summary"))
        # Otherwise every widget behind it would be painted first.
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._fonts = [(font(small), font(large, bold=True)) for small, large in _SIZES]
        self._size_index = 0
        self._values: Sequence[Value] = ()
        self._texts: list[tuple[str, str]] = []
        self._widths: list[int] = []
        self.tiles: list[QRect] = []

    def show_values(self, values: Sequence[Value]) -> None:
        self._values, before = [value for value in values if value.headline], self._texts
        self._texts = [(value.label, value.text) for value in self._values]
        if self._texts != before:
            self._lay_out(reset=dict(before).keys() != dict(self._texts).keys())
            self.setAccessibleDescription(", ".join(map(" ".join, self._texts)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._lay_out(reset=True)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, (small, large) = self.palette(), self._fonts[self._size_index]
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), palette.window())
            painter.setFont(small)
            painter.setPen(palette.placeholderText().color())
            for (name, _number), tile in zip(self._texts, self.tiles, strict=True):
                painter.drawStaticText(tile.topLeft(), elided_text(name, small, tile.width()).text)
            painter.setFont(large)
            if self.isEnabled():
                painter.setPen(palette.windowText().color())
            for (_name, number), tile in zip(self._texts, self.tiles, strict=True):
                laid_out = elided_text(number, large, tile.width())
                painter.drawStaticText(
                    tile.x(), tile.bottom() - int(laid_out.height), laid_out.text
                )

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        pairs = zip(self._values, self.tiles, strict=True)
        under = (value.help for value, tile in pairs if tile.contains(event.pos()))
        QToolTip.showText(event.globalPos(), plain_tooltip(next(under, "")), self)
        return True

    def _measure_tiles(self) -> list[int]:
        small, large = self._fonts[self._size_index]
        least = 0 if self._size_index else scaled(56)
        return [
            math.ceil(max(least, static_text(name, small).width, static_text(number, large).width))
            for name, number in self._texts
        ]

    def _lay_out(self, reset: bool) -> None:
        available, least_gap = self.width() - _LEFT, scaled(GAP + 4)
        if reset or len(self._widths) != len(self._texts):
            self._size_index, self._widths = 0, [0] * len(self._texts)
        # Tiles only grow, so that their neighbours hold still while a slider moves.
        widths = list(map(max, self._measure_tiles(), self._widths))
        between = max(len(widths) - 1, 1)
        while sum(widths) + between * least_gap > available and self._size_index + 1 < len(_SIZES):
            self._size_index += 1
            widths = self._measure_tiles()
        self._widths, spare = widths, (available - sum(widths)) // between
        gap = min(spare, scaled(4 * GAP)) if spare >= least_gap else 2 * least_gap
        height = scaled(sum(_SIZES[self._size_index]) * 4 // 3)
        self.tiles, left, top = [], 0, scaled(2)
        for width in widths:
            if left and left + width > available:
                left, top = 0, top + height
            self.tiles.append(QRect(_LEFT + left, top, min(width, available), height))
            left += width + gap
        self.setFixedHeight(top + height)
        self.update()
