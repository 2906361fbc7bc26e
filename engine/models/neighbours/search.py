"""The K nearest training rows and all that tie with the K-th, by the fastest algorithm."""

import threading
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.neighbours.algorithms import (
    BLOCK,
    BruteForce,
    CompiledScan,
    KdTree,
    MatrixProduct,
    SearchAlgorithm,
    Shortlist,
)
from learnscope.engine.models.neighbours.duplicates import Duplicates, find_duplicates
from learnscope.engine.models.neighbours.space import Space
from learnscope.engine.models.neighbours.tie_groups import TieGroups
from learnscope.engine.models.neighbours.votes import NearestPoints, Values
from learnscope.engine.runtime.progress import blocks

T = TypeVar("T")

SMALL = 2_000
"""Up to this many rows NumPy does it all: loading SciPy or Numba would cost more than it saves."""

_TRIALS = 16
_MOST_LISTED_TIES = 128
_CELLS_WORTH_COMPILING = 50_000


def choose_algorithm(space: Space, rows: int, depth: int) -> type[SearchAlgorithm]:
    """The fastest way to the `depth` nearest of the points that stand for this many `rows`."""
    points, columns = space.points.shape
    # A tree pays while the points far outnumber the corners of the space, and least for Manhattan.
    prunable = (6 if space.metric == "manhattan" else 5) ** columns <= points
    if rows > SMALL and prunable and 16 * depth <= points:
        return KdTree
    if points > SMALL and 128 * depth <= points:
        return Shortlist if space.metric == "euclidean" else CompiledScan
    if space.metric == "euclidean":
        return MatrixProduct if columns > 3 else BruteForce
    scan, plain = (each.nanoseconds(points, columns, depth) for each in (CompiledScan, BruteForce))
    return (
        CompiledScan
        if points * columns > _CELLS_WORTH_COMPILING and 3 * scan < plain
        else BruteForce
    )


class NeighbourSearch:
    """Finds neighbours among the training `rows`. Threads may share it.

    Indexes are built on first use. A depth is how many nearest points are fetched for a query.
    """

    def __init__(self, rows: Space, labels: Ints | None = None) -> None:
        self.rows, self._labels = rows, labels
        self._small = len(rows.points) <= SMALL
        self._built: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        """A lock cannot be pickled, and all that was built can be built again."""
        return NeighbourSearch, (self.rows, self._labels)

    @property
    def nbytes(self) -> int:
        return 3 * self.rows.points.nbytes

    def once(self, key: Hashable, build: Callable[[], T]) -> T:
        """The value under `key`, built by the first thread that asks for it."""
        with self._lock:
            if key not in self._built:
                self._built[key] = build()
            return self._built[key]

    @property
    def duplicates(self) -> Duplicates | None:
        """Equal rows merged into points, or None if each row is a point."""
        if self._small:
            return None
        return self.once("duplicates", lambda: find_duplicates(self.rows, self._labels))

    @property
    def space(self) -> Space:
        """The points that are searched."""
        if (merged := self.duplicates) is None:
            return self.rows
        rows = self.rows
        return self.once("space", lambda: replace(rows, points=rows.points[merged.firsts]))

    def near(self, query: Floats, k: int) -> NearestPoints:
        """The neighbours of one point, with every tie listed."""
        ((_which, near, _is_complete),) = self._search_past_ties(
            query[None], k, self._least_depth(k)
        )
        return near

    def with_responses(
        self, queries: Floats, k: int, y: Values
    ) -> Iterator[tuple[Ints, NearestPoints, Values]]:
        """Batches of the queries' indices, their neighbours, and those neighbours' `y`.

        `y` is each point's label or number, and must be the same in every call.
        """
        limit = self._listing_limit(k)
        for which, near, is_complete in self._search_past_ties(
            queries, k, self._usual_depth(k), limit
        ):
            if is_complete:
                yield which, near, y.take(near.points)
                continue
            is_real_tie, near, values = self._tie_groups(y).completed(queries[which], near, k)
            if is_real_tie.any():
                yield which[is_real_tie], near.of(is_real_tie), values[is_real_tie]
            left = which[~is_real_tie]
            for some, listed, _is_complete in self._search_past_ties(queries[left], k, limit):
                yield left[some], listed, y.take(listed.points)

    def nanoseconds(self, k: int) -> float:
        """Roughly how long one query takes, with its vote."""
        depth, (points, columns) = self._usual_depth(k), self.space.points.shape
        adding_ties = points * (2 + 0.1 * columns) * (depth == self._listing_limit(k) < points)
        return self._algorithm(depth).nanoseconds(points, columns, depth) + 10 * depth + adding_ties

    def prunes(self, k: int) -> bool:
        """Whether a KD-tree skips most distances."""
        return self._algorithm(self._least_depth(k)) is KdTree

    def _algorithm(self, depth: int) -> type[SearchAlgorithm]:
        return choose_algorithm(self.space, len(self.rows.points), depth)

    def _least_depth(self, k: int) -> int:
        """The depth that shows whether the K-th neighbour is tied."""
        return min(k + 1, len(self.space.points))

    def _listing_limit(self, k: int) -> int:
        """The depth at which a tie that goes on is added up, and no longer listed."""
        depth, points = 2 * k + _MOST_LISTED_TIES, len(self.space.points)
        return points if self._small or 4 * depth > points else depth

    def _tie_groups(self, y: Values) -> TieGroups:
        counts = self.duplicates.counts if self.duplicates else None
        return self.once("tie groups", lambda: TieGroups(self.space, y, counts))

    def _usual_depth(self, k: int) -> int:
        """Ties call for more points than K, and duplicates for fewer. A few trials tell."""

        def by_trial() -> int:
            trials = self.rows.points[:: len(self.rows.points) // _TRIALS + 1]
            batches = self._search_past_ties(
                trials, k, self._least_depth(k), self._listing_limit(k)
            )
            most = max(int(near.group_at(k)[1].max()) for _which, near, _is_complete in batches)
            return min(self._least_depth(most), self._listing_limit(k))

        return self._least_depth(k) if self._small else self.once(k, by_trial)

    def _search_past_ties(
        self, queries: Floats, k: int, depth: int, deepest: int | None = None
    ) -> Iterator[tuple[Ints, NearestPoints, bool]]:
        """Batches of queries' indices, their neighbours, and whether all ties are listed.

        The depth grows for the queries whose tie at the K-th distance was cut, up to `deepest`.
        """
        space, merged = self.space, self.duplicates
        waiting = np.arange(len(queries))
        while len(waiting):
            kind = self._algorithm(depth)
            algorithm = self.once(kind, partial(kind, space))
            cut = []
            for block in blocks(len(waiting), BLOCK // depth):
                which = waiting[block]
                distances, points = algorithm.nearest(queries[which], depth)
                near = NearestPoints(distances, points, merged.counts[points] if merged else None)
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
