"""Sorting a table once, and growing trees from it."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.rows import MOST_CLASSES
from learnscope.engine.models.trees.cart.splitting import (
    NODE,
    RANK,
    TALLY,
    grow_nodes,
    keep_weighted,
)
from learnscope.engine.models.trees.cart.tree import (
    FULL_DEPTH,
    GrownTree,
    kernel_input,
    require_finite,
)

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
    check_response(y, classes)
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
        keep_weighted(presorted.order, weights, order)
    nodes = np.zeros(most_nodes(rows, depth), NODE)
    tallies = np.zeros(min(rows, (len(nodes) + 1) // 2 * int(classes)), TALLY)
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


def most_nodes(leaves: int, depth: int) -> int:
    """The size of the largest tree with no more leaves and no more depth."""
    return 2 * min(leaves, 1 << min(int(depth), RANK)) - 1


def check_response(y: Floats, classes: int) -> None:
    """Refuse labels or numbers that the kernel cannot take."""
    if not 0 <= classes <= MOST_CLASSES:
        raise InputError(_("A tree takes at most {limit} classes.").format(limit=MOST_CLASSES))
    lowest, highest = y.min(), y.max()
    if classes and not 0 <= lowest <= highest <= classes - 1:
        raise InputError(_("Class labels must run from 0 to {last}.").format(last=classes - 1))
    if not -_LARGEST_RESPONSE <= lowest <= highest <= _LARGEST_RESPONSE:
        raise InputError(
            _("A tree needs a finite response within ±{limit:g}.").format(limit=_LARGEST_RESPONSE)
        )
