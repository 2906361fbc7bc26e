"""Ways to find the nearest points. They differ in speed alone."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.neighbours.space import (
    NORMS,
    Space,
    point_factors,
    query_factors,
    squared_lengths,
)
from learnscope.engine.models.neighbours.votes import TIE
from learnscope.engine.runtime.progress import blocks

BLOCK = 16_000
"""Distances handled at a time: few enough to stay in the processor's cache."""


class SearchAlgorithm(ABC):
    """A way to find the points of a space that are nearest to each query."""

    def __init__(self, space: Space) -> None:
        self.space = space

    @abstractmethod
    def nearest(self, queries: Floats, depth: int) -> tuple[Floats, Ints]:
        """The distances and numbers of the `depth` nearest points, shaped (queries, depth).

        If points are left out, then nothing is promised of those that tie with the last.
        """

    @staticmethod
    @abstractmethod
    def nanoseconds(points: int, columns: int, depth: int) -> float:
        """Roughly how long one query takes."""


class BruteForce(SearchAlgorithm):
    """Every distance, one column at a time."""

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self._columns = np.ascontiguousarray(space.points.T)

    def nearest(self, queries: Floats, depth: int) -> tuple[Floats, Ints]:
        at_once = BLOCK // len(self.space.points)
        nearest, points = _smallest(self._separations, queries, depth, at_once)
        return (
            np.sqrt(nearest, out=nearest) if self.space.metric == "euclidean" else nearest
        ), points

    def _separations(self, queries: Floats) -> Floats:
        """Distances, squared if Euclidean."""
        size = np.square if self.space.metric == "euclidean" else np.abs
        combine = np.maximum if self.space.metric == "chebyshev" else np.add
        total = np.zeros((len(queries), len(self.space.points)))
        gaps = np.empty_like(total)
        for query, column, unit in zip(queries.T, self._columns, self.space.units, strict=True):
            np.subtract(query[:, None], column, out=gaps)
            if unit != 1:
                gaps *= 1 / unit
            combine(total, size(gaps, out=gaps), out=total)
        return total

    @staticmethod
    def nanoseconds(points: int, columns: int, depth: int) -> float:
        return points * (3 + 1.5 * columns)


