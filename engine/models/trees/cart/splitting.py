"""The kernels that grow trees. They share a file because Numba's cache watches only one.

Each line of `order` lists the rows by one column, as entries of rank << RANK | row, where equal
values have equal ranks. A node owns the same span of every line, and a split partitions that span
stably, so nothing is sorted again.

Gini impurity is the squared error of the classes' indicators. So a node is treated as a regression
on "not of the majority class", and only with three classes or more do the others add terms.
"""

import math
from typing import Any

import numpy as np
from numpy import uintp  # an unsigned index spares Numba's test for a negative one
from numpy.typing import NDArray

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.runtime.jit import kernel

Records = NDArray[Any]

RANK = 32
ROW = (1 << RANK) - 1

NODE = np.dtype(
    [(name, np.float64) for name in ("threshold", "weight", "value", "impurity")]
    + [(name, np.int32) for name in ("column", "left", "depth", "rows")]
    # Where its span starts, a line that has its rows there, and the node after its subtree.
    + [(name, np.int32) for name in ("start", "line", "next", "splittable")]
)
TALLY = np.dtype([("weight", np.float64), ("leaf", np.int32), ("label", np.int32)])

LIGHTEST = 1e-120
"""No row counts for less than this beside its node's heaviest, so that squares do not underflow."""


@kernel
def grow_nodes(
    values: Floats,
    order: Ints,
    y: Floats,
    weights: Floats,
    rows: int,
    classes: int,
    depth: int,
    min_leaf: int,
    columns_per_split: int,
    seed: np.uint64,
    nodes: Records,
    tallies: Records,
) -> tuple[int, int]:
    """Fill `nodes` and `tallies`, which come zeroed, and return how many of each there are.

    `order` is rearranged, unless `depth` is at most 1.
    """
    terms = np.empty((len(y), 2))
    by_class = np.empty((3, classes))
    totals, shares, running = by_class[0], by_class[1], by_class[2]
    spare = np.empty(max(rows, len(order)), np.int64)
    labels, goes_left = np.empty(len(y), np.uint8), np.empty(len(y), np.uint8)
    drawn = np.empty(len(order), np.uint8)
    for row in range(len(y)):
        labels[row] = y[row] if classes else 0

    nodes[0]["rows"], nodes[0]["next"] = rows, -1
    nodes[0]["splittable"] = depth > 0 and _splittable(order[0, :rows], y, min_leaf)
    number, count, tallied = np.int64(0), 1, 0
    while number >= 0:
        node = nodes[number]
        start: Any = np.int64(node["start"])  # one integer type, so that each part compiles once
        stop = start + node["rows"]
        entries = order[node["line"], start:stop]
        unit, weight = _weigh(entries, weights, labels, terms, totals)
        node["weight"] = unit * weight
        loss, mixed = _describe(node, entries, y, weight, terms, totals, shares)
        column, cut = -1, 0
        if node["splittable"]:
            _draw(order, start, stop, columns_per_split, seed, spare, drawn)
            column, cut = _best_split(
                order, start, stop, drawn, min_leaf, terms, weight, loss, mixed,
                labels, shares, running,
            )  # fmt: skip
        node["column"] = column
        if column < 0:
            node["left"], node["threshold"] = -1, np.nan
            for label in range(classes):
                if totals[label] > 0:
                    tally = tallies[tallied]
                    tally["leaf"], tally["label"] = number, label
                    tally["weight"] = unit * totals[label]
                    tallied += 1
            number = node["next"]
            continue

        below = values[column, order[column, cut - 1] & ROW]
        above = values[column, order[column, cut] & ROW]
        middle = below / 2 + above / 2
        node["threshold"] = middle if below <= middle < above else below
        node["left"] = count
        for first, last, after in ((start, cut, count + 1), (cut, stop, np.int64(node["next"]))):
            child = nodes[count]
            child["start"], child["rows"], child["line"] = first, last - first, column
            child["depth"], child["next"] = node["depth"] + 1, after
            if child["depth"] < depth:
                child["splittable"] = _splittable(order[column, first:last], y, min_leaf)
            count += 1
        number = node["left"]
        if nodes[number]["splittable"] or nodes[number + 1]["splittable"]:
            _partition(order, start, stop, column, cut, goes_left, spare)
    return count, tallied


