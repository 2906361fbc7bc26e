"""Quiet axes: few ticks, plain numbers and a faint grid."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from engine.arrays import Floats
from engine.formatting import shortened
from engine.results import Axis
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


def _number(value: float) -> str:
    rounded = float(f"{value:.12g}")
    if rounded and not 1e-4 <= abs(rounded) < 1e7:
        return np.format_float_scientific(rounded, trim="-", exp_digits=1).replace("-", "−")
    return f"{rounded:.12g}".replace("-", "−")


class AxisItem(pg.AxisItem):
    def __init__(self, side: Literal["left", "bottom"], theme: Theme) -> None:
        super().__init__(side, pen=theme.border, textPen=theme.muted, tickPen=theme.grid)
        self.setStyle(tickFont=theme.font(TICK_SIZE), tickTextOffset=theme.scaled(5))
        self.setStyle(tickLength=0, tickAlpha=255)
        self._scale = theme.scale
        self.setZValue(-1000)
        self.axis = Axis("", 0, 1)
        self._texts: dict[float, str] = {}

    def show_axis(self, axis: Axis, numbered: bool, grid: bool) -> None:
        if (axis, numbered, grid) != (self.axis, self.style["showValues"], bool(self.grid)):
            self.axis = axis
            self.style["showValues"] = numbered
            self.setGrid(255 if grid else False)

    def labelled(self, pixels: float) -> list[tuple[float, str]]:
        room = self._scale * (28 if self.orientation == "left" and self.grid else 44)
        return ticks(
            self.axis, min(self.range), max(self.range), pixels / room, self.orientation == "bottom"
        )

    def boundingRect(self) -> QRectF:
        # pyqtgraph drops a number that would stick out, as those at the ends do.
        return super().boundingRect().adjusted(-45, -15, 45, 15)

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        self._texts = dict(self.labelled(pixels))
        return [(1.0, list(self._texts))]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [self._texts[value] for value in values]
