"""Folds of rows that depend on one another: by group, and forward in time."""

import warnings
from collections.abc import Iterator

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.holdout import check_starts, start_times
from learnscope.engine.data.rows import Rows
from learnscope.engine.runtime.cache import cached_with_owner

# Stratifying tries every group in every fold, and very many groups balance the classes anyway.
_MOST_TRIALS = 50_000


@cached_with_owner
def most_folds(rows: Rows) -> int:
    """The number of groups, or without groups of rows."""
    return len(rows) if rows.groups is None else int(np.count_nonzero(np.bincount(rows.groups)))


@cached_with_owner
def most_forward_folds(rows: Rows) -> int:
    """One for each start time but the first."""
    return len(np.unique(start_times(_times(rows), rows.groups))) - 1


def check_group_folds(folds: int, groups: int) -> None:
    if folds > groups:
        message = _("{folds:,} folds need as many groups, and there are {groups:,}.")
        raise InputError(message.format(folds=folds, groups=groups), "folds")


def check_forward_folds(folds: int, times: int) -> None:
    if folds >= times:
        message = _(
            "{folds:,} forward folds need {least:,} times to cut at, and there are {times:,}."
        )
        raise InputError(message.format(folds=folds, least=folds + 1, times=times), "folds")


def group_folds(codes: Ints, folds: int, random: np.random.RandomState) -> Ints:
    """Each row's fold, as in scikit-learn's shuffled `GroupKFold`."""
    fold_of = np.empty(codes.max() + 1, dtype=np.intp)
    check_group_folds(folds, len(fold_of))
    for fold, groups in enumerate(np.array_split(random.permutation(len(fold_of)), folds)):
        fold_of[groups] = fold
    return fold_of[codes]


@cached_with_owner
def stratified_group_folds(rows: Rows, folds: int, seed: int) -> Ints | None:
    """Each row's fold by `StratifiedGroupKFold`, or None if that is slow or leaves one empty."""
    from sklearn.model_selection import StratifiedGroupKFold

    check_group_folds(folds, groups := most_folds(rows))
    if groups * folds > _MOST_TRIALS:
        return None
    warnings.filterwarnings("ignore", "The least populated class")  # a note says so
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    fold_of = np.empty(len(rows), dtype=np.intp)
    for fold, (_train, test) in enumerate(splitter.split(rows.y, rows.y, rows.groups)):
        if not len(test):
            return None
        fold_of[test] = fold
    return fold_of


def forward_folds(rows: Rows, folds: int) -> Iterator[tuple[Bools, Bools]]:
    """Which rows train and which test: scikit-learn's `TimeSeriesSplit` of the distinct times."""
    times = _times(rows)
    starts = start_times(times, rows.groups)
    cuts = np.unique(starts)
    check_starts(len(cuts), rows.groups is not None)
    check_forward_folds(folds, len(cuts))
    size = len(cuts) // (folds + 1)
    for block in cuts[len(cuts) - folds * size :].reshape(folds, size):
        yield times < block[0], (starts >= block[0]) & (starts <= block[-1])


def _times(rows: Rows) -> Floats:
    return np.arange(len(rows), dtype=float) if rows.times is None else rows.times
