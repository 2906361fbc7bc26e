"""Predictions from many bootstrap samples, as counts over one order of neighbours."""

import math
from collections.abc import Callable

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.neighbours.algorithms import BLOCK
from learnscope.engine.models.neighbours.search import choose_algorithm
from learnscope.engine.models.neighbours.space import Space
from learnscope.engine.models.neighbours.votes import NearestPoints
from learnscope.engine.runtime.progress import blocks

_MOST_CELLS = 5_000_000


def bootstrap_predictor(
    rows: Rows, space: Space, steps: Ints, power: int
) -> Callable[[Ints], Floats | None] | None:
    """KNN's `Model.on_resamples`, or None if the neighbours would take too much memory.

    The function gives None for a sample whose K-th neighbour is tied or beyond the stored order.
    """
    k = int(steps[-1])
    # So deep that in all but a few samples, every row finds K + 1 drawn neighbours.
    depth = min(2 * k + round(2.3 * math.log(len(rows))), len(rows))
    if depth <= k or depth * len(rows) > _MOST_CELLS:
        return None
    algorithm = choose_algorithm(space, len(rows), depth)(space)
    parts = [algorithm.nearest(rows.x[block], depth) for block in blocks(len(rows), BLOCK // depth)]
    distances, points = map(np.concatenate, zip(*parts, strict=True))
    starts = depth * np.arange(len(rows))[:, None]
    y: np.ndarray = rows.y.astype(np.uint8) if rows.classes else rows.y

    def predict(draws: Ints) -> Floats | None:
        is_absent = (draws == 0).take(points)
        drawn_first = np.argsort(is_absent, axis=1, kind="stable")[:, : k + 1] + starts
        nearest = points.take(drawn_first)
        near = NearestPoints(distances.take(drawn_first), nearest, counts := draws.take(nearest))
        if not (counts[:, -1].all() and near.reaches_past(k).all()):
            return None
        values = y.take(nearest)
        if not rows.classes:
            return near.means(values, steps, power).T
        shares = near.shares(values, len(rows.classes), steps, power)
        return near.winners(values, shares, steps, power).T.astype(float)

    return predict
