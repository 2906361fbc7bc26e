"""Choosing, labelling and painting the ticks of an axis."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QPainter

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.formatting import shortened, with_minus
from learnscope.engine.core.i18n import _
from learnscope.engine.results.result import Axis
from learnscope.gui.plot.date_ticks import date_ticks
from learnscope.gui.style.static_text import StaticText, static_text
from learnscope.gui.style.theme import Theme

TICK_SIZE = 11
_SMALLER_NAME_SIZES = (10, 9)
_OVERHANG = 3
# Qt's painter fails on coordinates that are many orders of magnitude outside the view.
_FARTHEST_SPANS = 1e3


def limits(axis: Axis) -> tuple[float, float]:
    """The axis's range in view coordinates, which are log10 of the data on a log axis."""
    return (math.log10(axis.low), math.log10(axis.high)) if axis.log else (axis.low, axis.high)


def to_view(axis: Axis, values: Any) -> Floats:
    """Map data to view coordinates, clipped to what Qt can paint. The shape is kept."""
    low, high = limits(axis)
    reach = _FARTHEST_SPANS * (high - low)
    return np.clip(np.log10(values) if axis.log else values, low - reach, high + reach)


def from_view(axis: Axis, position: float) -> float:
    """Map one view coordinate back to the data."""
    return 10 ** min(max(position, -300), 300) if axis.log else position


def ticks(
    axis: Axis, low: float, high: float, max_ticks: float, horizontal: bool = True
) -> list[tuple[float, str]]:
    """About `max_ticks` pairs of a position and a label, between two view coordinates."""
    if axis.ticks:
        seen = [(position, text) for position, text in axis.ticks if low <= position <= high]
        seen = seen[:: math.ceil(len(seen) / max((1.5 if horizontal else 4.8) * max_ticks, 1)) or 1]
        max_chars = int(min(max(7 * max_ticks / max(len(seen), 1), 4), 14)) if horizontal else 28
        names = _shorten_names([text for _at, text in seen], max_chars)
        return [(at, name) for (at, _text), name in zip(seen, names, strict=True)]
    if axis.is_date:
        return date_ticks(low, high, max(max_ticks, 2.5))
    start, stop = from_view(axis, low), from_view(axis, high)
    # Each value is read from its decimal digits, so that it prints as exactly those.
    if axis.log and high - low > 0.7:
        mantissas = (1, 2, 5) if 3 * (high - low) <= max_ticks + 1 else (1,)
        decades = range(
            math.floor(low), math.ceil(high) + 1, math.ceil((high - low) / (max_ticks + 1))
        )
        values = [float(f"{m}e{power}") for power in decades for m in mantissas if abs(power) < 300]
    else:
        finest = max(1 if axis.whole else 1e-300, 1e-14 * max(abs(start), abs(stop)))
        least = max((stop - start) / max(max_ticks, 2.5), finest)
        power = math.floor(math.log10(least))
        mantissa = next((m for m in (1, 2, 5) if m * 10.0**power >= least), 10)
        step = mantissa * 10.0**power
        multiples = range(math.floor(start / step), math.ceil(stop / step) + 1)
        values = [float(f"{k * mantissa}e{power}") for k in multiples]
    values = [v for v in values if start <= v <= stop and (not axis.whole or v.is_integer())]
    return [
        (math.log10(value) if axis.log else value, text)
        for value, text in zip(values, _format_numbers(values), strict=True)
    ]


def _shorten_names(names: Sequence[str], max_chars: int) -> list[str]:
    """Cut short at the end, or in the middle if they differ only at the end."""
    heads = [shortened(name, max_chars) for name in names]
    if len(set(heads)) == len(set(names)):
        return heads
    tail = max_chars // 2
    return [n if len(n) <= max_chars else shortened(n, max_chars - tail) + n[-tail:] for n in names]


def _format_numbers(values: Sequence[float]) -> list[str]:
    """With exponents where they are very large or small, unless those save no room."""
    plain = [np.format_float_positional(value, trim="-") for value in values]
    scientific = [
        np.format_float_scientific(value, trim="-", exp_digits=1)
        if value and not 1e-4 <= abs(value) < 1e7
        else text
        for value, text in zip(values, plain, strict=True)
    ]
    shorter = min(plain, scientific, key=lambda texts: max(map(len, texts), default=0))
    return list(map(with_minus, shorter))


class Tick(NamedTuple):
    """A tick at `at`, whose label begins at `start`: pixels from the panel's left or top."""

    at: float
    start: float
    label: StaticText
    font: QFont


