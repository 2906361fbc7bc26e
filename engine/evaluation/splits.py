"""Ways to split rows into training and test sets."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, starmap
from typing import NamedTuple, Self

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.bootstrap import bootstrap_draws
from learnscope.engine.data.holdout import (
    dependent_holdout,
    group_codes,
    groups_held_out,
    holdout_count,
    random_groups,
)
from learnscope.engine.data.rows import Rows
from learnscope.engine.evaluation import dependent_folds
from learnscope.engine.runtime.cache import cached_with_owner

BOOTSTRAPS = {
    "oob": N_("out of bag"),
    ".632": ".632",
    ".632+": ".632+",
    "han-kamber": N_("Han & Kamber"),
}
"""The bootstrap estimators, by their short names."""
METHODS = {
    "holdout": N_("Holdout"),
    "subsampling": N_("Random subsampling"),
    "kfold": N_("k-fold"),
    "stratified": N_("Stratified k-fold"),
    "repeated": N_("Repeated k-fold"),
    "loo": N_("Leave one out"),
    "forward": N_("Forward in time"),
    "oob": N_("Bootstrap: out of bag"),
    ".632": N_("Bootstrap: .632"),
    ".632+": N_("Bootstrap: .632+"),
    "han-kamber": N_("Bootstrap: Han & Kamber"),
}
_INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Split:
    """One training set: `draws` (rows,) counts each row in it.

    Rows with 0 are the test set, but for those that a split in time leaves `unused` (rows,).
    """

    draws: Ints
    unused: Bools | None = None

    @classmethod
    def of(cls, is_train: Bools, is_test: Bools) -> Self:
        return cls(is_train.astype(np.intp), ~(is_train | is_test))

    @property
    def train(self) -> Ints:
        return np.repeat(np.arange(len(self.draws)), self.draws)

    @property
    def is_test(self) -> Bools:
        is_out: Bools = self.draws == 0
        return is_out if self.unused is None else is_out & ~self.unused

    @property
    def test(self) -> Ints:
        return np.flatnonzero(self.is_test)


class SplitSizes(NamedTuple):
    """How many splits there are, their mean sizes, and rows that every training set reaches."""

    splits: int
    test: float
    training: float
    min_training: int


@dataclass(frozen=True)
class ResamplingScheme:
    """A method of resampling, with its sizes. Folds and holdouts equal scikit-learn's by seed.

    Groups and times make splits unequal, so that a number of rows no longer gives their sizes.
    The scheme from `sized_for` knows them, in `sizes`.
    """

    method: str
    seed: int
    folds: int = 10
    repeats: int = 10
    holdout: float = 1 / 3
    samples: int = 200
    sizes: SplitSizes | None = None

    @property
    def is_bootstrap(self) -> bool:
        return self.method in BOOTSTRAPS

    @property
    def has_folds(self) -> bool:
        return self.method in {"kfold", "stratified", "repeated", "forward"}

    @property
    def count_setting(self) -> str:
        """The setting to change for fewer splits."""
        if self.method in {"subsampling", "repeated"}:
            return "repeats"
        return "samples" if self.is_bootstrap else "folds" if self.has_folds else "method"

    def leaves_one_row_out(self, rows: Rows) -> bool:
        """With groups, leave-one-out leaves out a group, and no shortcut for a row applies."""
        return self.method == "loo" and rows.groups is None

    def follows_time(self, rows: Rows) -> bool:
        """Whether every test row is later than every training row."""
        return self.method == "forward" or (self.method == "holdout" and rows.times is not None)

    def sized_for(self, rows: Rows) -> "ResamplingScheme":
        """The scheme with the sizes that it has on these rows. Refuses too few groups or times."""
        plain = replace(self, sizes=None)
        if rows.groups is None and not (rows.times is not None and self.follows_time(rows)):
            return plain
        return replace(self, sizes=_unequal_sizes(rows, plain))

    def inner(self, rows: Rows, folds: int = _INNER_FOLDS) -> "ResamplingScheme":
        """The scheme for tuning inside these training rows: forward if they span some time."""
        steps = 0 if rows.times is None else dependent_folds.most_forward_folds(rows)
        if steps:
            return ResamplingScheme("forward", self.seed, min(folds, steps)).sized_for(rows)
        most = max(dependent_folds.most_folds(rows), 2)
        return ResamplingScheme("stratified", self.seed, min(folds, most)).sized_for(rows)

    def count(self, rows: int) -> int:
        """The number of splits of this many rows."""
        if self.sizes:
            return self.sizes.splits
        counts = {
            "holdout": 1,
            "subsampling": self.repeats,
            "repeated": self.repeats * self.folds,
            "loo": rows,
        }
        return self.samples if self.is_bootstrap else counts.get(self.method, self.folds)

    def test_size(self, rows: int) -> float:
        """The mean number of test rows in a split."""
        if self.sizes:
            return self.sizes.test
        if self.is_bootstrap:
            return rows * (1 - 1 / max(rows, 1)) ** rows
        if self.has_folds:
            return rows // (self.folds + 1) if self.method == "forward" else rows / self.folds
        return 1 if self.method == "loo" else holdout_count(rows, self.holdout)

    def training_size(self, rows: int) -> float:
        """The mean number of training rows in a split."""
        if self.sizes:
            return self.sizes.training
        if self.method == "forward":
            return rows - self.test_size(rows) * (self.folds + 1) / 2
        return rows if self.is_bootstrap else rows - self.test_size(rows)

    def min_training_size(self, rows: int) -> int:
        """The number of rows in the smallest training set."""
        if self.sizes:
            return self.sizes.min_training
        later_folds = self.folds if self.method == "forward" else 1
        return rows if self.is_bootstrap else rows - later_folds * math.ceil(self.test_size(rows))

    def standard_error(self, sd: Floats, rows: int) -> Floats:
        """From the SD of the splits' scores: sd·√(n_test / n), which for k folds is sd/√k."""
        return sd * math.sqrt(1 / self.folds if self.has_folds else self.test_size(rows) / rows)

    def check(self, rows: int) -> None:
        """Refuse too few rows for these splits."""
        if rows < 2:
            raise InputError(_("Resampling needs at least two rows."), "data")
        if self.has_folds and self.folds > rows:
            message = _("{folds:,} folds need as many rows, and there are {rows:,}.")
            raise InputError(message.format(folds=self.folds, rows=rows), "folds")
        if self.method == "forward":
            dependent_folds.check_forward_folds(self.folds, rows)
        if self.min_training_size(rows) < 1:
            raise InputError(_("This holdout leaves no rows to train on."), "holdout")

    def splits(self, rows: Rows) -> Iterator[Split]:
        """Every split in turn, stratified by class where the method and the classes allow.

        The rows of a group are never on both sides.
        """
        if self.method == "forward":
            return starmap(Split.of, dependent_folds.forward_folds(rows, self.folds))
        if self.method == "holdout" and rows.times is not None:
            return iter([Split.of(*dependent_holdout(rows, self.holdout, self.seed))])
        if rows.groups is not None:
            return map(Split, self._group_draws(rows, group_codes(rows.groups)))
        return map(Split, self._row_draws(rows))

    def notes(self, rows: Rows) -> list[str]:
        """Warnings about rows without times, and classes that cannot be stratified."""
        if self.method == "forward" and rows.times is None:
            return [_("No column is the time, so the rows are taken in their order.")]
        is_plain = self.method in {"kfold", "loo"} or self.is_bootstrap or self.follows_time(rows)
        if is_plain or not rows.classes:
            return []
        if rows.groups is not None:
            if self.method == "stratified" and self.stratified_groups(rows) is not None:
                return self._small_class_notes(rows)
            return [_("Whole groups are drawn at random, so these splits are not stratified.")]
        if not self.stratifies(rows):
            return [_("The classes are too small to stratify, so the splits are plain ones.")]
        return self._small_class_notes(rows)

    def _small_class_notes(self, rows: Rows) -> list[str]:
        sizes = np.bincount(rows.y)
        small = [rows.classes[k] for k in np.flatnonzero((sizes > 0) & (sizes < self.folds))]
        text = _("Class “{name}” has fewer rows than there are folds, so some test folds lack it.")
        return [text.format(name=small[0])] if small and self.has_folds else []

    def _row_draws(self, rows: Rows) -> Iterator[Ints]:
        count = len(rows)
        if self.is_bootstrap:
            yield from islice(bootstrap_draws(count, self.seed), self.samples)
            return
        for test in np.arange(count)[:, None] if self.method == "loo" else self._test_rows(rows):
            draws = np.ones(count, dtype=np.intp)
            draws[test] = 0
            yield draws

    def _group_draws(self, rows: Rows, codes: Ints) -> Iterator[Ints]:
        groups, random = int(codes.max()) + 1, np.random.RandomState(self.seed)
        if self.is_bootstrap:
            for draws in islice(bootstrap_draws(groups, self.seed), self.samples):
                yield draws[codes]
        elif self.method == "loo":
            yield from ((codes != group).astype(np.intp) for group in range(groups))
        elif self.has_folds:
            for _repeat in range(self.repeats if self.method == "repeated" else 1):
                folds = self.stratified_groups(rows) if self.method == "stratified" else None
                if folds is None:
                    folds = dependent_folds.group_folds(codes, self.folds, random)
                yield from ((folds != fold).astype(np.intp) for fold in range(self.folds))
        else:
            for _repeat in range(self.count(len(rows))):
                yield (~random_groups(codes, self.holdout, random)).astype(np.intp)

    def stratified_groups(self, rows: Rows) -> Ints | None:
        if not self.stratifies(rows):
            return None
        return dependent_folds.stratified_group_folds(rows, self.folds, self.seed)

    def stratifies(self, rows: Rows) -> bool:
        if not rows.classes or self.method == "kfold":
            return False
        sizes = np.unique(rows.y, return_counts=True)[1]
        if self.has_folds:
            return bool(sizes.max() >= self.folds)
        classes = len(sizes)
        return bool(sizes.min() > 1) and classes <= self.test_size(len(rows)) <= len(rows) - classes

    def _test_rows(self, rows: Rows) -> Iterator[Ints]:
        from sklearn import model_selection as sk

        warnings.filterwarnings("ignore", "The least populated class")  # `notes` says so
        by_class = self.stratifies(rows)
        if self.method == "repeated":
            kind = sk.RepeatedStratifiedKFold if by_class else sk.RepeatedKFold
            splitter = kind(n_splits=self.folds, n_repeats=self.repeats, random_state=self.seed)
        elif self.has_folds:
            kind = sk.StratifiedKFold if by_class else sk.KFold
            splitter = kind(self.folds, shuffle=True, random_state=self.seed)
        else:
            kind = sk.StratifiedShuffleSplit if by_class else sk.ShuffleSplit
            splitter = kind(
                self.count(len(rows)),
                test_size=int(self.test_size(len(rows))),
                random_state=self.seed,
            )
        return (test for _train, test in splitter.split(rows.y, rows.y))


@cached_with_owner
def _unequal_sizes(rows: Rows, scheme: ResamplingScheme) -> SplitSizes:
    count = len(rows)
    if rows.groups is not None and not scheme.follows_time(rows):
        sizes = np.sort(np.bincount(group_codes(rows.groups)))
        held_out = groups_held_out(len(sizes), scheme.holdout)
        if scheme.has_folds:
            dependent_folds.check_group_folds(scheme.folds, len(sizes))
        # Methods that can have very many splits are sized by their worst case.
        splits = scheme.count(len(sizes))
        if scheme.is_bootstrap:
            test = scheme.test_size(len(sizes)) * sizes.mean()
            return SplitSizes(splits, test, count, int(len(sizes) * sizes[0]))
        if scheme.method != "holdout" and not (scheme.method == "stratified" and rows.classes):
            groups = held_out if scheme.method == "subsampling" else scheme.test_size(len(sizes))
            test = groups * sizes.mean()
            return SplitSizes(splits, test, count - test, int(sizes[: -math.ceil(groups)].sum()))
    tests, trains = np.array([(s.is_test.sum(), s.draws.sum()) for s in scheme.splits(rows)]).T
    return SplitSizes(len(tests), tests.mean(), trains.mean(), int(trains.min()))
