"""A table as bin numbers: quantiles of a numeric predictor, and the levels of a factor."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import uintp

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.trees.cart.tree import require_finite
from learnscope.engine.runtime.jit import kernel
from learnscope.engine.runtime.progress import Task, as_task, blocks
from learnscope.engine.runtime.threads import parallel_list

MOST_BINS = 255
_TAIL_BINS = 16
# Binning this many cells takes about 10 ms.
_CELLS_A_STEP = 500_000


class BinnedTable(NamedTuple):
    """`codes` (predictors, rows) are the bins of the rows, numbered within each predictor.

    The last three arrays run over all bins, and predictor j has those from `starts[j]` to the next
    start. `lowest` and `highest` are the extremes of the training values in a bin.
    """

    codes: Ints
    levels: Ints
    starts: Ints
    counts: Floats
    lowest: Floats
    highest: Floats


def binned(raw: Floats, levels: Ints) -> Task[BinnedTable]:
    """Bin `raw` (rows, predictors). `levels` has each factor's number of levels, or else 0."""
    codes = np.empty(raw.shape[::-1], dtype=np.uint16)

    def bin_some(part: slice) -> list[Floats]:
        columns = np.array(raw[:, part].T, dtype=np.float64, order="C")
        require_finite(bool(np.isfinite(columns).all()))
        return [*map(_bin_column, columns, levels[part], codes[part])]

    parts = list(blocks(len(codes), _CELLS_A_STEP // len(raw)))
    tasks = (as_task(partial(bin_some, part)) for part in parts)
    bins = [each for some in (yield from parallel_list(tasks, len(parts))) for each in some]
    starts = np.cumsum([0, *(each.shape[1] for each in bins)], dtype=np.int64)
    return BinnedTable(codes, levels, starts, *np.concatenate(bins, axis=1))


def _bin_column(values: Floats, levels: int, codes: Ints) -> Floats:
    """Fill `codes`. Return the bins' counts, lowest values and highest values: (3, bins)."""
    if levels:
        codes[:] = values.clip(0, levels - 1).round()
        return np.array([np.bincount(codes, minlength=levels), range(levels), range(levels)], float)
    ascending = np.sort(values)
    ends = _bin_ends(ascending)
    counts, ceilings = np.diff(ends, prepend=0), np.full(MOST_BINS, np.inf)
    ceilings[: len(ends)] = highest = ascending[ends - 1]
    _find_bins(values, ceilings, codes)
    return np.array([counts, ascending[ends - counts], highest])


def _bin_ends(ascending: Floats) -> Ints:
    """Where each bin ends among the sorted values. Equal values always share a bin.

    A long tail gets bins that shrink to one row. In an equal bin its values, which differ the
    most, could not be told apart.
    """
    ends, rows = _even_ends(ascending, MOST_BINS), len(ascending)
    if np.array_equal(ascending[np.append(0, ends[:-1])], ascending[ends - 1]):
        return ends  # each value has a bin
    lowest, low, high, highest = ascending[[0, ends[0] - 1, ends[-2], -1]] / 2  # not to overflow
    cuts: list[int] = []
    if low - lowest > (high - low) / 2:
        cuts += [*np.geomspace(1, ends[0], _TAIL_BINS).astype(int)]
    if highest - high > (high - low) / 2:
        cuts += [*rows - np.geomspace(1, rows - ends[-2], _TAIL_BINS).astype(int)]
    if not cuts:
        return ends
    fine = np.searchsorted(ascending, ascending[np.array(cuts) - 1], "right")
    return np.union1d(fine, _even_ends(ascending, MOST_BINS - len(cuts)))


def _even_ends(ascending: Floats, bins: int) -> Ints:
    """The ends of at most so many bins, of about equal size.

    A value with more rows than a bin's share gets a bin to itself, and the others are divided
    evenly among the bins that are left. So a column that is mostly zeros keeps its detail.
    """
    rises = ascending[1:] != ascending[:-1]
    if len(ascending) > bins and rises.all():
        return _quantiles(len(ascending), bins)
    ends = np.flatnonzero(np.append(rises, True)) + 1
    if len(ends) <= bins:
        return ends
    sizes = np.diff(ends, prepend=0)
    share, common = len(ascending) / bins, np.empty(0, dtype=np.intp)
    if sizes.max() <= share:
        return np.unique(ends[np.searchsorted(ends, _quantiles(len(ascending), bins))])
    # A common value takes up to two bins, since the one below it must end early.
    for place in np.argsort(-sizes, kind="stable")[: bins // 2]:
        if sizes[place] <= share:
            break
        common = np.append(common, place)
        share = (len(ascending) - sizes[common].sum()) / (bins - 2 * len(common))
    sizes[common] = 0
    totals = np.cumsum(sizes)
    even = np.searchsorted(totals, _quantiles(totals[-1], bins - 2 * len(common)))
    return np.unique(ends[np.concatenate([even, common, common - 1])])


def _quantiles(rows: int, bins: int) -> Ints:
    """How many rows lie up to the end of each of these equal bins."""
    return np.arange(1, bins + 1) * rows // bins


@kernel
def _find_bins(values: Floats, ceilings: Floats, codes: Ints) -> None:
    """Bisect 255 `ceilings`, without branches, for the first that is not below each value."""
    for row in range(len(values)):
        place = 0
        for step in (128, 64, 32, 16, 8, 4, 2, 1):
            place += step * (ceilings[uintp(place + step - 1)] < values[row])
        codes[row] = place
