"""The best subset of every size, by branch and bound on a tree of dropped columns.

A node is a list of columns, of which the first few are fixed and the others free. Its QR
decomposition gives the RSS of every leading part of the list, with any one later column added.
Each child drops one free column and fixes those before it, so the tree reaches every subset.

No subset of a child fits better than the whole child, so a child is skipped if that is no better
than the best subset known of the smallest size left to it. Sorting the free columns by what it
costs to drop them gives the largest subtrees the worst fits, and most of them are skipped.
"""

import math

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.runtime.jit import kernel
from learnscope.engine.runtime.progress import Progress, Task

# A ridge penalty of this squared gives aliased columns a triangle that can be inverted. It is too
# small to reorder the subsets of columns that are not aliased.
_RIDGE = 1e-9
_NODES_AT_ONCE = 2_000


def best_subsets(
    columns: Floats, response: Floats, largest: int, tied: float, most_nodes: int
) -> Task[Bools | None]:
    """Which columns (rows, p) are in the best subset of each size from 0: (largest + 1, p).

    The columns and the response have length 1. An RSS must be lower by `tied` to count as better.
    The answer is None if the search has not ended after `most_nodes`.
    """
    p = columns.shape[1]
    stacked = np.vstack([np.column_stack([columns, response]), _RIDGE * np.eye(p + 1)])
    # The node at each depth of the path from the root. The response stays in column p.
    triangles, orders = np.zeros((p + 1, p + 1, p + 1)), np.zeros((p + 1, p), np.int64)
    triangles[0], orders[0] = np.linalg.qr(stacked, mode="r"), np.arange(p)
    costs, rss = np.zeros((p + 1, p)), np.full(p + 1, triangles[0, p, p] ** 2)
    fixed, dropped = np.zeros((2, p + 1), np.int64)
    least, chosen = np.full(largest + 1, np.inf), np.zeros((largest + 1, p), bool)
    depth, searching = 0, Progress(0, 0, _("Searching the subsets…"))
    for _nodes in range(0, most_nodes, _NODES_AT_ONCE):
        yield searching
        depth = _search(triangles, orders, costs, rss, fixed, dropped, least, chosen, depth, tied)
        if depth < 0:
            return chosen
    return None


@kernel
def _search(
    triangles: Floats,
    orders: Ints,
    costs: Floats,
    rss: Floats,
    fixed: Ints,
    dropped: Ints,
    least: Floats,
    chosen: Bools,
    depth: int,
    tied: float,
) -> int:
    """Visit the node at `depth` and some after it. Return the depth of the next, or −1 at the end.

    `dropped` is the place of the column that each node on the path dropped last.
    """
    p, largest = orders.shape[1], len(least) - 1
    work = np.empty((2, p))
    for _node in range(_NODES_AT_ONCE):
        r, order, first, size = triangles[depth], orders[depth], fixed[depth], p - depth
        _sort_by_cost(r, order, costs[depth], first, size, work)
        _keep_best(r, order, rss[depth], first, size, least, chosen, tied, work)
        # Cheap drops come first, as they soon find good subsets, which rule out more.
        dropped[depth] = min(size - 2, largest - 1)
        while True:
            dropped[depth] -= 1
            place = dropped[depth]
            if place < fixed[depth]:
                depth -= 1
                if depth < 0:
                    return -1
            elif rss[depth] + costs[depth, place] < least[place + 2] - tied:
                break
        for kept in range(p - depth - 1):
            orders[depth + 1, kept] = orders[depth, kept + (kept >= place)]
        added = _drop(triangles[depth], triangles[depth + 1], place, p - depth)
        depth += 1
        rss[depth], fixed[depth] = rss[depth - 1] + added, place
    return depth


@kernel
def _keep_best(
    r: Floats,
    order: Ints,
    rss: float,
    first: int,
    size: int,
    least: Floats,
    chosen: Bools,
    tied: float,
    work: Floats,
) -> None:
    """Try each leading part with each later column, and keep those that beat the `least` RSS."""
    p = len(order)
    for count in range(size - 1, first - 1, -1):
        # What is left of a column once `count` are fitted lies in the rows from `count` on.
        rss += r[count, p] ** 2
        work[0, count] = work[1, count] = 0.0
        for later in range(count, size):
            work[0, later] += r[count, later] * r[count, p]
            work[1, later] += r[count, later] ** 2
        if count + 1 >= len(least):
            continue
        for later in range(count, size):
            with_later = rss - work[0, later] ** 2 / work[1, later]
            if with_later < least[count + 1] - tied:
                least[count + 1] = with_later
                for column in range(p):
                    chosen[count + 1, column] = column == order[later]
                for place in range(count):
                    chosen[count + 1, order[place]] = True


@kernel
def _sort_by_cost(
    r: Floats, order: Ints, costs: Floats, first: int, size: int, work: Floats
) -> None:
    """Put the free columns in falling order of what dropping each adds to the RSS.

    That is βⱼ² / ‖row j of R⁻¹‖². The order is close to the parent's, so insertion is quick.
    """
    p = len(order)
    for j in range(first, size):
        for column in range(j, size):
            work[0, column] = 0.0
        work[0, j], slope, variance = 1.0, 0.0, 0.0
        for row in range(j, size):
            entry = work[0, row] / r[row, row]
            slope += entry * r[row, p]
            variance += entry * entry
            for column in range(row + 1, size):
                work[0, column] -= entry * r[row, column]
        costs[j] = slope * slope / variance
    for j in range(first + 1, size):
        right = j
        while right > first and costs[right] > costs[right - 1]:
            left = right - 1
            costs[left], costs[right] = costs[right], costs[left]
            order[left], order[right] = order[right], order[left]
            for row in range(first, right + 1):
                r[row, left], r[row, right] = r[row, right], r[row, left]
            _rotate(r, left, size)
            right = left


@kernel
def _drop(parent: Floats, child: Floats, place: int, size: int) -> float:
    """Make the triangle of the columns after `place`, and return what the RSS rises by."""
    p = len(parent) - 1
    for row in range(place, size):
        for column in range(max(row - 1, place), size - 1):
            child[row, column] = parent[row, column + 1]
        child[row, p] = parent[row, p]
    for row in range(place, size - 1):
        _rotate(child, row, size - 1)
    return float(child[size - 1, p] ** 2)


@kernel
def _rotate(r: Floats, row: int, size: int) -> None:
    """A Givens rotation of this row and the next, which clears the entry below the diagonal."""
    p, length = len(r) - 1, math.sqrt(r[row, row] ** 2 + r[row + 1, row] ** 2)
    cos, sin = r[row, row] / length, r[row + 1, row] / length
    r[row, row], r[row + 1, row] = length, 0.0
    for column in range(row + 1, size):
        upper, lower = r[row, column], r[row + 1, column]
        r[row, column], r[row + 1, column] = cos * upper + sin * lower, cos * lower - sin * upper
    upper, lower = r[row, p], r[row + 1, p]
    r[row, p], r[row + 1, p] = cos * upper + sin * lower, cos * lower - sin * upper
