"""A tied vote goes to the class that reached that count first, counting outwards."""

import numpy as np

from learnscope.engine.core.arrays import Bools, Ints


def carry_over(winner: Ints, leading: Ints, contested: Ints, steps: Ints) -> Ints:
    """Settle tied votes in a sweep over K: the winner at K − 1 wins if it still shares the lead.

    `winner` is flat over (queries, steps), and `leading` is 1 for the classes that lead each vote.
    This settles what it can of the `contested` votes in place, and returns the others.
    """
    follows = np.append(False, steps[1:] == steps[:-1] + 1)
    if not len(contested) or not follows.any():
        return contested
    last_clear = contested - 1
    last_clear[1:][last_clear[1:] == contested[:-1]] = -1
    np.maximum.accumulate(last_clear, out=last_clear)
    winner[contested] = carried = winner.take(last_clear)
    holds = follows.take(contested % len(steps)) & (leading[carried, contested] == 1)
    return contested[np.maximum.accumulate(np.where(holds, -1, contested)) > last_clear]


def first_to_reach(
    leaders: Ints, query: Ints, kth: Ints, labels: Ints, ties: Bools, counts: Ints | None
) -> Ints:
    """The winner of each tied vote, among the classes that are 1 in `leaders` (classes, votes).

    `labels` and `counts` are each neighbour's class and number of voting rows, shaped (queries,
    neighbours), and `ties` is whether it is as far as the next. `query` and `kth` are the
    place in those of each vote's K-th neighbour.

    The winner is the leader whose outermost voter is nearest. If those are equally far, it is the
    one with fewer voters there, which was ahead until then; and so on inwards. Leaders that are
    level all the way give it to the first class.
    """
    # Equally far neighbours form a shell. Shells are numbered outwards, query after query.
    opens = np.ones((len(labels), labels.shape[1] + 1), dtype=bool)
    opens[:, 1:-1] = ~ties
    depth = kth.max() + 1
    depth += opens[:, depth:].argmax(axis=1).max()
    shells = np.cumsum(opens[:, :depth])
    counts = None if counts is None else counts[:, :depth].ravel()
    keys, sizes = _voters_by_shell(labels[:, :depth].ravel(), shells, counts)
    scale = sizes.max() + 1

    votes, classes = np.nonzero(leaders.T)
    offsets = classes * len(shells)
    innermost = shells[query * depth][votes] + offsets
    places = keys.searchsorted(shells[query * depth + kth][votes] + offsets, side="right") - 1
    winners = np.empty(len(kth), dtype=classes.dtype)
    while len(votes):
        # From 1 upwards: how late each leader got these voters. 0 where it has none left.
        lateness = np.maximum((keys[places] - innermost) * scale + sizes[places], 0)
        earliest = np.full(len(kth), lateness.max())
        np.minimum.at(earliest, votes, lateness)
        left = np.flatnonzero(lateness == earliest[votes])
        winners[votes] = len(leaders) - 1
        np.minimum.at(winners, votes[left], classes[left])
        left = left[(np.bincount(votes[left])[votes[left]] > 1) & (lateness[left] > 0)]
        votes, classes, innermost = votes[left], classes[left], innermost[left]
        places = places[left] - 1
    return winners


def _voters_by_shell(labels: Ints, shells: Ints, counts: Ints | None) -> tuple[Ints, Ints]:
    """The rising keys class × neighbours + shell that have voters, and how many each has.

    The key 0 comes first, with none, so that a walk inwards has somewhere to end.
    """
    order = np.argsort(labels, kind="stable")
    if counts is not None:
        order = order[counts.take(order) > 0]
    keys = labels.take(order) * np.intp(len(labels)) + shells.take(order)
    lasts = np.flatnonzero(np.append(keys[1:] != keys[:-1], True))
    totals = lasts + 1 if counts is None else np.cumsum(counts.take(order))[lasts]
    totals[1:] -= totals[:-1]
    return np.append(0, keys[lasts]), np.append(0, totals)
