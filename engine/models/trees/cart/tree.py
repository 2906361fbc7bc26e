"""A grown tree, and the leaf that each row falls in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.runtime.jit import kernel

FULL_DEPTH = 2**31 - 1


@dataclass(frozen=True, eq=False)
class BareTree:
    """The part of a tree that prediction needs. Arrays are (nodes,), and the root is node 0.

    A row goes to node `left` if its x[column] ≤ threshold, and otherwise to `left + 1`.
    A leaf has -1 for `column` and `left`, and NaN for `threshold`. Children follow parents.
    """

    columns: int
    column: Ints
    threshold: Floats
    left: Ints
    value: Floats | Ints
    """The weighted mean, or the label of the heaviest class (the first, if they tie)."""

    def leaves(self, x: Floats, depths: Sequence[int] | Ints = (FULL_DEPTH,)) -> Ints:
        """The node where each row of `x` ends in the tree cut at each depth: (depths, rows).

        Ascending depths take one descent in all. `x` is copied unless it is C-ordered float64.
        """
        x = kernel_input(x)
        require_columns(x, self.columns)
        ends = np.empty((len(depths), len(x)), dtype=np.intp)
        cuts = np.array(depths, dtype=np.int64)
        require_finite(descend(self.column, self.threshold, self.left, x, cuts, ends))
        return ends


@dataclass(frozen=True, eq=False)
class GrownTree(BareTree):
    """A tree with the statistics of the training rows in each node."""

    depth: Ints
    rows: Ints
    """How many rows of weight above 0 reach the node."""
    weight: Floats
    impurity: Floats
    """The Gini index, or the weighted variance."""
    classes: int
    tallies: NDArray[Any]
    """The `weight` of each `label` present in each `leaf`: never more records than rows."""

    def shares(self) -> Floats:
        """Each class's share of each node's weight: (nodes, classes). It is built on each call."""
        totals = np.zeros((len(self.left), self.classes))
        totals[self.tallies["leaf"], self.tallies["label"]] = self.tallies["weight"]
        sum_upwards(self.left, totals)
        return np.divide(totals, self.weight[:, None], out=totals)

    def bare(self) -> BareTree:
        """The part to keep in a large ensemble: half the memory, or less."""
        return BareTree(self.columns, self.column, self.threshold, self.left, self.value)


def kernel_input(array: Floats | Ints) -> Floats:
    """A C-ordered, read-only view, since Numba would compile again for any other kind of array."""
    view = np.ascontiguousarray(array, np.float64).view()
    view.setflags(write=False)
    return view


def require_columns(x: Floats, columns: int) -> None:
    """Refuse rows of another width, since a kernel would read past their ends."""
    if x.ndim != 2 or x.shape[1] != columns:
        raise InputError(
            _("The rows must have the {count} columns of the tree.").format(count=columns)
        )


def require_finite(finite: bool) -> None:
    """Refuse predictors that were found to be missing or infinite."""
    if not finite:
        raise InputError(_("A tree cannot use missing or infinite predictor values."))


@kernel
def descend(
    column: Ints, threshold: Floats, left: Ints, x: Floats, depths: Ints, ends: Ints
) -> bool:
    """Put in `ends` each row's node at each depth. Return whether all values met were finite."""
    finite = True
    for row in range(len(x)):
        node, depth = 0, 0
        for step in range(len(depths)):
            if depths[step] < depth:
                node, depth = 0, 0
            while depth < depths[step] and left[uintp(node)] >= 0:
                value = x[row, uintp(column[uintp(node)])]
                finite &= abs(value) < np.inf
                node = left[uintp(node)] + (value > threshold[uintp(node)])
                depth += 1
            ends[step, row] = node
    return finite


@kernel
def sum_upwards(left: Ints, totals: Floats) -> None:
    """Fill each inner node's row of `totals` with the sum of its children's."""
    for node in range(len(left) - 1, -1, -1):
        if left[node] >= 0:
            for label in range(totals.shape[1]):
                totals[node, label] = totals[left[node], label] + totals[left[node] + 1, label]
