"""Seeded tables with factors."""

import numpy as np

from learnscope.engine.data.rows import Predictor, Rows, coded


def factor(name, levels):
    return Predictor(name, tuple(f"{name}{level}" for level in range(levels)))


def rows_of(raw, y, predictors, classes=0):
    cells = coded(predictors, np.asarray(raw, dtype=float))
    return Rows(cells, np.asarray(y), tuple(map(str, range(classes))), tuple(predictors))


def factor_table(classes, levels=(30, 5), rows=600, seed=0):
    """Two numbers and then the factors, which all bear on each class in their own way."""
    random = np.random.default_rng(seed)
    raw, lines = random.normal(size=(rows, 2)), max(classes, 1)
    scores = raw @ random.normal(0, 0.7, (2, lines)) + random.normal(size=(rows, lines))
    for count in levels:
        codes = random.integers(count, size=rows)
        scores += random.normal(size=(count, lines))[codes]
        raw = np.column_stack([raw, codes])
    predictors = Predictor("a"), Predictor("b"), *map(factor, "fgh", levels)
    return rows_of(raw, scores.argmax(axis=1) if classes else scores[:, 0], predictors, classes)
