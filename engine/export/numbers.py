"""A plot's numbers as a table."""

import numpy as np
from numpy.typing import NDArray

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.formatting import Cell
from learnscope.engine.results.dates import date_cells
from learnscope.engine.results.marks import Boxes, Mark, Numbers
from learnscope.engine.results.result import Axis, Column, Plot, Table

_HEIGHTS = ("low", "q1", "median", "q3", "high", "end")


def plot_table(plot: Plot) -> Table:
    """Everything that an exported plot draws, one row for each point."""
    if plot.numbers is not None:
        return plot.numbers() if callable(plot.numbers) else plot.numbers
    series = [
        {
            **({"panel": facet.title} if plot.facets else {}),
            "series": mark.label or mark.key,
            **_as_on_axes(mark, numbers, facet.x or plot.x, facet.y or plot.y),
        }
        for facet in plot.for_export().panels
        for mark in facet.marks
        if (numbers := mark.numbers())
    ]
    axes = {"x": plot.x, "y": plot.y}
    names = [name for each in series for name in each]
    first = [name for name in ("panel", "series", "x", "y") if name in names]
    cells: dict[str, list[Cell]] = {name: [] for name in first + names}
    for each in series:
        length = max((len(v) for v in each.values() if isinstance(v, np.ndarray)), default=1)
        for name, values in cells.items():
            value = each.get(name, "")
            values += value.tolist() if isinstance(value, np.ndarray) else [value] * length
    labels = {name: axis.label or name for name, axis in axes.items()}
    columns = [Column(name, labels.get(name, name), values) for name, values in cells.items()]
    return Table(plot.key, plot.title, columns)


def _as_on_axes(mark: Mark, numbers: Numbers, x: Axis, y: Axis) -> Numbers:
    """With levels and dates in place of their positions."""
    heights = x if isinstance(mark, Boxes) and mark.horizontal else y
    axes = {"x": x, "from": x, "to": x, "y": y} | dict.fromkeys(_HEIGHTS, heights)
    return _with_levels(numbers, {"x": x, "y": y}) | {
        name: np.array(date_cells(np.atleast_1d(numbers[name])), dtype=object)
        for name, axis in axes.items()
        if axis.is_date and name in numbers
    }


def _with_levels(numbers: Numbers, axes: dict[str, Axis]) -> Numbers:
    """With names in place of positions along an axis of levels."""
    return numbers | {
        name: _nearest_tick(axis, numbers[name])
        for name, axis in axes.items()
        if axis.ticks and isinstance(numbers.get(name), np.ndarray)
    }


def _nearest_tick(axis: Axis, x: Floats) -> NDArray[np.str_]:
    positions, texts = map(np.array, zip(*axis.ticks, strict=True))
    return texts[np.searchsorted((positions[1:] + positions[:-1]) / 2, x)]
