"""The parts of a plot of rows that every study draws the same way."""

import math
from collections.abc import Sequence

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import Mark, Points
from learnscope.engine.results.result import Axis, padded

MOST_POINTS = 4_000


def drawn_rows(*coordinates: Floats, most: int = MOST_POINTS) -> Ints:
    """All rows, or a fixed sample of a large table that keeps the extremes of each coordinate."""
    count = len(coordinates[0])
    if count <= most:
        return np.arange(count)
    sample = np.random.default_rng(0).choice(count, most, replace=False)
    return np.unique(np.concatenate([sample, *map(_extremes, coordinates)]))


def _extremes(values: Floats) -> Ints:
    """The rows of the ten least and the ten greatest values. Missing ones sort after those."""
    end = max(len(values) - int(np.isnan(values).sum()), 20)
    order = np.argpartition(values, [10, end - 10, end - 1])
    return np.concatenate([order[:10], order[end - 10 : end]])


def sample_caption(drawn: int, count: int) -> str:
    """A caption if only `drawn` of the `count` rows are plotted, or else empty."""
    if drawn == count:
        return ""
    return _("{drawn:,} of {count:,} rows are drawn.").format(drawn=drawn, count=count)


def point_size(count: int) -> float:
    """Smaller points where there are many."""
    return 7 if count <= 1_000 else 4


def class_points(
    points: Floats, labels: Ints, names: Sequence[str], size: float, rows: Ints | None = None
) -> list[Mark]:
    """One mark for each class, from `points` (rows, 2). `rows` are numbers to show on hover."""
    return [
        Points(
            f"class {label}",
            points[labels == label, 0],
            points[labels == label, 1],
            size=size,
            colour=label,
            label=name,
            rows=None if rows is None else rows[labels == label],
        )
        for label, name in enumerate(names)
    ]


def axis_for(
    name: str, values: Floats, levels: Sequence[str] | None = None, is_date: bool = False
) -> Axis:
    """An axis that spans the values, or has a tick for each level."""
    if levels is None:
        low, high = padded(values if len(values) else [0, 1])
        if is_date and len(values) and not np.ptp(values):
            low, high = values[0] - 1, values[0] + 1
        return Axis(name, low, high, is_date=is_date)
    ticks = tuple((float(code), level) for code, level in enumerate(levels))
    return Axis(name, -0.5, max(len(levels), 1) - 0.5, ticks=ticks)


def dragged_to(value: float, reach: float) -> float:
    """Where the pointer is, with no more digits than a pointer of this reach can mean."""
    return round(value, 1 - math.floor(math.log10(reach)))


def jittered(values: Floats, is_categorical: bool, stream: int = 0) -> Floats:
    """Spread the points of each level a little, so that they do not hide one another."""
    if not is_categorical:
        return values
    return values + np.random.default_rng(stream).uniform(-0.2, 0.2, len(values))
