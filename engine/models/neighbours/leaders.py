"""The winner of a vote among many classes, followed outwards from one K to the next."""

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.runtime.jit import kernel


@kernel
def follow_leaders(
    labels: Ints,
    counts: Ints,
    weights: Floats,
    ties: Bools,
    steps: Ints,
    classes: int,
    tolerance: float,
) -> tuple[Ints, Floats]:
    """The winning class and its share at each K of `steps`, both shaped (queries, steps).

    Equally far neighbours form a shell, and only a class in the shell can overtake the leader.
    A tied vote follows the rule of `tied_votes`. Shares within `tolerance` are tied.
    """
    queries, depth = labels.shape
    winners = np.zeros((queries, len(steps)), dtype=np.uint8)
    shares = np.zeros((queries, len(steps)))
    totals, latest = np.empty(classes), np.empty(classes, dtype=np.int64)
    # An entry is one class's voters in one shell. Each links to that class's entry before it.
    entries = np.empty((3, depth), dtype=np.int64)
    shell_of, size_of, earlier = entries[0], entries[1], entries[2]
    class_of, weight_of = np.empty(depth, dtype=np.int64), np.empty(depth)
    for query in range(queries):
        totals[:], latest[:] = 0, -1
        place = used = step = rows = 0
        leader, total = -1, 0.0
        while place < depth and step < len(steps):
            shell, first, shell_rows, shell_weight = place, used, 0, 0.0
            while place < depth and (place == shell or ties[query, place - 1]):
                label, count = labels[query, place], counts[query, place]
                weight = count * weights[query, place]
                place, shell_rows = place + 1, shell_rows + count
                if not weight:
                    continue
                if latest[label] < first:
                    shell_of[used], size_of[used], earlier[used] = shell, 0, latest[label]
                    class_of[used], weight_of[used], latest[label] = label, 0, used
                    used += 1
                size_of[latest[label]] += count
                weight_of[latest[label]] += weight
                shell_weight += weight
            # The vote at each K within the shell, and then with all of it.
            k, inner_leader = rows, leader
            while k < rows + shell_rows and step < len(steps):
                k = min(steps[step], rows + shell_rows)
                filled = (k - rows) / shell_rows
                everyone = total + filled * shell_weight
                leader, most = inner_leader, totals[inner_leader] if inner_leader >= 0 else -1.0
                for entry in range(first, used):
                    rival = class_of[entry]
                    votes = totals[rival] + filled * weight_of[entry]
                    if rival == leader or votes > most + tolerance * everyone:
                        leader, most = rival, votes
                    elif votes >= most - tolerance * everyone:
                        order = _arrival(entries, latest[rival], latest[leader])
                        if order < 0 or (order == 0 and rival < leader):
                            leader, most = rival, votes
                if k == steps[step]:
                    winners[query, step], shares[query, step] = leader, most / everyone
                    step += 1
            for entry in range(first, used):
                totals[class_of[entry]] += weight_of[entry]
            rows, total = rows + shell_rows, total + shell_weight
    return winners, shares


@kernel
def _arrival(entries: Ints, one: int, other: int) -> int:
    """Negative if the class with entry `one` reached its count first, and 0 if neither did."""
    while one >= 0 and other >= 0:
        for row in range(2):  # the nearer shell, and then the fewer voters in it
            if entries[row, one] != entries[row, other]:
                return int(entries[row, one] - entries[row, other])
        one, other = entries[2, one], entries[2, other]
    return int(one >= 0) - int(other >= 0)
