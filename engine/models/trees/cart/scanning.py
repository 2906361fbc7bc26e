"""The best cut of a line: a node's rows in the order of one predictor.

A line's entries are rank << RANK | row, where equal values have equal ranks.

Gini impurity is the squared error of the classes' indicators. So a node is treated as a regression
on "not of the majority class", and only with three classes or more do the others add terms.
"""

from typing import NamedTuple

import numpy as np
from numpy import uintp  # an unsigned index spares Numba's test for a negative one

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.trees.cart.gain import bits, class_loss, split_gain
from learnscope.engine.runtime.jit import subkernel

RANK = 32
ROW = (1 << RANK) - 1


class Rule(NamedTuple):
    """How a tree departs from CART. Kernels take None for CART, and then compile none of this."""

    by_entropy: bool
    by_ratio: bool
    is_multiway: bool


class Search(NamedTuple):
    """The node whose split is sought.

    `terms` (all rows, 2) has each row's weight, and that times its deviation from the node's mean.
    `totals` has each class's weight, and `shares` its share, but 0 for the majority.
    `running` is room for a sum by class. Gains within `tolerance` are tied.
    """

    terms: Floats
    labels: Ints
    totals: Floats
    shares: Floats
    running: Floats
    weight: float
    is_mixed: bool
    """Whether it has over two classes."""
    min_leaf: int
    tolerance: float


@subkernel
def best_cut(line: Ints, node: Search, rule: Rule | None, floor: float) -> tuple[float, int]:
    """The greatest gain above `floor`, and how many rows go left for it: 0 if there is none."""
    if rule is not None and rule.by_entropy:
        return _cut_by_entropy(line, node, floor)
    return _cut_by_squares(line, node, floor)


@subkernel
def _cut_by_squares(line: Ints, node: Search, floor: float) -> tuple[float, int]:
    """Each minority class, of share p and weight c on a side of weight w, adds (c − wp)² to s².

    The sums run inwards from both ends, so they always cover the lighter side, and W − w cancels
    no digits however uneven the weights are.
    """
    terms, shares, running, weight = node.terms, node.shares, node.running, node.weight
    classes, share_squares = len(shares) if node.is_mixed else 0, 0.0
    for label in range(classes):
        share_squares += shares[label] * shares[label]
    best_gain, best, bar = -np.inf, 0, floor
    i, end = 0, len(line) - 1
    for step, limit in ((1, weight / 2), (-1, np.inf)):
        side = deviations = squares = cross = 0.0
        for label in range(classes):
            running[label] = 0
        while i != end:
            entry = line[uintp(i)]
            row = entry & ROW
            side += terms[row, 0]
            if side > limit:
                break
            deviations += terms[row, 1]
            spread = deviations * deviations
            if classes:
                label = node.labels[row]
                added = terms[row, 0] * (shares[label] > 0)
                squares += added * (2 * running[label] + added)
                running[label] += added
                cross += added * shares[label]
                spread += squares + side * (side * share_squares - 2 * cross)
            i += step
            # Most cuts fall short, and this finds so without dividing.
            if spread < bar * (side * (weight - side)) or entry >> RANK == line[uintp(i)] >> RANK:
                continue
            cut = i + (step < 0)
            if node.min_leaf <= cut <= len(line) - node.min_leaf:
                gain = split_gain(spread, side, weight)
                bar = max(bar, gain - node.tolerance)  # whatever clears it ties with the best
                if best_gain < bar or cut < best:
                    best_gain, best = gain, cut
        i, end = len(line) - 1, i
    return best_gain, best


@subkernel
def _cut_by_entropy(line: Ints, node: Search, floor: float) -> tuple[float, int]:
    """A side's weight times its entropy is w log w − Σ c log c, and a row changes one class's c."""
    totals, running, weight = node.totals, node.running, node.weight
    before, side, purity = class_loss(totals, True), 0.0, 0.0
    for label in range(len(totals)):
        running[label] = 0
        purity += bits(totals[label])
    best_gain, best = -np.inf, 0
    for cut in range(1, len(line) - node.min_leaf + 1):
        row = line[cut - 1] & ROW
        label = node.labels[row]
        purity -= bits(running[label]) + bits(totals[label] - running[label])
        running[label] += node.terms[row, 0]
        purity += bits(running[label]) + bits(totals[label] - running[label])
        side += node.terms[row, 0]
        if cut >= node.min_leaf and line[cut - 1] >> RANK != line[cut] >> RANK:
            gain = (before - bits(side) - bits(weight - side) + purity) / weight
            if gain >= floor:
                best_gain, best, floor = gain, cut, gain + node.tolerance
    return best_gain, best
