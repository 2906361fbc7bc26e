"""Votes of neighbours for every K at once, with the rules for ties.

Throughout, `distances` is shaped (queries, neighbours), nearest first.
"""

import numpy as np

from engine.arrays import Bools, Floats, Ints

TIE = 1e-9
"""Distances this close, relative to their size, are equal."""


def tied(nearer: Floats, farther: Floats) -> Bools:
    return farther * (1 - TIE) <= nearer


def inverse(distances: Floats) -> Floats:
    """Weights of 1/d. Neighbours at distance 0 share all the weight."""
    at_zero = distances == 0
    with np.errstate(divide="ignore"):
        return np.where(at_zero[:, :1], at_zero, 1 / distances)


def tie_groups(distances: Floats) -> tuple[Ints, Ints]:
    """For each neighbour, the position where its group of equal distances starts, and stops."""
    depth = distances.shape[1]
    breaks = np.ones((len(distances), depth + 1), dtype=bool)
    breaks[:, 1:-1] = ~tied(distances[:, :-1], distances[:, 1:])
    positions = np.arange(depth + 1)
    starts = np.maximum.accumulate(np.where(breaks, positions, 0)[:, :-1], axis=1)
    stops = np.minimum.accumulate(np.where(breaks, positions, depth)[:, :0:-1], axis=1)
    return starts, stops[:, ::-1]


def running_means(distances: Floats, values: Floats, weighted: bool) -> Floats:
    """The mean of the first K neighbours' values, for each K. `values` is (columns, queries, K).

    Neighbours tied at the K-th distance share the places left equally.
    """
    if not weighted:
        means = _running_totals(distances, values)
        return np.divide(means, np.arange(1.0, distances.shape[1] + 1), out=means)
    weights = inverse(distances)[None]
    totals = _running_totals(distances, np.concatenate([values * weights, weights]))
    return totals[:-1] / totals[-1]


def _running_totals(distances: Floats, values: Floats) -> Floats:
    totals = np.cumsum(values, axis=2, dtype=np.float64)
    has_ties = tied(distances[:, :-1], distances[:, 1:]).any(axis=1)
    if has_ties.any():
        # Inside a group, sharing the places is a straight line between the totals at its ends.
        starts, stops = tie_groups(distances[has_ties])
        from_zero = np.pad(totals[:, has_ties], ((0, 0), (0, 0), (1, 0)))
        before = np.take_along_axis(from_zero, starts[None], axis=2)
        after = np.take_along_axis(from_zero, stops[None], axis=2)
        filled = (np.arange(1, distances.shape[1] + 1) - starts) / (stops - starts)
        totals[:, has_ties] = before + filled * (after - before)
    return totals


def winners(shares: Floats, members: Bools, distances: Floats) -> Ints:
    """The class with most votes; a tie goes to the tied class with the nearest neighbour.

    `shares` is (classes, queries, steps); `members` says which neighbours are of each class.
    """
    classes, queries = members.shape[:2]
    closest = distances[np.arange(queries), members.argmax(axis=2)]
    nearer_classes = (~tied(closest[:, None], closest[None])).sum(axis=0)
    # Far smaller than any true difference in shares, and far larger than their rounding.
    handicap = nearer_classes + np.arange(classes)[:, None] / classes
    scores = shares - (1e-9 / classes) * handicap[:, :, None]
    winner = np.zeros(shares.shape[1:], dtype=np.uint8)
    best = scores[0]
    for label in range(1, classes):
        np.maximum(winner, (scores[label] > best) * np.uint8(label), out=winner)
        np.maximum(best, scores[label], out=best)
    return winner
