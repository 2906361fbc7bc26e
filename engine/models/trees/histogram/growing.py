"""The kernel that boosts trees on a binned table."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uintp

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.trees.cart.gain import midpoint
from learnscope.engine.models.trees.cart.series_growing import (
    add_tree,
    fill_residuals,
    fill_shares,
)
from learnscope.engine.models.trees.cart.splitting import Limits, Records, is_splittable
from learnscope.engine.models.trees.histogram.bins import BinnedTable
from learnscope.engine.models.trees.histogram.sums import Lineup, add_up, best_cut, line_up
from learnscope.engine.runtime.jit import kernel, subkernel


class Room(NamedTuple):
    """Working arrays. A node's rows span part of one line of `order`, its children's the other.

    `pending` is a stack of the nodes still to be split, and each has that line of `histograms`.
    `chosen` is the lineup of the best split so far, and `branches` has each of its bins' side.
    """

    order: Ints
    residuals: Floats
    root_sums: Floats
    histograms: Any
    pending: Ints
    lineup: Lineup
    chosen: Ints
    branches: Ints

    @classmethod
    def of(cls, table: BinnedTable, depth: int) -> "Room":
        rows, bins, widest = table.codes.shape[1], len(table.counts), np.diff(table.starts).max()
        by_bin = np.empty((5, widest), np.int64)
        return cls(
            np.empty((2, rows), np.uint32), np.empty(rows), np.empty(bins),
            np.empty((depth, bins), complex), np.empty(depth, np.int64),
            Lineup(by_bin[0], by_bin[1], by_bin[2], np.empty(widest)), by_bin[3], by_bin[4],
        )  # fmt: skip


@kernel
def boost_binned(
    table: BinnedTable,
    y: Floats,
    scale: float,
    classes: int,
    limits: Limits,
    boosted: Ints,
    scores: Floats,
    shares: Floats,
    rate: float,
    shrinkage: float,
    room: Room,
    nodes: Records,
    routes: Ints,
    starts: Ints,
    errors: Floats,
) -> int:
    """As `cart`'s `grow_series` boosts. `scale` brings y near 1, so that squares are safe."""
    routed: Any = np.int64(0)
    for tree in range(len(starts) - 1):
        line = boosted[tree % len(boosted)]
        if classes and tree and line == boosted[0]:
            fill_shares(scores, shares)
        errors[tree] = fill_residuals(y, line if classes else -1, shares[line], room.residuals)
        grown = nodes[starts[tree] :]
        count, routed = _grow(table, scale, limits, room, grown, routes, routed)
        starts[tree + 1] = starts[tree] + count
        add_tree(
            grown[:count], room.order, room.residuals, shares[line], scores[line],
            classes > 0, rate, shrinkage,
        )  # fmt: skip
    return routed


