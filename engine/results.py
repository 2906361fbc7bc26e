"""What a study gives back: an immutable snapshot that the window and every export draw alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.marks import Mark
from engine.settings import Changes

Cell = float | int | str | None
"""None, or NaN, is a quantity that is undefined."""


@dataclass(frozen=True)
class Axis:
    """`ticks` replaces the numbered ticks with text at given positions."""

    label: str
    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    flipped: bool = False
    whole: bool = False
    ticks: tuple[tuple[float, str], ...] = ()


def padded(values: Floats | Sequence[float], share: float = 0.05) -> tuple[float, float]:
    """A range with room around the values, never of zero width."""
    low, high = float(np.min(values)), float(np.max(values))
    size = max(abs(low), abs(high))
    margin = (high - low) * share if high - low > 1e-12 * size else max(size / 10, 0.5)
    return low - margin, high + margin


@dataclass(frozen=True)
class Press:
    """Where a plot was pressed, and how far the pointer reaches along each axis."""

    x: float
    y: float
    reach_x: float
    reach_y: float

    def nearest(self, points: Floats) -> int | None:
        """The row of the nearest of these (x, y) points, if it is within reach."""
        gaps = np.hypot(*((points - (self.x, self.y)) / (self.reach_x, self.reach_y)).T)
        return int(np.nanargmin(gaps)) if (gaps <= 1).any() else None


Drag = Callable[[Press], Changes]
"""The changes to the settings for each place that the pointer is dragged to."""

Grab = Callable[[Press], Drag | None]
"""What a press takes hold of. With None, the press pans the plot."""


@dataclass(frozen=True, eq=False)
class Facet:
    title: str
    marks: Sequence[Mark]


@dataclass(frozen=True, eq=False)
class Plot:
    """One figure. With `facets` it has several panels, which share the axes and `marks`."""

    key: str
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    _: KW_ONLY
    facets: Sequence[Facet] = ()
    equal_scales: bool = False
    grab: Grab | None = None

    @property
    def panels(self) -> list[Facet]:
        facets = self.facets or [Facet("", ())]
        return [Facet(facet.title, [*facet.marks, *self.marks]) for facet in facets]


@dataclass(frozen=True, eq=False)
class Column:
    """`digits` is the number of significant digits shown of the largest value."""

    key: str
    label: str
    cells: Sequence[Cell] | Floats | Ints
    digits: int = 4


@dataclass(frozen=True, eq=False)
class Table:
    """`name` is a word or two for a tab, where several tables share one place."""

    key: str
    title: str
    columns: Sequence[Column]
    name: str = ""

    def __len__(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(map(plain, column.cells) for column in self.columns), strict=True))


@dataclass(frozen=True)
class Value:
    """A number that sums up a result. `help` says what it is, or why it is undefined."""

    key: str
    label: str
    value: Cell
    _: KW_ONLY
    help: str = ""
    digits: int = 3
    headline: bool = True


@dataclass(frozen=True)
class Note:
    """`actions` names commands of the window that the note offers as buttons."""

    text: str
    actions: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Result:
    """The first plot is the main one."""

    values: Sequence[Value]
    plots: Sequence[Plot]
    tables: Sequence[Table] = ()
    notes: Sequence[Note] = ()

    def plot(self, key: str) -> Plot:
        return next(plot for plot in self.plots if plot.key == key)

    def table(self, key: str) -> Table:
        return next(table for table in self.tables if table.key == key)

    def json(self) -> dict[str, Any]:
        return {
            "values": {value.key: plain(value.value) for value in self.values},
            "tables": {table.key: _records(table) for table in self.tables},
            "notes": [note.text for note in self.notes],
        }


def _records(table: Table) -> list[dict[str, Cell]]:
    keys = [column.key for column in table.columns]
    return [dict(zip(keys, row, strict=True)) for row in table.rows()]


def plain(cell: Any) -> Cell:
    """A cell as a built-in value, with None for anything that is not finite."""
    cell = cell.item() if isinstance(cell, np.generic) else cell
    return None if isinstance(cell, float) and not np.isfinite(cell) else cell
