"""Typesetting quotients and roots, quickly enough to redo them at every move of a slider."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QFont, QPainter

from learnscope.engine.results.marks import Quotient, SquareRoot, Term
from learnscope.gui.style.static_text import static_text

_PAD = 2.0


class Box(NamedTuple):
    """A typeset term: its extent right of, above and below a point on the fraction bar's line."""

    width: float
    above: float
    below: float
    draw: Callable[[QPainter, float, float], None]


def typeset(term: Term, font: QFont) -> Box:
    """Lay out a term on one line."""
    if isinstance(term, str):
        return _text(term, font)
    if isinstance(term, Quotient):
        return _fraction(typeset(term.top, font), typeset(term.bottom, font))
    if isinstance(term, SquareRoot):
        return _root(typeset(term.inside, font))
    return _side_by_side([typeset(part, font) for part in term])


def typeset_two_lines(term: Term, font: QFont) -> Box:
    """Broken before whichever equals sign makes it narrowest, if it has any."""
    parts = term if isinstance(term, list) else [term]
    boxes = [typeset(part, font) for part in parts]
    broken = [
        _stacked(_side_by_side(boxes[:place]), _side_by_side(boxes[place:]))
        for place, part in enumerate(parts)
        if place and isinstance(part, str) and part.lstrip().startswith("=")
    ]
    return min(broken, key=lambda box: box.width, default=_side_by_side(boxes))


def _text(text: str, font: QFont) -> Box:
    # Spaces at the end are left out of a width, unless they are of the kind that never breaks.
    laid_out = static_text(text.replace(" ", "\xa0"), font)
    half = laid_out.height / 2

    def draw(painter: QPainter, x: float, y: float) -> None:
        painter.drawStaticText(QPointF(x, y - half), laid_out.text)

    return Box(laid_out.width, half, half, draw)


def _fraction(top: Box, bottom: Box) -> Box:
    width = max(top.width, bottom.width) + 2 * _PAD

    def draw(painter: QPainter, x: float, y: float) -> None:
        top.draw(painter, x + (width - top.width) / 2, y - top.below - 1)
        bottom.draw(painter, x + (width - bottom.width) / 2, y + bottom.above + _PAD)
        painter.drawLine(QLineF(x, y, x + width, y))

    return Box(width, top.above + top.below + 1, bottom.above + bottom.below + _PAD, draw)


def _root(inside: Box) -> Box:
    sign, roof = 10.0, -inside.above - 1
    strokes = [(0, 2), (2.5, 0), (5, inside.below - 1), (8, roof), (sign + inside.width + 1, roof)]

    def draw(painter: QPainter, x: float, y: float) -> None:
        painter.drawPolyline([QPointF(x + across, y + down) for across, down in strokes])
        inside.draw(painter, x + sign, y)

    return Box(sign + inside.width + 1, _PAD - roof, inside.below, draw)


def _side_by_side(boxes: Sequence[Box]) -> Box:
    def draw(painter: QPainter, x: float, y: float) -> None:
        for box in boxes:
            box.draw(painter, x, y)
            x += box.width

    widths, aboves, belows, _draws = zip(*boxes, strict=True)
    return Box(sum(widths), max(aboves), max(belows), draw)


def _stacked(first: Box, second: Box) -> Box:
    half = (first.above + first.below + _PAD + second.above + second.below) / 2

    def draw(painter: QPainter, x: float, y: float) -> None:
        first.draw(painter, x, y + round(first.above - half))
        second.draw(painter, x, y + round(half - second.below))

    return Box(max(first.width, second.width), half, half, draw)
