"""A plot's numbers as a table."""

import codecs
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.formatting import Cell
from learnscope.engine.core.naming import first_free
from learnscope.engine.export.tables import WRITERS
from learnscope.engine.results.dates import date_cells
from learnscope.engine.results.marks import Boxes, Mark, Numbers
from learnscope.engine.results.result import Axis, Column, Plot, Table
from learnscope.engine.runtime.progress import Task

_HEIGHTS = ("low", "q1", "median", "q3", "high", "end")
_RESERVED_IN_R = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_[a-z]+_)?"
)


def numbers_file(plot: Plot, suffix: str) -> Task[bytes]:
    """A plot's numbers in a format. Programs get plain names, and pages get the plot's labels."""
    table = plot_table(plot)
    if suffix in ("csv", "xlsx"):
        named = zip(table.columns, plain_names(c.key for c in table.columns), strict=True)
        table = replace(table, columns=[replace(column, label=name) for column, name in named])
    return without_needless_mark((yield from WRITERS[suffix](table)))


def without_needless_mark(content: bytes) -> bytes:
    """Some programs take the byte-order mark for part of the first name, and ASCII needs none."""
    unmarked = content.removeprefix(codecs.BOM_UTF8)
    return unmarked if unmarked.isascii() else content


def plain_names(keys: Iterable[str]) -> list[str]:
    """Distinct names of letters, digits and underscores, which R's `make.names` leaves alone."""
    names: dict[str, None] = {}
    for key in keys:
        name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", key)).strip("_")
        name = name if name[:1].isalpha() else f"x{name}"
        name += "_" if _RESERVED_IN_R.fullmatch(name) else ""
        names[first_free(name, f"{name}_{{}}".format, lambda each: each not in names)] = None
    return list(names)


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
