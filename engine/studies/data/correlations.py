"""Pearson's correlations of several columns, as R's `cor(use = "pairwise.complete.obs")`."""

from typing import NamedTuple

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Progress, Task, blocks

_CELLS_AT_ONCE = 100_000
_LEAST_SPREAD = 1e-4
"""Of a sum of squares. Where less is left once a pair's own mean is taken out, digits are lost."""


class Correlations(NamedTuple):
    """Each pair's `r`, NaN where undefined, and the `rows` that have both values."""

    names: list[str]
    r: Floats
    rows: Ints


@cached_task
def correlate(variables: tuple[Variable, ...]) -> Task[Correlations]:
    """Four matrix products give every pair's sums over its own complete rows."""
    length, count = len(variables[0].values), len(variables)
    low, high = np.array([each.span for each in variables]).T[:, :, None]
    middle, scale = low / 2 + high / 2, np.where(high > low, high / 2 - low / 2, 1)
    # Entry (i, j) sums column i over the rows that have column j.
    rows, sums, squares, products = np.zeros((4, count, count))
    for block in blocks(length, _CELLS_AT_ONCE // count):
        yield Progress(block.start, length)
        x = (np.array([each.values[block] for each in variables]) - middle) / scale
        gaps = np.isnan(x)
        x[gaps], present = 0, 1.0 - gaps
        rows += present @ present.T
        sums += x @ present.T
        squares += (x * x) @ present.T
        products += x @ x.T
    with np.errstate(divide="ignore", invalid="ignore"):
        spreads = squares - sums**2 / rows
        r = (products - sums * sums.T / rows) / np.sqrt(spreads * spreads.T)
    is_inexact = ~(spreads > _LEAST_SPREAD * squares)
    for i, j in np.argwhere(np.triu(is_inexact | is_inexact.T)):
        yield Progress(length, length)
        r[i, j] = r[j, i] = _pearson(variables[i].values, variables[j].values)
    np.fill_diagonal(r, np.where(np.isnan(r.diagonal()), np.nan, 1))
    return Correlations([each.name for each in variables], r.clip(-1, 1), rows.astype(np.int64))


def _pearson(x: Floats, y: Floats) -> float:
    both = ~np.isnan(x) & ~np.isnan(y)
    pair = [x[both], y[both]]
    if not both.any() or any(each.min() == each.max() for each in pair):
        return np.nan
    dx, dy = (centred / np.abs(centred).max() for centred in (v - v.mean() for v in pair))
    return float(dx @ dy / np.sqrt((dx @ dx) * (dy @ dy)))
