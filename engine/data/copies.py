"""Rows that repeat exactly, and whether chance explains them. Columns are shaped (rows,)."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.data.tables.table import Variable

Keys = NDArray[np.uint64]

_FEWEST_VALUES = 10
_LEAST_SHARE = 0.02
_STANDARD_ERRORS = 4
_TIMES_CHANCE = 1.3
_MOST_TURNS = 2
_MOST_COMPARED = 10_000


def row_keys(columns: Sequence[Floats]) -> Keys:
    """A 64-bit hash of each row. Missing cells are equal, and so are 0 and −0."""
    keys = np.zeros(len(columns[0]), dtype=np.uint64)
    for values in columns:
        keys ^= np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # those of SplitMix64
            keys ^= keys >> np.uint64(31)
            keys *= np.uint64(multiplier)
    return keys


def are_beyond_chance(
    predictors: Sequence[Variable], response: Variable, rows: Ints, keys: Keys
) -> bool:
    """Whether more of these `rows`, with these `keys`, repeat than would by chance.

    Where rows coincide by chance, near misses are at least as common: rows that differ only in
    the response, or only by one step of the finest predictor. Copying makes no near misses.
    Without a continuous predictor, any repeat may be chance.
    """
    ordered = np.sort(keys)
    if np.count_nonzero(ordered[1:] == ordered[:-1]) <= _LEAST_SHARE * len(keys):
        return False
    _keys, places, counts = np.unique(keys, return_index=True, return_counts=True)
    first = rows[places]
    y = response.values[first]
    distinct = [Variable(each.name, each.values[first], each.levels) for each in predictors]
    continuous = [each for each in distinct if is_continuous(each)]
    if not continuous:
        return False
    finest = max(continuous, key=lambda each: each.distinct).values
    others = [each.values for each in distinct if not _follows(each.values, finest)]
    steps = np.unique(finest, return_inverse=True)[1].astype(float)
    next_step = np.isin(row_keys([steps + 1, *others, y]), row_keys([steps, *others, y]))
    other_response = is_repeated(row_keys([each.values for each in distinct]))
    seen, chance = np.mean(counts > 1), max(next_step.mean(), other_response.mean())
    error = math.sqrt((seen * (1 - seen) + chance * (1 - chance)) / len(first))
    return bool(seen > max(_TIMES_CHANCE * chance, chance + _STANDARD_ERRORS * error, _LEAST_SHARE))


def is_repeated(keys: Keys) -> Bools:
    """Which rows have a key that another has too."""
    _keys, codes, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.asarray(counts[codes] > 1)


def joined_groups(first: Ints, second: Ints) -> Ints:
    """The smallest groups that part no group of either kind. Both are numbered from 0."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset = first.max() + 1
    size = offset + second.max() + 1
    links = coo_array((np.ones(len(first)), (first, offset + second)), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1][first], dtype=np.intp)


def is_continuous(variable: Variable) -> bool:
    """Whole numbers are taken for counts, unless most of them differ."""
    if variable.levels is not None or variable.distinct < _FEWEST_VALUES:
        return False
    return not variable.is_whole or 2 * variable.distinct > len(variable.values)


def _follows(values: Floats, finest: Floats) -> bool:
    """Whether a column rises and falls smoothly with the finest, as its square would."""
    some = slice(_MOST_COMPARED)
    changes = np.diff(values[some][np.argsort(finest[some])])
    rises = changes[np.abs(changes) > 0] > 0
    return bool(np.count_nonzero(np.diff(rises)) <= _MOST_TURNS)
