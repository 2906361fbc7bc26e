"""The best way to share out the levels of a factor. In its line, each level's rows lie together."""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.trees.cart.gain import class_loss
from learnscope.engine.models.trees.cart.scanning import RANK, ROW, Rule, Search, best_cut
from learnscope.engine.runtime.jit import subkernel

FEW_LEVELS = 12
"""With three classes or more, every set of this many levels is tried."""


class Groups(NamedTuple):
    """Room for the levels that a node has, each a group of rows from `bounds[g]` to the next.

    A search leaves each group's branch in `branches`. `counts` is shaped (groups + 2, classes).
    """

    bounds: Ints
    branches: Ints
    ranking: Ints
    keys: Floats
    counts: Floats
    line: Ints


@subkernel
def best_levels(
    line: Ints, node: Search, rule: Rule | None, floor: float, groups: Groups, count: int
) -> tuple[float, int]:
    """The greatest gain above `floor`, and the `count` of groups: 0 if there is no such split."""
    by_entropy = False
    if rule is not None:
        by_entropy = rule.by_entropy
        if rule.is_multiway:
            gain = _branch_for_each(line, node, by_entropy, groups, count)
            return gain, count * (gain > floor)
    if node.is_mixed and count <= FEW_LEVELS:
        gain = _try_every_set(line, node, by_entropy, groups, count)
        return gain, count * (gain > floor)

    # For a number or two classes, the best set is a cut of the levels in the order of their means.
    # More classes each offer an order, by their own share.
    best_gain = -np.inf
    for label in range(0 if node.is_mixed else -1, len(node.totals) if node.is_mixed else 0):
        if label >= 0 and node.totals[label] == 0:
            continue
        _line_up(line, node, label, groups, count)
        gain, cut = best_cut(groups.line[: len(line)], node, rule, floor)
        if cut:
            best_gain, floor = gain, gain + node.tolerance
            for place in range(count):
                groups.branches[groups.ranking[place]] = place >= groups.line[cut] >> RANK
    return best_gain, count * (best_gain > -np.inf)


@subkernel
def find_groups(line: Ints, bounds: Ints) -> int:
    """Note where each run of equal ranks starts, and where the last ends. Return their number."""
    count, bounds[0] = 1, 0
    for i in range(1, len(line)):
        bounds[uintp(count)] = i
        count += line[uintp(i)] >> RANK != line[uintp(i - 1)] >> RANK
    bounds[count] = len(line)
    return count


@subkernel
def sort_levels(keys: Floats, ranking: Ints, count: int, starts: Ints) -> None:
    """Put 0 … count − 1 in `ranking`, by rising finite key and then by number. `starts` is room.

    Dealing them into as many buckets of equal width leaves little for an insertion sort to do.
    """
    low, high = np.inf, -np.inf
    for level in range(count):
        low, high, starts[level] = min(low, keys[level]), max(high, keys[level]), 0
    per_key = (count - 1) / max(high - low, 1e-300)
    for level in range(count):
        starts[uintp((keys[level] - low) * per_key)] += 1
    filled = 0
    for bucket in range(count):
        starts[bucket], filled = filled, filled + starts[bucket]
    for level in range(count):
        own = uintp((keys[level] - low) * per_key)
        ranking[uintp(starts[own])] = level
        starts[own] += 1
    for place in range(1, count):
        level, hole = ranking[place], place
        while hole and keys[uintp(ranking[uintp(hole - 1)])] > keys[uintp(level)]:
            ranking[uintp(hole)] = ranking[uintp(hole - 1)]
            hole -= 1
        ranking[uintp(hole)] = level


@subkernel
def _line_up(line: Ints, node: Search, label: int, groups: Groups, count: int) -> None:
    """Fill `groups.line` as if the predictor were each level's mean, or its share of a class."""
    bounds, terms = groups.bounds, node.terms
    for group in range(count):
        weight = total = 0.0
        for i in range(bounds[group], bounds[group + 1]):
            row = line[uintp(i)] & ROW
            weight += terms[row, 0]
            total += terms[row, 1] if label < 0 else terms[row, 0] * (node.labels[row] == label)
        groups.keys[group] = total / weight
    sort_levels(groups.keys, groups.ranking, count, groups.line)
    filled = 0
    for place in range(count):
        group = groups.ranking[place]
        for i in range(bounds[group], bounds[group + 1]):
            groups.line[uintp(filled)] = place << RANK | line[uintp(i)] & ROW
            filled += 1


@subkernel
def _count_classes(line: Ints, node: Search, groups: Groups, count: int) -> None:
    for group in range(count):
        for label in range(len(node.totals)):
            groups.counts[group, label] = 0
        for i in range(groups.bounds[group], groups.bounds[group + 1]):
            row = line[i] & ROW
            groups.counts[group, node.labels[row]] += node.terms[row, 0]


@subkernel
def _try_every_set(line: Ints, node: Search, by_entropy: bool, groups: Groups, count: int) -> float:
    """The first level stays left. In the order of Gray's code, each set moves just one other."""
    _count_classes(line, node, groups, count)
    left, right = groups.counts[count], groups.counts[count + 1]
    for label in range(len(left)):
        left[label], right[label] = node.totals[label], 0
    before, best_gain, best, moved, rows = class_loss(left, by_entropy), -np.inf, 0, 0, 0
    for turn in range(1, 1 << (count - 1)):
        group = 1
        while not turn >> (group - 1) & 1:
            group += 1
        moved ^= 1 << group
        sign = 1 if moved >> group & 1 else -1
        rows += sign * (groups.bounds[group + 1] - groups.bounds[group])
        for label in range(len(left)):
            left[label] -= sign * groups.counts[group, label]
            right[label] += sign * groups.counts[group, label]
        if node.min_leaf <= rows <= len(line) - node.min_leaf:
            after = class_loss(left, by_entropy) + class_loss(right, by_entropy)
            gain = (before - after) / node.weight
            if gain > best_gain + node.tolerance:
                best_gain, best = gain, moved
    for group in range(count):
        groups.branches[group] = best >> group & 1
    return best_gain


@subkernel
def _branch_for_each(
    line: Ints, node: Search, by_entropy: bool, groups: Groups, count: int
) -> float:
    """The gain of a multiway split, or −∞ if a level has too few rows for a leaf."""
    bounds, fall = groups.bounds, 0.0
    for group in range(count):
        if bounds[group + 1] - bounds[group] < node.min_leaf:
            return -np.inf
        groups.branches[group] = group
    if by_entropy or node.is_mixed:
        _count_classes(line, node, groups, count)
        fall = class_loss(node.totals, by_entropy)
        for group in range(count):
            fall -= class_loss(groups.counts[group], by_entropy)
        return fall / node.weight
    for group in range(count):
        weight = deviations = 0.0
        for i in range(bounds[group], bounds[group + 1]):
            weight += node.terms[line[i] & ROW, 0]
            deviations += node.terms[line[i] & ROW, 1]
        fall += deviations * deviations / weight
    return fall / node.weight
