"""Sorting a table once, and growing trees from it."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.rows import MOST_CLASSES
from learnscope.engine.models.trees.cart.splitting import NODE, RANK, ROW, TALLY, grow_nodes
from learnscope.engine.models.trees.cart.tree import (
    FULL_DEPTH,
    GrownTree,
    kernel_input,
    require_finite,
)
from learnscope.engine.runtime.jit import kernel

_LARGEST_RESPONSE = 1e150
"""Beyond this a squared error would overflow."""


@dataclass(frozen=True, eq=False)
class Presorted:
    """A table that any number of threads may grow trees from. Both arrays are (columns, rows)."""

    values: Floats
    order: Ints


def presort(x: Floats) -> Presorted:
    """Sort each column of `x`, shaped (rows, columns). The result takes twice its memory."""
    if x.ndim != 2 or not x.size:
        raise InputError(_("A tree needs at least one row and one predictor."))
    values = np.array(x.T, dtype=np.float64, order="C")
    require_finite(bool(np.isfinite(values).all()))
    order = np.empty(values.shape, dtype=np.int64)
    for column, line in zip(values, order, strict=True):
        line[:] = column.argsort()
        ascending = column[line]
        line[1:] |= np.cumsum(ascending[1:] != ascending[:-1]) << RANK
    return Presorted(values, order)


def grow(
    presorted: Presorted,
    y: Floats | Ints,
    classes: int,
    weights: Floats | Ints,
    depth: int = FULL_DEPTH,
    min_leaf: int = 1,
    columns_per_split: int | None = None,
    seed: int = 0,
) -> GrownTree:
    """Grow by weighted Gini on whole labels 0 … classes − 1, or squared error if `classes` is 0.

    `y` and `weights` are (rows,). A row of weight 0 is left out, and each leaf keeps `min_leaf`
    of the others. An impure node is split even for no gain, since its children may gain.
    Ties go to the first column, then the lowest threshold. With `columns_per_split`, each node
    chooses among that many columns, drawn from `seed` (0 ≤ seed < 2⁶⁴).
    """
    y, weights = kernel_input(y), kernel_input(weights)
    columns, all_rows = presorted.order.shape
    if not y.shape == weights.shape == (all_rows,):
        raise InputError(_("A tree needs one response and one weight for each row."))
    _check_response(y, classes)
    if not (weights.min() >= 0 and 0 < weights.max() < np.finfo(float).max / all_rows):
        raise InputError(_("Row weights must be finite and not negative, and not all zero."))
    if columns_per_split is None:
        columns_per_split = columns
    if depth < 0 or min_leaf < 1 or columns_per_split < 1:
        raise InputError(
            _("A tree needs a depth of 0 or more, a row in each leaf and a column for each split.")
        )

    rows = int(np.count_nonzero(weights > 0))
    order = presorted.order
    if depth > 1 or rows < all_rows:  # else the kernel only reads it
        order = np.empty((columns, rows + 1), dtype=np.int64)
        _keep_weighted(presorted.order, weights, order)
    most_leaves = min(rows, 2 ** min(int(depth), RANK))
    nodes = np.zeros(2 * most_leaves - 1, NODE)
    tallies = np.zeros(min(rows, most_leaves * int(classes)), TALLY)
    count, tallied = grow_nodes(
        presorted.values, order, y, weights, rows, int(classes), int(depth), int(min_leaf),
        int(columns_per_split), np.uint64(seed), nodes, tallies,
    )  # fmt: skip
    nodes = nodes[:count]
    return GrownTree(
        columns=columns,
        column=nodes["column"].copy(),
        threshold=nodes["threshold"].copy(),
        left=nodes["left"].copy(),
        value=nodes["value"].astype(np.uint8) if classes else nodes["value"].copy(),
        depth=nodes["depth"].copy(),
        rows=nodes["rows"].copy(),
        weight=nodes["weight"].copy(),
        impurity=nodes["impurity"].copy(),
        classes=classes,
        tallies=tallies[:tallied].copy(),
    )


def _check_response(y: Floats, classes: int) -> None:
    if not 0 <= classes <= MOST_CLASSES:
        raise InputError(_("A tree takes at most {limit} classes.").format(limit=MOST_CLASSES))
    lowest, highest = y.min(), y.max()
    if classes and not 0 <= lowest <= highest <= classes - 1:
        raise InputError(_("Class labels must run from 0 to {last}.").format(last=classes - 1))
    if not -_LARGEST_RESPONSE <= lowest <= highest <= _LARGEST_RESPONSE:
        raise InputError(
            _("A tree needs a finite response within ±{limit:g}.").format(limit=_LARGEST_RESPONSE)
        )


@kernel
def _keep_weighted(order: Ints, weights: Floats, kept: Ints) -> None:
    """Copy the entries of rows with weight. The lines of `kept` need one place to spare."""
    for column in range(len(order)):
        place = 0
        for i in range(order.shape[1]):
            entry = order[column, i]
            kept[column, np.uintp(place)] = entry
            place += weights[entry & ROW] > 0