class ScaledSearch(SearchAlgorithm):
    """A search on scaled coordinates, whose rounding is repaired wherever it could matter."""

    @abstractmethod
    def estimate(self, scaled: Floats, depth: int) -> tuple[Floats, Ints]:
        """As `nearest`, but for scaled queries, and with distances that may be a little off."""

    def nearest(self, queries: Floats, depth: int) -> tuple[Floats, Ints]:
        scaled, columns = self.space.scaled(queries), queries.shape[1]
        distances, points = self.estimate(scaled, depth)
        # A squared distance d² is off by at most (columns + 4)·(ε/2)·(|q| + |x|)², and |x| is at
        # most |q| + d. The part of that which grows with d² is far too small to break a tie.
        slack = 4 * (columns + 4) * np.finfo(float).eps * squared_lengths(scaled)[:, None]
        left_out = np.sqrt(np.maximum(distances[:, -1:] ** 2 - slack, 0))
        query, place = np.nonzero(distances < np.sqrt(slack / (TIE / 10)))
        for block in blocks(len(query), 4 * BLOCK // columns):
            pairs = query[block], place[block]
            distances[pairs] = self.space.distances(queries[pairs[0]], points[pairs])
        jumbled = np.flatnonzero((distances[:, 1:] < distances[:, :-1]).any(axis=1))
        order = jumbled[:, None], np.argsort(distances[jumbled], axis=1)
        distances[jumbled], points[jumbled] = distances[order], points[order]
        if depth < len(self.space.points):
            # A point left out may be this near, so whatever lies beyond is made to tie with it.
            np.minimum(distances, left_out, out=distances)
        return distances, points


class MatrixProduct(ScaledSearch):
    """Every Euclidean distance, from one matrix product."""

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self._factors = point_factors(space.scaled(space.points))

    def estimate(self, scaled: Floats, depth: int) -> tuple[Floats, Ints]:
        # A product with only a few queries would spend its time on reading the points.
        at_once = max(4 * BLOCK // len(self.space.points), 8)
        factors = query_factors(scaled)
        squares, points = _smallest(lambda block: block @ self._factors, factors, depth, at_once)
        return np.sqrt(np.maximum(squares, 0)), points

    @staticmethod
    def nanoseconds(points: int, columns: int, depth: int) -> float:
        return points * (3 + 0.05 * columns)


class KdTree(ScaledSearch):
    """A KD-tree, which passes over most points when there are few columns."""

    def __init__(self, space: Space) -> None:
        from scipy.spatial import cKDTree

        super().__init__(space)
        self._tree = cKDTree(space.scaled(space.points), balanced_tree=False)

    def estimate(self, scaled: Floats, depth: int) -> tuple[Floats, Ints]:
        distances, points = self._tree.query(scaled, depth, p=NORMS[self.space.metric])
        return distances.reshape(-1, depth), points.reshape(-1, depth)

    @staticmethod
    def nanoseconds(points: int, columns: int, depth: int) -> float:
        return (1000 + 130 * depth) * 1.8 ** (columns - 2)


class CompiledScan(ScaledSearch):
    """Every Manhattan or Chebyshev distance, while a compiled loop keeps the nearest."""

    _POINTS, _QUERIES = 512, 64

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        scaled = space.scaled(space.points)
        self._tiles = [
            (tile.start, np.ascontiguousarray(scaled[tile].T))
            for tile in blocks(len(scaled), self._POINTS)
        ]

    def estimate(self, scaled: Floats, depth: int) -> tuple[Floats, Ints]:
        from learnscope.engine.models.neighbours.kernels import absolute_gaps, keep_smallest

        kept, points = _empty_heaps(len(scaled), depth)
        largest = self.space.metric == "chebyshev"
        groups = [(scaled[at], kept[at], points[at]) for at in blocks(len(scaled), self._QUERIES)]
        for first, tile in self._tiles:
            for group, heaps, numbers in groups:
                keep_smallest(absolute_gaps(group, tile, largest), first, heaps, numbers)
        return _in_order(kept, points)

    @staticmethod
    def nanoseconds(points: int, columns: int, depth: int) -> float:
        return points * (0.3 + 0.06 * columns) + 400 * depth


class Shortlist(SearchAlgorithm):
    """Every Euclidean distance roughly, by a float32 product, and the few that matter exactly.

    A point is passed over only if no rounding could explain its estimate, so none is missed.
    """

    # Outside this range of squares, float32 may underflow or overflow.
    _TINY, _HUGE = 1e-30, 1e24

    def __init__(self, space: Space) -> None:
        from learnscope.engine.models.neighbours.shortlist import POINTS

        super().__init__(space)
        self._rows, scaled = np.ascontiguousarray(space.points, float), space.scaled(space.points)
        # (x, |x|²) times (−2q, 1) gives d² − |q|².
        self._panels = _packed(scaled, squared_lengths(scaled), POINTS)

    def nearest(self, queries: Floats, depth: int) -> tuple[Floats, Ints]:
        from learnscope.engine.models.neighbours.shortlist import QUERIES, settle_shortlist

        queries, scaled = np.array(queries, float, order="C"), self.space.scaled(queries)
        # An estimate is off by at most (columns + 4)·(ε/2)·(|q| + |x|)², and |x| ≤ |q| + d, so by
        # less than (columns + 4)·ε·(4|q|² + d²). One more ε covers the rounding of the bound.
        error = (len(self.space.units) + 5) * float(np.finfo(np.float32).eps)
        squares = squared_lengths(scaled)
        offsets = np.where(squares < self._HUGE, (4 * error - 1) * squares + self._TINY, np.inf)
        kept, points = _empty_heaps(len(queries), depth)
        estimates = _packed(-2 * scaled, 1.0, QUERIES), self._panels, offsets, 1 + error
        settle_shortlist(*estimates, queries, self._rows, 1 / self.space.units, kept, points)
        return _in_order(np.sqrt(kept), points)

    @staticmethod
    def nanoseconds(points: int, columns: int, depth: int) -> float:
        return points * (0.1 + 0.02 * columns) + (400 + 5 * columns) * depth


def _packed(rows: Floats, last: Floats | float, size: int) -> Floats:
    """The rows with one `last` column, as float32 blocks shaped (columns + 1, `size` rows)."""
    padded = np.zeros((len(rows) + -len(rows) % size, rows.shape[1] + 1), dtype=np.float32)
    with np.errstate(over="ignore"):
        padded[: len(rows), :-1], padded[: len(rows), -1] = rows, last
    return np.ascontiguousarray(padded.reshape(-1, size, padded.shape[1]).transpose(0, 2, 1))


def _empty_heaps(queries: int, depth: int) -> tuple[Floats, Ints]:
    return np.full((queries, depth), np.inf), np.zeros((queries, depth), dtype=np.int64)


def _in_order(distances: Floats, points: Ints) -> tuple[Floats, Ints]:
    order = np.arange(len(distances))[:, None], np.argsort(distances, axis=1)
    return distances[order], points[order]


def _smallest(
    separations: Callable[[Floats], Floats], queries: Floats, depth: int, at_once: int
) -> tuple[Floats, Ints]:
    """Each query's `depth` smallest separations in rising order, and their points."""
    parts = []
    for block in blocks(len(queries), at_once):
        keys = separations(queries[block]).view(np.int64)
        # Floats that are not negative sort as their bits do. With the point's number in the lowest
        # bits, below the tolerance for ties, a plain sort does an argsort's work 4 times as fast.
        total = keys.shape[1]
        low_bits = (1 << (total - 1).bit_length()) - 1
        keys &= ~low_bits
        keys |= np.arange(total)
        if depth < total // 2:
            keys.partition(depth - 1, axis=1)
            keys = keys[:, :depth].copy()
        keys.sort(axis=1)
        parts.append(keys[:, :depth])
    smallest = parts[0] if len(parts) == 1 else np.concatenate(parts)
    points = smallest & low_bits
    smallest ^= points
    return smallest.view(np.float64), points
