"""An order for the levels of a large factor, for the nodes of a bagged tree that are too small.

With a row or two for each of many levels, some set of them always seems to split a node perfectly.
A forest would then spend its splits on noise, and know nothing of the levels that a node lacks.
"""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.trees.cart.growing import Presorted
from learnscope.engine.models.trees.cart.levels import FEW_LEVELS
from learnscope.engine.models.trees.cart.scanning import RANK


def with_ordered_levels(
    table: Presorted, y: Floats, classes: int, weights: Floats | Ints
) -> Presorted:
    """The table with each factor of many levels in the order of its response.

    Only the weighted rows count, so those out of the bag stay a fair test.
    """
    if table.layout.most_levels <= FEW_LEVELS:
        return table
    order, places = table.order.copy(), table.places.copy()
    for column in np.flatnonzero(table.layout.levels > FEW_LEVELS):
        codes, levels = table.values[column].astype(np.intp), int(table.layout.levels[column])
        ranking = _scores(codes, levels, y, classes, weights).argsort(kind="stable")
        places[column, ranking] = np.arange(levels)
        ranks = places[column].take(codes)
        rows = ranks.astype(np.uint16).argsort(kind="stable")
        order[column] = ranks.take(rows) << RANK | rows
    return replace(table, order=order, places=places)


def _scores(codes: Ints, levels: int, y: Floats, classes: int, weights: Floats | Ints) -> Floats:
    """How far each level's mean lies from that of all rows, and 0 for a level with no weight.

    The shares of classes are projected on their first principal component.
    """
    sizes = np.bincount(codes, weights, levels)
    divisors = np.where(sizes > 0, sizes, 1)
    if not classes:
        return np.bincount(codes, weights * (y - np.average(y, weights=weights)), levels) / divisors
    cells = codes * classes + y.astype(np.intp)
    counts = np.bincount(cells, weights, levels * classes).reshape(levels, classes)
    excess = counts - np.outer(sizes, counts.sum(axis=0) / sizes.sum())
    deviations = excess / divisors[:, None]
    return np.asarray(deviations @ np.linalg.eigh(excess.T @ deviations)[1][:, -1])
