"""Votes of neighbours for every K at once, with the rules for ties."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.models.neighbours.tied_votes import carry_over, first_to_reach

Values = NDArray[Any]
"""Labels (uint8) or numbers."""

TIE = 1e-9
"""Distances this close, relative to their size, are equal. So are shares of a vote."""


def tied(nearer: Floats, farther: Floats) -> Bools:
    """Whether two distances are equal within `TIE`."""
    return farther * (1 - TIE) <= nearer


@dataclass(frozen=True, eq=False)
class NearestPoints:
    """The neighbours of some queries, nearest first. All are shaped (queries, neighbours).

    `counts` is how many training rows each point stands for, or None if one each.
    """

    distances: Floats
    points: Ints
    counts: Ints | None

    def of(self, queries: Bools) -> "NearestPoints":
        """The neighbours of some of the queries."""
        counts = None if self.counts is None else self.counts[queries]
        return NearestPoints(self.distances[queries], self.points[queries], counts)

    def reaches_past(self, k: int) -> Bools:
        """Whether a query has a neighbour beyond all those that tie with its K-th row."""
        breaks = ~self._ties
        if self.counts is None:
            breaks = breaks[:, k - 1 :]
        else:
            breaks &= self._rows_before[:, 1:-1] >= k
        return np.logical_or.reduce(breaks, axis=1)

    def group_at(self, k: int) -> tuple[Ints, Ints, Floats]:
        """Where the tie at the K-th row starts and stops, and the share of it that votes."""
        start, stop, filled = self._groups(np.array([k]))
        return start[:, 0], stop[:, 0], filled[:, 0]

    def weights(self, power: int) -> Floats:
        """1/d to this power, as a multiple of the nearest one's, so that none overflows.

        Neighbours at distance 0 share all the weight.
        """
        ratios, is_apart = np.ones(self.distances.shape), self.distances > 0
        return np.divide(self.distances[:, :1], self.distances, out=ratios, where=is_apart) ** power

    def means(self, values: Floats, steps: Ints, power: int) -> Floats:
        """The mean of the K nearest `values`, for each K of `steps`, shaped (queries, steps).

        Here and below, a neighbour weighs 1/d to the `power`.
        """
        one_class = np.zeros(self.points.shape, dtype=np.uint8)
        if not power:
            return self._totals(values, one_class, 1, steps)[0] / steps
        weights = self.weights(power)
        totals = self._totals(values * weights, one_class, 1, steps)
        return (totals / self._totals(weights, one_class, 1, steps))[0]

    def shares(self, labels: Ints, classes: int, steps: Ints, power: int) -> Floats:
        """Each class's share of the vote, shaped (classes, queries, steps)."""
        totals = self._totals(self.weights(power) if power else None, labels, classes, steps)
        return np.divide(totals, totals.sum(axis=0) if power else steps.astype(float), out=totals)

    def winners(self, labels: Ints, shares: Floats, steps: Ints, power: int) -> Ints:
        """The class with most votes, shaped (queries, steps). `first_to_reach` settles a tie."""
        classes = len(shares)
        shares = shares.reshape(classes, -1)
        enough = shares.max(axis=0)
        enough -= TIE
        leading = (shares >= enough).view(np.uint8)
        winner = (leading * np.arange(classes, dtype=np.uint8)[:, None]).max(axis=0)
        level = np.flatnonzero(leading.sum(axis=0, dtype=np.uint8) != 1)
        if len(contested := carry_over(winner, leading, level, steps)):
            query, step = np.divmod(contested, len(steps))
            some = np.bincount(query, minlength=len(labels)) > 0
            near, query = self.of(some), np.cumsum(some)[query] - 1
            leaders, counts = leading.take(contested, axis=1), near.counts
            if power:
                counts = (near.weights(power) > 0) * (1 if counts is None else counts)
            kth = near._holders(query, steps[step])
            winner[contested] = first_to_reach(
                leaders, query, kth, labels[some], near._ties, counts
            )
        return winner.reshape(-1, len(steps))

    def leaders(self, labels: Ints, classes: int, steps: Ints, power: int) -> tuple[Ints, Floats]:
        """The `winners` and their shares alone, in a time that does not grow with the classes."""
        from learnscope.engine.models.neighbours.leaders import follow_leaders

        counts = np.ones(labels.shape, dtype=np.int64) if self.counts is None else self.counts
        weights = self.weights(power) if power else np.ones(labels.shape)
        return follow_leaders(labels, counts, weights, self._ties, steps, classes, TIE)

    def _holders(self, query: Ints, k: Ints) -> Ints:
        """The place of the neighbour that holds the K-th row, for pairs of a query and a K."""
        if self.counts is None:
            return k - 1
        rows, firsts = np.cumsum(self.counts), query * self.counts.shape[1]
        return rows.searchsorted(rows[firsts] - self.counts[query, 0] + k) - firsts

    def _totals(self, amounts: Floats | None, labels: Ints, classes: int, steps: Ints) -> Floats:
        """Each class's total over the K nearest rows. With no `amounts`, a row counts 1.

        Rows tied at the K-th distance share the places left equally.
        """
        if self.counts is not None:
            amounts = self.counts * (1.0 if amounts is None else amounts)
        elif not self._ties.any():
            return _leading_totals(amounts, labels, classes, steps[None])
        starts, stops, filled = self._groups(steps)
        if labels.shape[1] <= 2 * len(steps):
            # With most K wanted, one running total serves both ends of every tie.
            running = _running_totals(amounts, labels, classes).reshape(classes, -1)
            firsts = (labels.shape[1] + 1) * np.arange(len(labels))[:, None]
            before, totals = (running.take(firsts + ends, axis=1) for ends in (starts, stops))
        else:
            before = _leading_totals(amounts, labels, classes, starts)
            totals = _leading_totals(amounts, labels, classes, stops)
        totals -= before
        totals *= filled
        return np.add(totals, before, out=totals)

    def _groups(self, steps: Ints) -> tuple[Ints, Ints, Floats]:
        """The neighbours that tie with the K-th row, for each query and each K of `steps`.

        Gives where they start and stop, and the part of their rows for which there is a place.
        """
        starts, stops = self._runs()
        if self.counts is None:
            first, last = starts, stops = starts.take(steps - 1, 1), stops.take(steps - 1, 1)
        else:
            query, rows = np.arange(len(starts))[:, None], self._rows_before
            holder = _at_most(steps.searchsorted(rows[:, 1:], side="right"), len(steps))
            starts, stops = starts[query, holder], stops[query, holder]
            first, last = rows[query, starts], rows[query, stops]
        return starts, stops, (steps - first) / (last - first)

    def _runs(self) -> tuple[Ints, Ints]:
        """Where each neighbour's run of ties starts and stops."""
        queries, depth = shape = self.distances.shape
        positions = np.arange(depth + 1)
        if not self._ties.any():
            return np.broadcast_to(positions[:-1], shape), np.broadcast_to(positions[1:], shape)
        breaks = np.ones((queries, depth + 1), dtype=bool)
        breaks[:, 1:-1] = ~self._ties
        starts = np.maximum.accumulate(np.where(breaks, positions, 0)[:, :-1], axis=1)
        stops = np.minimum.accumulate(np.where(breaks, positions, depth)[:, :0:-1], axis=1)
        return starts, stops[:, ::-1]

    @cached_property
    def _ties(self) -> Bools:
        return tied(self.distances[:, :-1], self.distances[:, 1:])

    @cached_property
    def _rows_before(self) -> Ints:
        assert self.counts is not None
        rows = np.zeros((len(self.counts), self.counts.shape[1] + 1), dtype=np.intp)
        np.cumsum(self.counts, axis=1, out=rows[:, 1:])
        return rows