@kernel
def _splittable(entries: Ints, y: Floats, min_leaf: int) -> bool:
    if len(entries) >= 2 * min_leaf:
        for i in range(1, len(entries)):
            if y[entries[i] & ROW] != y[entries[0] & ROW]:
                return True
    return False


@kernel
def _rounding(rows: int) -> float:
    """Sums over this many rows are tied if they are this close, relative to their size."""
    return max(1e-12, 1e-15 * rows)


@kernel
def _weigh(
    entries: Ints, weights: Floats, labels: Ints, terms: Floats, totals: Floats
) -> tuple[float, float]:
    """Choose a unit near the heaviest row's weight, and return it with the node's weight in it.

    In that unit, `terms[:, 0]` gets each row's weight and `totals` each class's.
    """
    heaviest = 0.0
    for i in range(len(entries)):
        heaviest = max(heaviest, weights[entries[i] & ROW])
    unit = math.ldexp(0.5, math.frexp(heaviest)[1])  # a power of two keeps counts exact
    for label in range(len(totals)):
        totals[label] = 0
    weight = 0.0
    for i in range(len(entries)):
        row = entries[i] & ROW
        terms[row, 0] = max(weights[row] / unit, LIGHTEST)
        weight += terms[row, 0]
        if len(totals):
            totals[labels[row]] += terms[row, 0]
    return unit, weight


@kernel
def _describe(
    node: Any,
    entries: Ints,
    y: Floats,
    weight: float,
    terms: Floats,
    totals: Floats,
    shares: Floats,
) -> tuple[float, bool]:
    """Set the node's value and impurity. Return its loss, and whether it has over two classes.

    `terms[:, 1]` gets each row's weight times its deviation, on the same scale as the loss.
    `shares` gets the share of each class, but 0 for the majority.
    """
    classes, majority, present, minor_gini = len(totals), 0, 0, 0.0
    for label in range(classes):
        if totals[label] > totals[majority] * (1 + _rounding(len(entries))):
            majority = label
    for label in range(classes):
        present += totals[label] > 0
        shares[label] = 0 if label == majority else totals[label] / weight
        minor_gini += shares[label] * (1 - shares[label])

    # Measuring from a heavy row keeps the digits of a response that is far from zero.
    origin = 0.0
    for i in range(len(entries)):
        row = entries[i] & ROW
        terms[row, 1] = np.float64(y[row] != majority) if classes else y[row]
        origin = terms[row, 1] if terms[row, 0] >= 1 else origin
    shift, scale = 0.0, 0.0
    for i in range(len(entries)):
        row = entries[i] & ROW
        shift += terms[row, 0] * (terms[row, 1] - origin)
        scale = max(scale, abs(terms[row, 1] - origin))
    shift /= weight
    loss = 0.0
    for i in range(len(entries) if scale > 0 else 0):
        row = entries[i] & ROW
        deviation = (terms[row, 1] - origin - shift) / scale
        terms[row, 1] = terms[row, 0] * deviation
        loss += terms[row, 1] * deviation

    node["value"] = majority if classes else origin + shift
    node["impurity"] = loss / weight * scale * scale + minor_gini
    mixed = present > 2
    return loss + mixed * weight * minor_gini, mixed


@kernel
def _draw(
    order: Ints, start: int, stop: int, wanted: int, seed: np.uint64, deck: Ints, drawn: Ints
) -> None:
    """Mark the varying columns among `wanted` draws; if there is none, draw until there is."""
    columns, found = len(order), False
    for column in range(columns):
        deck[column], drawn[column] = column, 0
    # A stream for each span makes a tree's top the same however deep it is grown.
    state = _scrambled(seed) + np.uint64(start << RANK | stop)
    for turn in range(columns):
        if turn >= wanted and found:
            break
        pick: Any = turn
        if wanted < columns:
            state = _scrambled(state)
            pick += np.int64(state >> np.uint64(32)) * (columns - turn) >> 32
        column, deck[pick] = deck[pick], deck[turn]
        if order[column, start] >> RANK != order[column, stop - 1] >> RANK:
            drawn[column], found = 1, True


