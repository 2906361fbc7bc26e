"""The row of numbers that sums up a result."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QFontMetrics, QHelpEvent, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QToolTip, QWidget

from engine.formatting import readable
from engine.i18n import _
from engine.results import Value
from gui.theme import GAP, font, scaled
from gui.widgets import tip


class Headline(QWidget):
    """Painted by hand, because labels would lay the whole tab out again for every new number."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(scaled(42))
        self.setAccessibleName(_("Summary"))
        self._fonts = font(11), font(19, bold=True)
        self._values: Sequence[Value] = ()
        self._widths: dict[str, int] = {}

    def show_values(self, values: Sequence[Value]) -> None:
        self._values = [value for value in values if value.headline]
        small, large = map(QFontMetrics, self._fonts)
        # Tiles only grow, so that their neighbours hold still while a slider moves.
        self._widths = {
            value.label: max(
                self._widths.get(value.label, scaled(56)),
                small.horizontalAdvance(value.label),
                large.horizontalAdvance(_text(value)),
            )
            for value in self._values
        }
        self.setAccessibleDescription(", ".join(f"{v.label} {_text(v)}" for v in self._values))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for value, tile in self._tiles():
                painter.setFont(self._fonts[0])
                painter.setPen(self.palette().color(QPalette.ColorRole.PlaceholderText))
                painter.drawText(tile, Qt.AlignmentFlag.AlignTop, value.label)
                painter.setFont(self._fonts[1])
                if self.isEnabled():
                    painter.setPen(self.palette().color(QPalette.ColorRole.WindowText))
                painter.drawText(tile, Qt.AlignmentFlag.AlignBottom, _text(value))

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        under = (value.help for value, tile in self._tiles() if tile.contains(event.pos()))
        QToolTip.showText(event.globalPos(), tip(next(under, "")), self)
        return True

    def _tiles(self) -> Iterator[tuple[Value, QRect]]:
        spare = (self.width() - sum(self._widths.values())) // max(len(self._values), 1)
        left, gap = GAP // 2, min(max(spare, GAP), scaled(4 * GAP))
        for value in self._values:
            width = self._widths[value.label] + gap
            yield value, QRect(left, 2, width, self.height() - 2)
            left += width


def _text(value: Value) -> str:
    return readable(value.value, value.digits)
