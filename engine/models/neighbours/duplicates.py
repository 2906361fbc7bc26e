"""Equal training rows, merged into one point so that heavy ties cost no more than none."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.neighbours.space import Space


@dataclass(frozen=True, eq=False)
class Duplicates:
    """Point i stands for the `counts[i]` training rows that begin at `rows[starts[i]]`."""

    rows: Ints
    starts: Ints
    counts: Ints

    @property
    def firsts(self) -> Ints:
        return self.rows[self.starts]

    def means(self, values: Floats) -> Floats:
        return np.add.reduceat(values[self.rows], self.starts) / self.counts

    def some_rows(self, points: Ints, taken: Ints) -> Ints:
        """The first `taken[i]` rows of each `points[i]`, end to end."""
        shifts = np.repeat(self.starts[points] - (np.cumsum(taken) - taken), taken)
        return self.rows[shifts + np.arange(len(shifts))]


def find_duplicates(space: Space, labels: Ints | None) -> Duplicates | None:
    """Rows that are equal, labels included, or None if no two are."""
    # Sorting along an arbitrary direction brings equal rows together. An unequal row that lands
    # between them only leaves two points where one would do, and those tie.
    direction = np.random.default_rng(0).uniform(1, 2, len(space.units)) / space.units
    keys = np.einsum("ij,j->i", space.points, direction)
    if np.diff(np.sort(keys)).all():
        return None
    rows = np.argsort(keys, kind="stable") if labels is None else np.lexsort((labels, keys))
    ordered = space.points.take(rows, axis=0)
    differs = (ordered[1:] != ordered[:-1]).any(axis=1)
    if labels is not None:
        differs |= np.diff(labels[rows]) != 0
    if differs.all():
        return None
    starts = np.flatnonzero(np.append(True, differs))
    return Duplicates(rows, starts, np.diff(starts, append=len(rows)))
