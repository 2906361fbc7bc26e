"""The compiled loops of `CompiledScan` and `TieGroups`."""

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.runtime.jit import kernel, subkernel

_RUN, _TILE = 64, 512


@kernel
def absolute_gaps(queries: Floats, columns: Floats, largest: bool) -> Floats:
    """The sum, or the largest, of the gaps from each query to points shaped (columns, points)."""
    totals = np.zeros((len(queries), columns.shape[1]))
    for query in range(len(queries)):
        total = totals[query]
        for index in range(len(columns)):
            value, column = queries[query, index], columns[index]
            for point in range(len(column)):
                gap = abs(value - column[point])
                total[point] = max(total[point], gap) if largest else total[point] + gap
    return totals


@kernel
def keep_smallest(distances: Floats, first: int, heaps: Floats, points: Ints) -> None:
    """Take each query's distances to points `first`, `first` + 1, … into its max-heap."""
    for query in range(len(distances)):
        for start in range(0, distances.shape[1], _RUN):
            # Few runs hold anything near, and counting without a branch uses vector instructions.
            run, bound, nearer = distances[query, start : start + _RUN], heaps[query, 0], 0
            for index in range(len(run)):
                nearer += run[index] < bound
            if not nearer:
                continue
            for index in range(len(run)):
                if run[index] < heaps[query, 0]:
                    replace_top(heaps, points, query, run[index], first + start + index)


@subkernel
def replace_top(heaps: Floats, points: Ints, query: int, value: float, point: int) -> None:
    """Put this distance and point in place of the largest in the query's max-heap."""
    depth, hole, child = heaps.shape[1], 0, 1
    while child < depth:
        if child + 1 < depth:
            child += heaps[query, child + 1] > heaps[query, child]
        if heaps[query, child] <= value:
            break
        heaps[query, hole], points[query, hole] = heaps[query, child], points[query, child]
        hole, child = child, 2 * child + 1
    heaps[query, hole], points[query, hole] = value, point


@kernel
def add_up_ties(
    queries: Floats,
    columns: Floats,
    factors: Floats,
    norm: float,
    low: Floats,
    high: Floats,
    labels: Ints,
    amounts: Floats,
    totals: Floats,
) -> Ints:
    """Add the `amounts` of the points from `low` to `high` away to `totals[query, label]`.

    Returns how many points are nearer than that to each query.
    """
    nearer, distances = np.zeros(len(queries), dtype=np.int64), np.empty(_TILE)
    for first in range(0, len(labels), _TILE):
        for query in range(len(queries)):
            distances[:] = 0
            for index in range(len(columns)):
                value, factor = queries[query, index], factors[index]
                column = columns[index, first : first + _TILE]
                for point in range(len(column)):
                    gap = abs(value - column[point]) * factor
                    if norm > 2:
                        distances[point] = max(distances[point], gap)
                    else:
                        distances[point] += gap * gap if norm == 2 else gap
            for point in range(first, min(first + _TILE, len(labels))):
                distance = (
                    np.sqrt(distances[point - first]) if norm == 2 else distances[point - first]
                )
                if distance < low[query]:
                    nearer[query] += 1
                elif distance <= high[query]:
                    totals[query, labels[point], 0] += amounts[point, 0]
                    totals[query, labels[point], 1] += amounts[point, 1]
    return nearer
