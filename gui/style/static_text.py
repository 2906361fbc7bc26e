"""Text that is laid out once and then only drawn, since laying out is most of the cost."""

from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF, QStaticText


class Lettering:
    """Draw `text` at its top left corner, with a painter that has the same font."""

    __slots__ = ("height", "text", "width")

    def __init__(self, text: str, face: QFont, wrap_at: float = -1) -> None:
        self.text = QStaticText(text.replace("\n", " "))
        self.text.setTextFormat(Qt.TextFormat.PlainText)
        self.text.setTextWidth(wrap_at)
        self.text.prepare(font=face)
        size = self.text.size()
        self.width, self.height = size.width(), size.height() if text else 0.0


lettered = lru_cache(maxsize=1024)(Lettering)


def fitted(text: str, face: QFont, room: float) -> Lettering:
    """One line, cut short where it is wider than the room."""
    # A cell may hold pages of text, and no letter is narrower than a pixel.
    text = text[: max(int(room), 1)]
    whole = lettered(text, face)
    if whole.width <= room:
        return whole
    return lettered(QFontMetricsF(face).elidedText(text, Qt.TextElideMode.ElideRight, room), face)
