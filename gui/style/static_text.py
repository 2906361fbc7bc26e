"""Text that is laid out once and then only drawn, since laying out is most of the cost."""

from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF, QStaticText


class StaticText:
    """Plain text laid out in one font, with its `width` and `height` in pixels.

    Pass `text` to `QPainter.drawStaticText`, with the same font set on the painter.
    """

    __slots__ = ("height", "text", "width")

    def __init__(self, text: str, font: QFont, wrap_at: float = -1) -> None:
        self.text = QStaticText(text.replace("\n", " "))
        self.text.setTextFormat(Qt.TextFormat.PlainText)
        self.text.setTextWidth(wrap_at)
        self.text.prepare(font=font)
        size = self.text.size()
        self.width, self.height = size.width(), size.height() if text else 0.0


static_text = lru_cache(maxsize=1024)(StaticText)


def elided_text(text: str, font: QFont, max_width: float, keeps_end: bool = False) -> StaticText:
    """One line of text, with "…" at its end or middle if it is wider than `max_width` pixels."""
    # A cell may hold pages of text, and no letter is narrower than a pixel.
    most = max(int(max_width), 1)
    text = text[:most] + (text[most:][-most:] if keeps_end else "")
    whole = static_text(text, font)
    if whole.width <= max_width:
        return whole
    mode = Qt.TextElideMode.ElideMiddle if keeps_end else Qt.TextElideMode.ElideRight
    return static_text(QFontMetricsF(font).elidedText(text, mode, max_width), font)
