"""Contingency tables, and the designs that make a Poisson GLM of them."""

import math
from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.models.linear.design import checked, no_rows
from learnscope.engine.models.linear.families import check_counts

MOST_CELLS = 100_000
MOST_PARAMETERS = 1_000
MOST_ENTRIES = 10_000_000  # cells × parameters

Term = tuple[tuple[int, int], ...]
"""The (factor, level) pairs that a cell must have for a column of the design to be 1."""


def contingency_table(
    codes: Ints, levels: Sequence[int], counts: Floats | None = None
) -> tuple[Ints, Floats]:
    """Every cell's codes (cells, factors) and count (cells,), the first factor changing fastest.

    `codes` is (rows, factors). A row counts once, unless `counts` (rows,) says otherwise.
    """
    size = _cell_count(levels)
    if counts is not None:
        counts = checked(counts, _("The counts"))
        check_counts(counts)
    strides = np.cumprod([1, *levels])[:-1]
    totals = np.bincount(codes @ strides, counts, size).astype(float)
    return np.arange(size)[:, None] // strides % np.array(levels, dtype=int), totals


def interaction_design(cells: Ints, levels: Sequence[int], order: int) -> tuple[Floats, list[Term]]:
    """The columns (cells, terms) of R's `~ (A + B + …)^order` after the intercept, and their terms.

    Level 0 of each factor is its baseline.
    """
    size = _cell_count(levels)
    varying = [factor for factor, count in enumerate(levels) if count > 1]
    groups = [
        group
        for width in range(1, min(order, len(varying)) + 1)
        for group in combinations(varying, width)
    ]
    parameters = 1 + sum(math.prod(levels[factor] - 1 for factor in group) for group in groups)
    most = min(MOST_PARAMETERS, MOST_ENTRIES // size)
    if parameters > most:
        message = _(
            "Order {order} needs {parameters:,} parameters, and a table of {cells:,} cells can "
            "have at most {most:,}. Lower the order, or use fewer factors."
        )
        raise InputError(message.format(order=order, parameters=parameters, cells=size, most=most))
    terms = [
        tuple(reversed(pairs))  # `product` changes its last factor fastest, and R its first
        for group in groups
        for pairs in product(*([(f, level) for level in range(1, levels[f])] for f in group[::-1]))
    ]
    columns = np.ones((len(terms), len(cells)))
    for column, term in zip(columns, terms, strict=True):
        for factor, level in term:
            column *= cells[:, factor] == level
    return columns.T, terms


def _cell_count(levels: Sequence[int]) -> int:
    size = math.prod(map(int, levels))
    if size == 0:
        raise no_rows()
    if size > MOST_CELLS:
        message = _("The table would have more than {most:,} cells. Use fewer factors or levels.")
        raise InputError(message.format(most=MOST_CELLS))
    return size