def _running_totals(amounts: Floats | None, labels: Ints, classes: int) -> Floats:
    """Each class's total over the first 0, 1, … neighbours: (classes, queries, neighbours + 1)."""
    every = np.arange(1, labels.shape[1] + 1)[None]
    return np.pad(_leading_totals(amounts, labels, classes, every), ((0, 0), (0, 0), (1, 0)))


def _leading_totals(amounts: Floats | None, labels: Ints, classes: int, ends: Ints) -> Floats:
    """Each class's total over the first `ends[query, step]` neighbours: (classes, queries, steps).

    A neighbour is added at the first step that includes it, so that nothing is as large as
    classes × neighbours. One row of `ends` may serve all queries.
    """
    (queries, depth), slots = labels.shape, ends.shape[1] + 1
    if len(ends) == 1 and np.array_equal(ends[0], np.arange(1, slots)):
        # With every K wanted, each step adds just the next neighbour.
        members = labels[:, : slots - 1] == np.arange(classes, dtype=np.uint8)[:, None, None]
        if amounts is None:  # whole numbers add up several times as fast
            return np.cumsum(members, axis=2, dtype=np.int32).astype(float)
        added = members * amounts[:, : slots - 1]
        return np.cumsum(added, axis=2, out=added)
    cells = labels * np.intp(queries * slots)
    cells += _at_most(ends, depth)
    cells += slots * np.arange(queries)[:, None]
    flat = None if amounts is None else amounts.ravel()
    added = np.bincount(cells.ravel(), flat, classes * queries * slots)
    return np.cumsum(added.reshape(classes, queries, slots)[:, :, :-1], axis=2, dtype=float)


def _at_most(values: Ints, limit: int) -> Ints:
    """How many in each row are at most 0, 1, …, `limit` − 1. No value may exceed `limit`."""
    cells = values + (limit + 1) * np.arange(len(values))[:, None]
    counts = np.bincount(cells.ravel(), minlength=len(values) * (limit + 1))
    return np.cumsum(counts.reshape(len(values), -1)[:, :-1], axis=1)
