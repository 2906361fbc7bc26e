"""R's table `cars`: the stopping distance by speed, with many ties in speed."""

import numpy as np

from learnscope.engine.data.rows import Rows

SPEED = np.repeat(
    [4.0, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 22, 23, 24, 25],
    [2, 2, 1, 1, 3, 2, 4, 4, 4, 3, 2, 3, 4, 3, 5, 1, 1, 4, 1],
)
DISTANCE = np.array(
    [
        *(2.0, 10, 4, 22, 16, 10, 18, 26, 34, 17, 28, 14, 20, 24, 28, 26, 34, 34, 46, 26, 36, 60),
        *(80, 20, 26, 54, 32, 40, 32, 40, 50, 42, 56, 76, 84, 36, 46, 68, 32, 48, 52, 56, 64, 66),
        *(54, 70, 92, 93, 120, 85),
    ]
)
CARS = Rows(SPEED[:, None], DISTANCE)


def at(*speeds):
    return np.array(speeds, dtype=float)[:, None]


def predicted(model, rows, x=None):
    return model.fit(rows).predict(rows.x if x is None else x, [model.complexity]).values[0]


def values_of(fit, step):
    return {value.key: value.value for value in fit.values(step)}


def hat_matrix(model, x):
    """S, a column at a time."""
    smoother = model.smoother(x, model.complexity)
    return np.column_stack([smoother.curve(unit)(x) for unit in np.eye(len(x))])
