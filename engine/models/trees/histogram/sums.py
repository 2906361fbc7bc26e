"""A node's histogram, and the best split that it offers.

A histogram has a complex number for each bin: the sum of its rows' residuals, plus i times their
count. One addition then updates both.
"""

from typing import Any, NamedTuple

from numpy import uintp

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.trees.cart.gain import split_gain
from learnscope.engine.models.trees.cart.levels import sort_levels
from learnscope.engine.runtime.jit import subkernel

_TIED = 1e-9
"""Gains this close, relative to their size, are tied. Sums lose some digits by subtraction."""


class Lineup(NamedTuple):
    """Room for the bins of one predictor that a node has, in the order in which they are cut."""

    bins: Ints
    ranking: Ints
    spare: Ints
    means: Floats


@subkernel
def add_up(
    codes: Ints, starts: Ints, rows: Ints | None, residuals: Floats, each: Any, histogram: Any
) -> None:
    """Sum residual + `each` by bin, over these rows or all. `each` is i, or −0 to count nothing.

    Four predictors go together: their bins fit the fastest cache, and they share a row's loads.
    """
    for place in range(len(histogram)):
        histogram[place] = 0
    in_fours, count = len(codes) // 4 * 4, len(residuals) if rows is None else len(rows)
    for j in range(0, in_fours, 4):
        a, b, c, d = codes[j], codes[j + 1], codes[j + 2], codes[j + 3]
        by_a, by_b = histogram[starts[j] :], histogram[starts[j + 1] :]
        by_c, by_d = histogram[starts[j + 2] :], histogram[starts[j + 3] :]
        for i in range(count):
            row = uintp(i if rows is None else rows[i])
            term = residuals[row] + each
            by_a[a[row]] += term
            by_b[b[row]] += term
            by_c[c[row]] += term
            by_d[d[row]] += term
    for j in range(in_fours, len(codes)):
        a, by_a = codes[j], histogram[starts[j] :]
        for i in range(count):
            row = uintp(i if rows is None else rows[i])
            by_a[a[row]] += residuals[row] + each


@subkernel
def line_up(histogram: Any, is_factor: bool, lineup: Lineup) -> int:
    """List one predictor's bins that have rows, a factor's by their means. Return their number."""
    bins, ranking, count = lineup.bins, lineup.ranking, 0
    for place in range(len(histogram)):
        bins[uintp(count)] = place
        count += histogram[place].imag > 0
    if is_factor:
        for place in range(count):
            sums = histogram[uintp(bins[place])]
            lineup.means[place] = sums.real / sums.imag
        sort_levels(lineup.means, ranking, count, lineup.spare)
        for place in range(count):
            ranking[place] = bins[uintp(ranking[place])]
        for place in range(count):
            bins[place] = ranking[place]
    return count


@subkernel
def best_cut(
    histogram: Any, bins: Ints, total: complex, min_leaf: int, scale: float, bar: float
) -> tuple[float, int, complex]:
    """The best cut of these `bins` that gains more than `bar`, with residuals on this `scale`.

    It returns the bar for later cuts, how many bins go left (0 for no cut), and their sum.
    """
    mean, best, side, best_side = total.real / total.imag, 0, 0j, 0j
    for cut in range(1, len(bins)):
        side += histogram[uintp(bins[cut - 1])]
        deviations = (side.real - side.imag * mean) * scale
        gain = split_gain(deviations * deviations, side.imag, total.imag)
        if gain > bar and min_leaf <= side.imag <= total.imag - min_leaf:
            bar, best, best_side = gain * (1 + _TIED), cut, side
    return bar, best, best_side
