"""The scores of a grid's cells, and the rules that choose one of them."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.evaluation.estimate import Estimate
from learnscope.engine.evaluation.measures import Measure
from learnscope.engine.models.grid import Grid
from learnscope.engine.settings.fields import Number


@dataclass(frozen=True, eq=False)
class GridScores:
    """Each cell's estimated `value`, its standard error and its `training` score: (cells,).

    `estimates` are those along each of the grid's paths, as far as the search has come. The other
    cells are NaN.
    """

    grid: Grid
    measure: Measure
    value: Floats
    errors: Floats
    training: Floats
    estimates: tuple[Estimate, ...]

    @property
    def is_complete(self) -> bool:
        return len(self.estimates) == len(self.grid.paths)

    @property
    def best(self) -> int:
        """The cell with the best estimate: the first, of those equal but for rounding."""
        return int(np.argmax(self._ties_with_best))

    @property
    def simplest(self) -> int | None:
        """The simplest cell within one standard error of the best, if the best has such an error.

        That is the least flexible in the grid's first setting, then in its second, and so on.
        Settings that do not govern flexibility are skipped, and the estimate breaks ties.
        """
        losses, best, grid = self._losses, self.best, self.grid
        if np.isnan(self.errors[best]):
            return None
        close = np.flatnonzero(losses <= losses[best] + self.errors[best])
        places = np.unravel_index(close, grid.shape) if grid.axes else ()
        flexibility = [
            place * grid.model.flexibility_sign(axis.key)
            for axis, place in zip(grid.axes, places, strict=True)
        ]
        return int(close[np.lexsort([losses[close], *reversed(flexibility)])[0]])

    def chosen(self, rule: str) -> int:
        """The cell for the rule "best" or "simplest". With no standard error, both are the best."""
        simplest = self.simplest if rule == "simplest" else None
        return self.best if simplest is None else simplest

    def edges(self, rows: int, columns: int) -> dict[str, int]:
        """The settings whose best value is the grid's lowest (−1) or highest (1), and could go on.

        A best that ties with a cell further in is on a plateau, and not at an edge.
        """
        grid, edges = self.grid, dict[str, int]()
        ties = np.argwhere(self._ties_with_best.reshape(grid.shape)).T
        for axis, places in zip(grid.axes, ties, strict=True):
            kind, value = grid.kinds[axis.key], axis.values[places[0]]
            if not isinstance(kind, Number) or value is None or np.ptp(places):
                continue
            first, last = axis.values[0], axis.values[-1]
            most = min(kind.high, grid.model.largest_useful(axis.key, rows, columns))
            if kind.low < value == first != last:
                edges[axis.key] = -1
            elif first < value == last < most:
                edges[axis.key] = 1
        return edges

    @property
    def _losses(self) -> Floats:
        return np.nan_to_num(self.measure.sign * self.value, nan=np.inf)

    @property
    def _ties_with_best(self) -> Bools:
        losses = self._losses
        return np.asarray(losses <= losses.min() + 1e-12 * abs(losses.min()))
