"""A grown tree, and the leaf that each row falls in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.models.trees.cart.layout import Layout
from learnscope.engine.runtime.jit import kernel, subkernel

FULL_DEPTH = 2**31 - 1


@dataclass(frozen=True, eq=False)
class BareTree:
    """The part of a tree that prediction needs. Arrays are (nodes,), and the root is node 0.

    `column` is the place of the predictor that splits a node, whose children run on from `left`.
    For a number, a row goes to the first if x ≤ `threshold`. For a factor, `threshold` is where the
    node's words start in `routes`: a bit for each level, or a word if the tree `is_multiway`.
    A leaf has -1 for `column` and `left`, and NaN for `threshold`. Children follow parents.
    """

    layout: Layout
    column: Ints
    threshold: Floats
    left: Ints
    value: Floats | Ints
    """The weighted mean, or the label of the heaviest class (the first, if they tie)."""
    routes: Ints = field(default_factory=lambda: np.empty(0, np.uint16))
    is_multiway: bool = False

    def leaves(self, x: Floats, depths: Sequence[int] | Ints = (FULL_DEPTH,)) -> Ints:
        """The node where each row of `x` ends in the tree cut at each depth: (depths, rows).

        Ascending depths take one descent in all. `x` is as `Layout.raw` takes it.
        """
        x = self.layout.raw(x)
        ends = np.empty((len(depths), len(x)), dtype=np.intp)
        cuts = np.array(depths, dtype=np.int64)
        finite = descend(
            self.column, self.threshold, self.left, self.layout.levels, self.routes,
            self.is_multiway, x, cuts, ends,
        )  # fmt: skip
        require_finite(finite)
        return ends

    def level_branches(self, node: int) -> Ints:
        """The branch that each level takes, seen in training or not, where a factor splits."""
        start, levels = int(self.threshold[node]), np.arange(self.layout.levels[self.column[node]])
        if self.is_multiway:
            return self.routes[start + levels].astype(int)
        return self.routes[start + (levels >> 4)] >> (levels & 15) & 1


@dataclass(frozen=True, eq=False, kw_only=True)
class GrownTree(BareTree):
    """A tree with the statistics of the training rows in each node."""

    depth: Ints
    rows: Ints
    """How many rows of weight above 0 reach the node."""
    weight: Floats
    impurity: Floats
    """The weighted variance or the Gini index, or under another `criterion` the entropy in bits."""
    criterion: str
    classes: int
    tallies: NDArray[Any]
    """The `weight` of each `label` present in each `leaf`: never more records than rows."""

    @cached_property
    def parent(self) -> Ints:
        """Each node's, or -1 for the root."""
        inner = np.flatnonzero(self.left >= 0)
        inner = inner[self.left[inner].argsort()]
        return np.append(-1, inner.repeat(np.diff(self.left[inner], append=len(self.left))))

    @cached_property
    def children(self) -> Ints:
        """How many each node has."""
        return np.bincount(self.parent[1:], minlength=len(self.parent))

    def counts(self) -> Floats:
        """Each class's weight in each node: (nodes, classes). It is built on each call."""
        totals = np.zeros((len(self.left), self.classes))
        totals[self.tallies["leaf"], self.tallies["label"]] = self.tallies["weight"]
        sum_upwards(self.parent, totals)
        return totals

    def shares(self) -> Floats:
        """`counts` as shares of each node's weight."""
        totals = self.counts()
        return np.divide(totals, self.weight[:, None], out=totals)

    def bare(self) -> BareTree:
        """The part to keep in a large ensemble: half the memory, or less."""
        splits = self.column, self.threshold, self.left
        return BareTree(self.layout, *splits, self.value, self.routes, self.is_multiway)


def require_finite(finite: bool) -> None:
    """Refuse predictors that were found to be missing or infinite."""
    if not finite:
        raise InputError(_("A tree cannot use missing or infinite predictor values."))


@subkernel
def branch(met: float, threshold: float, levels: int, routes: Ints, is_multiway: bool) -> Any:
    """Which child takes a row with the value `met`, at a split on a predictor of these `levels`."""
    if not levels:
        return int(met > threshold)
    start, level = int(threshold), int(met) if 0 <= met < levels else 0
    if is_multiway:
        return np.intp(routes[uintp(start + level)])
    return np.intp(routes[uintp(start + (level >> 4))]) >> (level & 15) & 1


@kernel
def descend(
    column: Ints,
    threshold: Floats,
    left: Ints,
    levels: Ints,
    routes: Ints,
    is_multiway: bool,
    x: Floats,
    depths: Ints,
    ends: Ints,
) -> bool:
    """Put in `ends` each row's node at each depth. Return whether all values met were finite."""
    finite = True
    for row in range(len(x)):
        node, depth = 0, 0
        for step in range(len(depths)):
            if depths[step] < depth:
                node, depth = 0, 0
            while depth < depths[step] and left[uintp(node)] >= 0:
                at = uintp(node)
                predictor = uintp(column[at])
                met = x[row, predictor]
                finite &= abs(met) < np.inf
                node = left[at] + branch(met, threshold[at], levels[predictor], routes, is_multiway)
                depth += 1
            ends[step, row] = node
    return finite


@kernel
def sum_upwards(parent: Ints, totals: Floats) -> None:
    """Add each node's row of `totals` to its parent's, from the leaves up."""
    for node in range(len(parent) - 1, 0, -1):
        for label in range(totals.shape[1]):
            totals[parent[node], label] += totals[node, label]
