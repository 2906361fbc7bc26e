"""Ties too large to list: those rows are added up in one pass, and vote as one point a class."""

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.models.neighbours.space import NORMS, Space
from learnscope.engine.models.neighbours.votes import TIE, NearestPoints, Values


class TieGroups:
    """Totals by class of the points that tie with a query's K-th neighbour.

    `y` is each point's label (uint8) or number, and `counts` how many rows it stands for.
    """

    def __init__(self, space: Space, y: Values, counts: Ints | None) -> None:
        self._space, self._y = space, y
        self._has_classes = y.dtype == np.uint8
        self._labels = y if self._has_classes else np.zeros(len(y), dtype=np.uint8)
        rows = np.ones(len(y)) if counts is None else counts.astype(float)
        self._amounts = np.column_stack([rows, rows * y])
        self._columns = np.ascontiguousarray(space.points.T, dtype=float)

    def completed(
        self, queries: Floats, cut: NearestPoints, k: int
    ) -> tuple[Bools, NearestPoints, Values]:
        """Complete the neighbours `cut` short within the tie at the K-th distance.

        Returns whether each query's tie is real and not due to rounding, the neighbours with one
        point a class for the tie, and their `y`.
        """
        from learnscope.engine.models.neighbours.kernels import add_up_ties

        space, (start, _stop, _filled) = self._space, cut.group_at(k)
        level = space.distances(queries, cut.points[:, -1])
        totals = np.zeros((len(queries), int(self._labels.max()) + 1, 2))
        nearer = add_up_ties(
            np.ascontiguousarray(queries, dtype=float), self._columns, 1 / space.units,
            NORMS[space.metric], level * (1 - TIE), level / (1 - TIE), self._labels, self._amounts,
            totals,
        )  # fmt: skip
        sizes, sums = totals.transpose(2, 0, 1)
        is_listed = np.arange(cut.points.shape[1]) < start[:, None]
        counts = np.hstack([is_listed * (1 if cut.counts is None else cut.counts), sizes])
        distances = np.repeat(level[:, None], counts.shape[1], axis=1)
        np.copyto(distances[:, : is_listed.shape[1]], cut.distances, where=is_listed)
        labels = np.broadcast_to(np.arange(sizes.shape[1], dtype=np.uint8), sizes.shape)
        y = np.hstack([self._y[cut.points], labels if self._has_classes else sums / sizes])
        near = NearestPoints(distances, np.zeros(counts.shape, dtype=int), counts.astype(int))
        return (nearer == start) & (counts.sum(axis=1) >= k), near, y
