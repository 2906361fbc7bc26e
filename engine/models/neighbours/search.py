"""The K nearest training rows and all that tie with the K-th, by the route that suits the shape."""

import threading
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.neighbours.algorithms import (
    BLOCK,
    Differences,
    KdTree,
    Products,
    Scan,
    SearchAlgorithm,
)
from learnscope.engine.models.neighbours.duplicates import Duplicates, find_duplicates
from learnscope.engine.models.neighbours.space import Space
from learnscope.engine.models.neighbours.tally import Near, Values
from learnscope.engine.runtime.progress import blocks

if TYPE_CHECKING:
    from learnscope.engine.models.neighbours.tie_groups import TieGroups

T = TypeVar("T")

SMALL = 2_000
"""Up to this many rows NumPy does it all: loading SciPy or Numba would cost more than it saves."""

_TRIALS = 16
_MOST_LISTED_TIES = 128
_CELLS_WORTH_COMPILING = 50_000


def choose_route(space: Space, rows: int, depth: int) -> type[SearchAlgorithm]:
    """The fastest way to the `depth` nearest of the points that stand for this many `rows`."""
    points, columns = space.points.shape
    # A tree pays while the points far outnumber the corners of the space, and least for Manhattan.
    prunable = (6 if space.metric == "manhattan" else 5) ** columns <= points
    if rows > SMALL and prunable and 16 * depth <= points:
        return KdTree
    if points > SMALL and 128 * depth <= points:
        return Scan
    if space.metric == "euclidean":
        return Products if columns > 3 else Differences
    scan, plain = (each.nanoseconds(points, columns, depth) for each in (Scan, Differences))
    return Scan if points * columns > _CELLS_WORTH_COMPILING and 3 * scan < plain else Differences


class Search:
    """What it builds from the rows it builds once, on first use, and threads may share it."""

    def __init__(self, rows: Space, labels: Ints | None = None) -> None:
        self.rows, self._labels = rows, labels
        self._small = len(rows.points) <= SMALL
        self._built: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    @property
    def nbytes(self) -> int:
        return 3 * self.rows.points.nbytes

    def once(self, key: Hashable, build: Callable[[], T]) -> T:
        with self._lock:
            if key not in self._built:
                self._built[key] = build()
            return self._built[key]

    @property
    def duplicates(self) -> Duplicates | None:
        """How points stand for rows. With None, the points are the rows."""
        if self._small:
            return None
        return self.once("duplicates", lambda: find_duplicates(self.rows, self._labels))

    @property
    def space(self) -> Space:
        if (merged := self.duplicates) is None:
            return self.rows
        rows = self.rows
        return self.once("space", lambda: replace(rows, points=rows.points[merged.firsts]))

    def near(self, query: Floats, k: int) -> Near:
        """The neighbours of one point, with every tie listed."""
        ((_which, near, _is_whole),) = self._deepening(query[None], k, self._enough(k))
        return near

    def voters(self, queries: Floats, k: int, y: Values) -> Iterator[tuple[Ints, Near, Values]]:
        """The numbers of some queries, their neighbours and the `y` of those, until all are done.

        `y` is each point's label or number, and must be the same in every call.
        """
        crowded = self._crowded(k)
        for which, near, is_whole in self._deepening(queries, k, self._usual_depth(k), crowded):
            if is_whole:
                yield which, near, y.take(near.points)
                continue
            is_right, near, values = self._crowds(y).completed(queries[which], near, k)
            if is_right.any():
                yield which[is_right], near.of(is_right), values[is_right]
            left = which[~is_right]
            for some, listed, _is_whole in self._deepening(queries[left], k, crowded):
                yield left[some], listed, y.take(listed.points)

    def nanoseconds(self, k: int) -> float:
        """Roughly how long one query takes, with its vote."""
        depth, (points, columns) = self._usual_depth(k), self.space.points.shape
        crowd = points * (2 + 0.1 * columns) * (depth == self._crowded(k) < points)
        return self._route(depth).nanoseconds(points, columns, depth) + 10 * depth + crowd

    def prunes(self, k: int) -> bool:
        return self._route(self._enough(k)) is KdTree

    def _route(self, depth: int) -> type[SearchAlgorithm]:
        return choose_route(self.space, len(self.rows.points), depth)

    def _enough(self, k: int) -> int:
        """The depth that shows whether the K-th neighbour is tied."""
        return min(k + 1, len(self.space.points))

    def _crowded(self, k: int) -> int:
        """The depth at which a tie that goes on is added up, and no longer listed."""
        depth, points = 2 * k + _MOST_LISTED_TIES, len(self.space.points)
        return points if self._small or 4 * depth > points else depth

    def _crowds(self, y: Values) -> "TieGroups":
        from learnscope.engine.models.neighbours.tie_groups import TieGroups

        counts = self.duplicates.counts if self.duplicates else None
        return self.once("crowds", lambda: TieGroups(self.space, y, counts))

    def _usual_depth(self, k: int) -> int:
        """Ties call for more points than K, and duplicates for fewer. A few trials tell."""

        def tried() -> int:
            trials = self.rows.points[:: len(self.rows.points) // _TRIALS + 1]
            found = self._deepening(trials, k, self._enough(k), self._crowded(k))
            most = max(int(near.group_at(k)[1].max()) for _which, near, _is_whole in found)
            return min(self._enough(most), self._crowded(k))

        return self._enough(k) if self._small else self.once(k, tried)

    def _deepening(
        self, queries: Floats, k: int, depth: int, deepest: int | None = None
    ) -> Iterator[tuple[Ints, Near, bool]]:
        """Look further and further, for the queries whose tie at the K-th distance was cut.

        At the `deepest` it gives up, and says that those ties are not whole.
        """
        space, merged = self.space, self.duplicates
        waiting = np.arange(len(queries))
        while len(waiting):
            kind = self._route(depth)
            route = self.once(kind, partial(kind, space))
            cut = []
            for block in blocks(len(waiting), BLOCK // depth):
                which = waiting[block]
                distances, points = route.nearest(queries[which], depth)
                near = Near(distances, points, merged.counts[points] if merged else None)
                if depth < len(space.points) and not (whole := near.reaches_past(k)).all():
                    if depth == deepest:
                        yield which[~whole], near.of(~whole), False
                    else:
                        cut.append(which[~whole])
                    which, near = which[whole], near.of(whole)
                if len(which):
                    yield which, near, True
            waiting = np.concatenate(cut) if cut else waiting[:0]
            depth = min(4 * depth, deepest or len(space.points))