@kernel
def _scrambled(state: np.uint64) -> np.uint64:
    """One output of the SplitMix64 generator."""
    state += np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)


@kernel
def _best_split(
    order: Ints,
    start: int,
    stop: int,
    drawn: Ints,
    min_leaf: int,
    terms: Floats,
    weight: float,
    loss: float,
    mixed: bool,
    labels: Ints,
    shares: Floats,
    running: Floats,
) -> tuple[int, int]:
    """The best column, or -1, and the place in its line where the right child starts.

    If one side has weight w of W, and its weighted deviations sum to s, the loss falls by
    W s² / (w (W − w)). Each minority class, of share p and weight c on that side, adds (c − wp)²
    to s². The sums run inwards from both ends, so they always cover the lighter side, and W − w
    cancels no digits however uneven the weights are. Gains are kept divided by W.
    """
    perfect = loss / weight
    tolerance = perfect * _rounding(stop - start)
    share_squares = 0.0
    for label in range(len(shares)):
        share_squares += shares[label] * shares[label]
    best_column, best_cut, best_gain, bar = -1, 0, -np.inf, -np.inf
    for column in range(len(order)):
        if not drawn[column]:
            continue
        i, end = start, stop - 1
        for step, limit in ((1, weight / 2), (-1, np.inf)):
            side = deviations = squares = cross = 0.0
            for label in range(len(running) if mixed else 0):
                running[label] = 0
            while i != end:
                entry = order[column, uintp(i)]
                row = entry & ROW
                side += terms[row, 0]
                if side > limit:
                    break
                deviations += terms[row, 1]
                spread = deviations * deviations
                if mixed:
                    label = labels[row]
                    added = terms[row, 0] * (shares[label] > 0)
                    squares += added * (2 * running[label] + added)
                    running[label] += added
                    cross += added * shares[label]
                    spread += squares + side * (side * share_squares - 2 * cross)
                i += step
                balance = side * (weight - side)
                if spread < bar * balance or entry >> RANK == order[column, uintp(i)] >> RANK:
                    continue
                cut = i + (step < 0)
                if start + min_leaf <= cut <= stop - min_leaf:
                    gain = spread / balance
                    bar = max(bar, gain - tolerance)  # whatever clears it ties with the best
                    if best_gain < bar or (column == best_column and cut < best_cut):
                        best_column, best_cut, best_gain = column, cut, gain
            i, end = stop - 1, i
        if best_gain >= perfect - tolerance:
            break
    return best_column, best_cut


@kernel
def _partition(
    order: Ints, start: int, stop: int, column: int, cut: int, goes_left: Ints, spare: Ints
) -> None:
    for i in range(start, stop):
        goes_left[order[column, uintp(i)] & ROW] = i < cut
    for line in range(len(order)):
        left, right = start, 0
        for i in range(start, stop):
            # Writing to both sides is faster than a branch that cannot be predicted.
            entry = order[line, uintp(i)]
            is_left = goes_left[entry & ROW]
            order[line, uintp(left)] = spare[uintp(right)] = entry
            left += is_left
            right += 1 - is_left
        for i in range(right):
            order[line, uintp(cut + i)] = spare[i]


@kernel
def keep_weighted(order: Ints, weights: Floats, kept: Ints) -> None:
    """Copy the entries of rows with weight. The lines of `kept` need one place to spare."""
    for column in range(len(order)):
        place = 0
        for i in range(order.shape[1]):
            entry = order[column, i]
            kept[column, uintp(place)] = entry
            place += weights[entry & ROW] > 0


