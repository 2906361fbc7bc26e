"""Hatching, which tells areas apart without colour. It is drawn as lines, so it stays sharp."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from learnscope.engine.results.marks import Colour
from learnscope.gui.style.theme import Theme

# The directions of each pattern's lines. The first series stays plain.
_PATTERNS = ((), ((1, -1),), ((1, 1),), ((1, 0),), ((1, 1), (1, -1)), ((0, 1),), ((1, 0), (0, 1)))
_SPACING = 5


def hatch(
    painter: QPainter, areas: Sequence[QRectF], colour: Colour, theme: Theme, opacity: float
) -> None:
    """Cover rectangles with the pattern of a colour, if the theme gives it one."""
    if colour not in theme.hatched:
        return
    pattern = _PATTERNS[theme.hatched.index(colour) % len(_PATTERNS)]
    to_page, is_dark = painter.transform(), theme.colour(colour).lightness() < 110
    boxes = [to_page.mapRect(area) for area in areas]
    painter.save()
    painter.resetTransform()
    ink = QColor("white" if is_dark else "black")
    ink.setAlphaF(opacity * 0.7)
    painter.setPen(QPen(ink, 0.6))
    if lines := [line for box in boxes for way in pattern for line in _lines(box, *way)]:
        painter.drawLines(lines)
    painter.restore()


def _lines(box: QRectF, across: int, down: int) -> list[QLineF]:
    """The parts within the box of lines y = slope·x + c, which run on from one box to the next."""
    left, top, right, bottom = box.left(), box.top(), box.right(), box.bottom()
    if not across:
        return [QLineF(x, top, x, bottom) for x in _multiples(left, right)]
    if not down:
        return [QLineF(left, y, right, y) for y in _multiples(top, bottom)]
    corners = [y - down * x for x in (left, right) for y in (top, bottom)]
    lines = []
    for c in _multiples(min(corners), max(corners)):
        start, end = np.clip(sorted([down * (top - c), down * (bottom - c)]), left, right).tolist()
        lines.append(QLineF(start, down * start + c, end, down * end + c))
    return lines


def _multiples(low: float, high: float) -> list[float]:
    """Of the spacing. A bar that is zoomed into may reach far beyond the page."""
    low, high = np.clip([low, high], -4000, 4000) / _SPACING
    return (_SPACING * np.arange(np.ceil(low), high)).tolist()
