"""Quiet axes: few ticks, plain numbers and a faint grid."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from engine.arrays import Floats
from engine.formatting import shortened, with_minus
from engine.results import Axis
from gui.lettering import lettered
from gui.theme import Theme

TICK_SIZE = 11
# Qt's painter fails on coordinates that are many orders of magnitude outside the view.
_FARTHEST_SPANS = 1e3


def limits(axis: Axis) -> tuple[float, float]:
    """The axis's range in drawing coordinates, which are logarithms on a log axis."""
    return (math.log10(axis.low), math.log10(axis.high)) if axis.log else (axis.low, axis.high)


def to_view(axis: Axis, values: Any) -> Floats:
    low, high = limits(axis)
    reach = _FARTHEST_SPANS * (high - low)
    return np.clip(np.log10(values) if axis.log else values, low - reach, high + reach)


def from_view(axis: Axis, position: float) -> float:
    return 10 ** min(max(position, -300), 300) if axis.log else position


def ticks(
    axis: Axis, low: float, high: float, most: float, across: bool = True
) -> list[tuple[float, str]]:
    """At most about `most` labelled positions between two drawing coordinates."""
    if axis.ticks:
        seen = [(position, text) for position, text in axis.ticks if low <= position <= high]
        seen = seen[:: math.ceil(len(seen) / max((1.5 if across else 3.4) * most, 1)) or 1]
        room = int(min(max(7 * most / max(len(seen), 1), 4), 14)) if across else 24
        return [(at, shortened(text, room)) for at, text in seen]
    start, stop = from_view(axis, low), from_view(axis, high)
    if axis.log and high - low > 0.7:
        mantissas = (1, 2, 5) if 3 * (high - low) <= most + 1 else (1,)
        decades = range(math.floor(low), math.ceil(high) + 1, math.ceil((high - low) / (most + 1)))
        values = [m * 10.0**decade for decade in decades for m in mantissas if abs(decade) < 300]
    else:
        least = max((stop - start) / max(most, 2.5), 1 if axis.whole else 1e-300)
        decade = 10.0 ** math.floor(math.log10(least))
        step = next(m * decade for m in (1, 2, 5, 10) if m * decade >= least)
        values = [k * step for k in range(math.ceil(start / step), math.floor(stop / step) + 1)]
    return [
        (math.log10(value) if axis.log else value, _number(value))
        for value in values
        if start <= value <= stop and (not axis.whole or float(value).is_integer())
    ]


def labelled(
    axis: Axis, span: tuple[float, float], pixels: float, theme: Theme, across: bool, gridded: bool
) -> list[tuple[float, str]]:
    """The ticks that so many pixels have room for."""
    room = theme.scaled(28 if gridded and not across and not axis.ticks else 44)
    return ticks(axis, *span, pixels / room, across)


def _number(value: float) -> str:
    rounded = float(f"{value:.12g}")
    if rounded and not 1e-4 <= abs(rounded) < 1e7:
        return with_minus(np.format_float_scientific(rounded, trim="-", exp_digits=1))
    return with_minus(f"{rounded:.12g}")


class Ruler:
    """One axis of a panel: its line, its numbers and its half of the grid."""

    def __init__(
        self,
        axis: Axis,
        span: tuple[float, float],
        area: QRectF,
        theme: Theme,
        *,
        across: bool,
        numbered: bool,
        gridded: bool,
    ) -> None:
        self._numbered, self._gridded = numbered, gridded and not axis.ticks
        self._theme, self._area, self._across = theme, area, across
        self._font = theme.font(TICK_SIZE)
        length, (low, high) = area.width() if across else area.height(), span
        self._ticks = []
        for position, text in labelled(axis, span, length, theme, across, gridded):
            share = (position - low) / (high - low)
            share = share if across != axis.flipped else 1 - share
            pixel = (area.left() if across else area.top()) + share * length
            self._ticks.append((pixel, lettered(text, self._font)))

    def paint(self, painter: QPainter) -> None:
        theme, area = self._theme, self._area
        left, top, right, bottom = area.left(), area.top(), area.right(), area.bottom()
        gap = theme.scaled(5)
        if self._across:
            edge = QLineF(left - 1, bottom, right, bottom)
            grid = [QLineF(x, top, x, bottom) for x, _words in self._ticks]
            corners = [QPointF(x - words.width / 2, bottom + gap) for x, words in self._ticks]
        else:
            edge = QLineF(left - 1, top, left - 1, bottom)
            grid = [QLineF(left, y, right, y) for y, _words in self._ticks]
            corners = [QPointF(left - gap - w.width, y - w.height / 2) for y, w in self._ticks]
        if self._gridded and grid:
            painter.setPen(QColor(theme.grid))
            painter.drawLines(grid)
        painter.setPen(QColor(theme.border))
        painter.drawLine(edge)
        if self._numbered:
            painter.setFont(self._font)
            painter.setPen(QColor(theme.muted))
            for corner, (_pixel, words) in zip(corners, self._ticks, strict=True):
                painter.drawStaticText(corner, words.text)