@kernel
def grow_series(
    values: Floats,
    presorted: Ints,
    y: Floats,
    residuals: Floats,
    response: Floats,
    weights: Floats,
    classes: int,
    depth: int,
    min_leaf: int,
    columns_per_split: int,
    seed: np.uint64,
    boosted: Ints,
    scores: Floats,
    shares: Floats,
    rate: float,
    shrinkage: float,
    nodes: Records,
    starts: Ints,
    errors: Floats,
) -> None:
    """Grow trees one after another into `nodes`. Tree t takes those from `starts[t]` on.

    With nothing `boosted`, tree t is fitted to `y` with `weights[t]` and the seed `seed + t`.
    Otherwise each round fits a tree to the residuals of each `boosted` line of `scores`, adds it
    to that line at the `rate`, and leaves the residuals' mean square in `errors`. `shares` come as
    the probabilities that `scores` give, or for a number as `scores` itself.

    One kernel serves both, since each that calls `grow_nodes` takes seconds to compile. So that
    `grow_nodes` compiles once, `residuals` start as `y`, with `response` their read-only view.
    """
    order = np.empty((len(presorted), len(y) + 1), np.int64)
    tallies = np.empty(len(y), TALLY)
    leaves = np.empty(len(y), np.int64)
    for tree in range(len(starts) - 1):
        own = weights[tree % len(weights)]
        line = boosted[tree % len(boosted)] if len(boosted) else -1
        if line >= 0:
            if classes and tree and line == boosted[0]:
                fill_shares(scores, shares)
            errors[tree] = _fill_residuals(y, line if classes else -1, shares[line], residuals)
        rows: Any = np.int64(0)
        for row in range(len(y)):
            rows += own[row] > 0
        # A stump leaves the order as it was.
        if tree == 0 or depth > 1 or line < 0:
            keep_weighted(presorted, own, order)
        grown = nodes[starts[tree] :]
        count, _tallied = grow_nodes(
            values, order, response, own, rows, classes * (line < 0), depth, min_leaf,
            columns_per_split, seed + np.uint64(tree), grown, tallies,
        )  # fmt: skip
        starts[tree + 1] = starts[tree] + count
        if line >= 0:
            _find_leaves(grown[:count], order, leaves)
            if classes:
                _take_newton_steps(grown[:count], leaves, residuals, shares[line], shrinkage)
            for row in range(len(y)):
                scores[line, row] += rate * grown[uintp(leaves[row])]["value"]


@kernel
def fill_shares(scores: Floats, shares: Floats) -> None:
    """The softmax of each row's log odds. Both arrays are (classes, rows)."""
    for row in range(scores.shape[1]):
        highest, total = -np.inf, 0.0
        for label in range(len(scores)):
            highest = max(highest, scores[label, row])
        for label in range(len(scores)):
            below = scores[label, row] - highest
            shares[label, row] = math.exp(below) if below else 1.0
            total += shares[label, row]
        for label in range(len(scores)):
            shares[label, row] /= total


@kernel
def _fill_residuals(y: Floats, label: int, fitted: Floats, residuals: Floats) -> float:
    """1[y = label] − fitted, or y − fitted if the label is −1. Return their mean square."""
    squares = 0.0
    for row in range(len(y)):
        residuals[row] = (y[row] if label < 0 else np.float64(y[row] == label)) - fitted[row]
        squares += residuals[row] * residuals[row]
    return squares / len(y)


@kernel
def _find_leaves(nodes: Records, order: Ints, leaves: Ints) -> None:
    for number in range(len(nodes)):
        node = nodes[number]
        for i in range(node["rows"] if node["left"] < 0 else 0):
            leaves[order[node["line"], uintp(node["start"] + i)] & ROW] = number


@kernel
def _take_newton_steps(
    nodes: Records, leaves: Ints, residuals: Floats, shares: Floats, shrinkage: float
) -> None:
    """Give each leaf the value Σ residual / Σ p(1 − p), shrunk."""
    sums = np.zeros((len(nodes), 2))
    for row in range(len(leaves)):
        sums[uintp(leaves[row]), 0] += residuals[row]
        sums[uintp(leaves[row]), 1] += shares[row] * (1 - shares[row])
    for number in range(len(nodes)):
        gradient, curvature = sums[number, 0], sums[number, 1]
        nodes[number]["value"] = shrinkage * gradient / curvature if curvature > 1e-150 else 0
