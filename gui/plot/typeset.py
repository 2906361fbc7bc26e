"""Typesetting quotients and roots, quickly enough to redo them at every move of a slider."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QFontMetricsF, QPainter

from engine.marks import Over, Root, Term

_PAD = 2.0


@dataclass(frozen=True)
class Box:
    """Its size to the right of, above and below a point on the line of the fraction bars."""

    width: float
    above: float
    below: float
    draw: Callable[[QPainter, QPointF], None]


def typeset(term: Term, metrics: QFontMetricsF) -> Box:
    if isinstance(term, str):
        half, drop = metrics.height() / 2, QPointF(0, metrics.capHeight() / 2)
        width = metrics.horizontalAdvance(term)
        return Box(width, half, half, lambda painter, at: painter.drawText(at + drop, term))
    if isinstance(term, Over):
        return _fraction(typeset(term.top, metrics), typeset(term.bottom, metrics))
    if isinstance(term, Root):
        return _root(typeset(term.inside, metrics))
    return _side_by_side([typeset(part, metrics) for part in term])


def _fraction(top: Box, bottom: Box) -> Box:
    width = max(top.width, bottom.width) + 2 * _PAD

    def draw(painter: QPainter, at: QPointF) -> None:
        top.draw(painter, at + QPointF((width - top.width) / 2, -top.below - 1))
        bottom.draw(painter, at + QPointF((width - bottom.width) / 2, bottom.above + _PAD))
        painter.drawLine(QLineF(at, at + QPointF(width, 0)))

    return Box(width, top.above + top.below + 1, bottom.above + bottom.below + _PAD, draw)


def _root(inside: Box) -> Box:
    sign, roof = 10.0, -inside.above - 1
    strokes = [(0, 2), (2.5, 0), (5, inside.below - 1), (8, roof), (sign + inside.width + 1, roof)]

    def draw(painter: QPainter, at: QPointF) -> None:
        painter.drawPolyline([at + QPointF(x, y) for x, y in strokes])
        inside.draw(painter, at + QPointF(sign, 0))

    return Box(sign + inside.width + 1, _PAD - roof, inside.below, draw)


def _side_by_side(boxes: list[Box]) -> Box:
    def draw(painter: QPainter, at: QPointF) -> None:
        for box in boxes:
            box.draw(painter, at)
            at = at + QPointF(box.width, 0)

    above, below = max(box.above for box in boxes), max(box.below for box in boxes)
    return Box(sum(box.width for box in boxes), above, below, draw)