def layout_ticks(
    axis: Axis,
    span: tuple[float, float],
    pixels: float,
    theme: Theme,
    horizontal: bool,
    gridded: bool,
) -> list[Tick]:
    """The ticks that fit on an axis `pixels` long, with no label touching another.

    The names of categories take smaller type, if that lets them all show.
    """
    fitting = partial(_fitting_ticks, axis, span, pixels, theme, horizontal, gridded)
    usual, names = fitting(TICK_SIZE), _names_in_view(axis, span)
    if len(usual) >= names:
        return usual
    return next((each for each in map(fitting, _SMALLER_NAME_SIZES) if len(each) == names), usual)


def _names_in_view(axis: Axis, span: tuple[float, float]) -> int:
    """How many categories need a name. Ones that count 1, 2, 3… can be read between labels."""
    names = [text for position, text in axis.ticks if span[0] <= position <= span[1]]
    is_count = all(a.isdecimal() and b == str(int(a[:18]) + 1) for a, b in pairwise(names))
    return 0 if is_count else len(names)


def _fitting_ticks(
    axis: Axis,
    span: tuple[float, float],
    pixels: float,
    theme: Theme,
    horizontal: bool,
    gridded: bool,
    size: int,
) -> list[Tick]:
    (low, high), font = span, theme.font(size)

    def placed(position: float, text: str) -> Tick:
        share, label = (position - low) / (high - low), static_text(text, font)
        at = pixels * (share if horizontal != axis.flipped else 1 - share)
        if not horizontal:
            return Tick(at, at - label.height / 2, label, font)
        # A long label at an end moves inwards, clear of the next panel and of the figure's edge.
        reach = theme.scaled(_OVERHANG)
        start = max(min(at - label.width / 2, pixels + reach - label.width), -reach)
        return Tick(at, start, label, font)

    def are_apart(candidates: Sequence[Tick]) -> bool:
        # A line of type is taller than its letters, so lines may come closer than their height.
        leading = 0.8 if axis.ticks else 0.9
        return all(
            after.start - start
            >= (label.width + theme.scaled(5) if horizontal else leading * label.height)
            for (_at, start, label, _font), after in pairwise(
                sorted(candidates, key=lambda tick: tick.at)
            )
        )

    max_ticks = pixels / theme.scaled(28 if gridded and not horizontal and not axis.ticks else 44)
    while True:
        candidates = [placed(*tick) for tick in ticks(axis, low, high, max_ticks, horizontal)]
        if are_apart(candidates) or max_ticks <= 2.5:
            break
        max_ticks *= 0.75
    # Round steps may leave too few ticks to read the scale by.
    for more in (3, 4, 5, 7, 10):
        if len(candidates) < theme.fewest_ticks and not axis.ticks:
            denser = [placed(*tick) for tick in ticks(axis, low, high, more, horizontal)]
            candidates = (
                denser if len(denser) > len(candidates) and are_apart(denser) else candidates
            )
    return next(candidates[::every] for every in count(1) if are_apart(candidates[::every]))


class AxisPainter:
    """Paints one axis of a panel: its line, its tick labels and its grid lines."""

    def __init__(
        self,
        axis: Axis,
        span: tuple[float, float],
        area: QRectF,
        theme: Theme,
        *,
        horizontal: bool,
        numbered: bool,
        gridded: bool,
    ) -> None:
        self._numbered, self._gridded = numbered, gridded and not axis.ticks
        self._theme, self._area, self._horizontal = theme, area, horizontal
        length = area.width() if horizontal else area.height()
        self._ticks = layout_ticks(axis, span, length, theme, horizontal, gridded)
        self._names = _names_in_view(axis, span)

    def titled(self, title: str) -> str:
        """The axis's title, which says so if some categories have no room for their names."""
        if len(self._ticks) >= self._names:
            return title
        named = _("{shown:,} of {count:,} named").format(shown=len(self._ticks), count=self._names)
        return f"{title} ({named})" if title else named

    def paint(self, painter: QPainter) -> None:
        theme, area = self._theme, self._area
        left, top, right, bottom = area.left(), area.top(), area.right(), area.bottom()
        gap = theme.scaled(5)
        if self._horizontal:
            edge = QLineF(left - 1, bottom, right, bottom)
            grid = [QLineF(left + t.at, top, left + t.at, bottom) for t in self._ticks]
            corners = [QPointF(left + tick.start, bottom + gap) for tick in self._ticks]
        else:
            edge = QLineF(left - 1, top, left - 1, bottom)
            grid = [QLineF(left, top + t.at, right, top + t.at) for t in self._ticks]
            corners = [QPointF(left - gap - t.label.width, top + t.start) for t in self._ticks]
        if self._gridded and grid:
            painter.setPen(QColor(theme.grid))
            painter.drawLines(grid)
        painter.setPen(QColor(theme.border))
        painter.drawLine(edge)
        if self._numbered:
            painter.setPen(QColor(theme.muted))
            for corner, tick in zip(corners, self._ticks, strict=True):
                painter.setFont(tick.font)
                painter.drawStaticText(corner, tick.label.text)