@subkernel
def _grow(
    table: BinnedTable,
    scale: float,
    limits: Limits,
    room: Room,
    nodes: Records,
    routes: Ints,
    routed: int,
) -> tuple[int, int]:
    """Fit the residuals. Fill `nodes`, and `routes` from `routed` on, and return their ends.

    Only the smaller child's rows are added up. The other's histogram is its parent's less that.
    """
    histograms, pending = room.histograms, room.pending
    zero: Any = np.int64(0)  # no literal, so that each part compiles once
    _make_leaf(nodes[0], zero, zero, _add_up_root(table, room), room, limits)
    count, top, pending[0] = 1, 0, 0
    while top >= 0:
        node, histogram = nodes[pending[top]], histograms[top]
        total = complex(node["value"] * node["rows"], node["rows"])
        column, cut, present, side = -1, 0, 0, 0j
        if node["splittable"]:
            column, cut, present, side = _choose(table, histogram, total, scale, limits, room)
        if column < 0:
            top -= 1
            continue

        node["column"], node["left"], is_right_smaller = column, count, 2 * side.imag >= total.imag
        bins, branches = room.chosen[:present], room.branches[: table.levels[column]]
        # A level that the node lacks goes with most rows.
        for level in range(len(branches)):
            branches[level] = not is_right_smaller
        for place in range(present):
            room.branches[bins[place]] = place >= cut
        if len(branches):
            node["threshold"] = routed
            routed += _route(branches, routes[routed:])
        else:
            below, above = table.starts[column] + bins[cut - 1], table.starts[column] + bins[cut]
            node["threshold"] = midpoint(table.highest[below], table.lowest[above])
        start, depth = zero + node["start"], zero + node["depth"] + 1
        rows, codes = room.order[node["line"], start:][: node["rows"]], table.codes[column]
        _partition(rows, codes, room.branches, room.order[depth % 2, start:])
        _make_leaf(nodes[count], start, depth, side, room, limits)
        _make_leaf(nodes[count + 1], start + int(side.imag), depth, total - side, room, limits)
        smaller, larger = count + is_right_smaller, count + 1 - is_right_smaller
        count += 2
        if not (nodes[smaller]["splittable"] or nodes[larger]["splittable"]):
            top -= 1
            continue

        pending[top], pending[top + 1] = larger, smaller
        top += 1
        rows = room.order[depth % 2, nodes[smaller]["start"] :][: nodes[smaller]["rows"]]
        add_up(table.codes, table.starts, rows, room.residuals, 1j, histograms[top])
        for place in range(len(histogram)):
            histogram[place] -= histograms[top, place]
    return count, routed


@subkernel
def _add_up_root(table: BinnedTable, room: Room) -> complex:
    """Fill the first histogram, whose counts never change, and return its total."""
    order, sums, total = room.order[0], room.root_sums, 0j
    for row in range(len(order)):
        order[row] = row
    add_up(table.codes, table.starts, None, room.residuals, -0.0, sums)
    for place in range(len(sums)):
        room.histograms[0, place] = complex(sums[place], table.counts[place])
    for place in range(table.starts[1]):
        total += room.histograms[0, place]
    return total


@subkernel
def _make_leaf(
    node: Any, start: int, depth: int, total: complex, room: Room, limits: Limits
) -> None:
    node["column"], node["left"], node["threshold"] = -1, -1, np.nan
    node["start"], node["rows"], node["depth"] = start, total.imag, depth
    node["line"], node["value"] = depth % 2, total.real / total.imag
    rows = room.order[depth % 2, start:][: node["rows"]]
    node["splittable"] = depth < limits.depth and is_splittable(
        rows, room.residuals, limits.min_leaf
    )


@subkernel
def _choose(
    table: BinnedTable, histogram: Any, total: complex, scale: float, limits: Limits, room: Room
) -> tuple[int, int, int, complex]:
    """The best predictor or -1, how many bins go left, how many are `chosen`, and the left sum."""
    best, bar = (-1, 0, 0, 0j), -np.inf
    for column in range(len(table.codes)):
        own = histogram[table.starts[column] : table.starts[column + 1]]
        bins = room.lineup.bins[: line_up(own, table.levels[column] > 0, room.lineup)]
        bar, cut, side = best_cut(own, bins, total, limits.min_leaf, scale, bar)
        if cut:
            best = column, cut, len(bins), side
            for place in range(len(bins)):
                room.chosen[place] = bins[place]
    return best


@subkernel
def _route(branches: Ints, words: Ints) -> int:
    """Write each level's branch, as `tree.branch` reads it, and return how many words that took."""
    for level in range(len(branches)):
        earlier = words[level >> 4] if level & 15 else 0
        words[level >> 4] = earlier | branches[level] << (level & 15)
    return (len(branches) + 15) >> 4


@subkernel
def _partition(rows: Ints, codes: Ints, branches: Ints, out: Ints) -> None:
    """Fill `out` from both ends. Each side stays in one direction, so memory is read in order."""
    right = 0
    for i in range(len(rows)):
        row = rows[i]
        is_right = branches[codes[row]]
        out[uintp(i - right)] = out[uintp(len(rows) - 1 - right)] = row
        right += is_right
