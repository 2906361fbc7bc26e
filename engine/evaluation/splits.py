"""Ways to split rows into training and test sets."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.bootstrap import bootstrap_draws
from learnscope.engine.data.rows import Rows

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
    "oob": N_("Bootstrap: out of bag"),
    ".632": N_("Bootstrap: .632"),
    ".632+": N_("Bootstrap: .632+"),
    "han-kamber": N_("Bootstrap: Han & Kamber"),
}


@dataclass(frozen=True, eq=False)
class Split:
    """One training set: `draws` (rows,) counts each row in it. Rows with 0 are the test set."""

    draws: Ints

    @property
    def train(self) -> Ints:
        return np.repeat(np.arange(len(self.draws)), self.draws)

    @property
    def test(self) -> Ints:
        return np.flatnonzero(self.draws == 0)


@dataclass(frozen=True)
class ResamplingScheme:
    """A method of resampling, with its sizes. Folds and holdouts equal scikit-learn's by seed."""

    method: str
    seed: int
    folds: int = 10
    repeats: int = 10
    holdout: float = 1 / 3
    samples: int = 200

    @property
    def is_bootstrap(self) -> bool:
        return self.method in BOOTSTRAPS

    @property
    def has_folds(self) -> bool:
        return self.method in {"kfold", "stratified", "repeated"}

    @property
    def count_setting(self) -> str:
        """The setting to change for fewer splits."""
        if self.method in {"subsampling", "repeated"}:
            return "repeats"
        return "samples" if self.is_bootstrap else "folds" if self.has_folds else "method"

    def count(self, rows: int) -> int:
        """The number of splits of this many rows."""
        counts = {
            "holdout": 1,
            "subsampling": self.repeats,
            "repeated": self.repeats * self.folds,
            "loo": rows,
        }
        return self.samples if self.is_bootstrap else counts.get(self.method, self.folds)

    def test_size(self, rows: int) -> float:
        """The mean number of test rows in a split."""
        if self.is_bootstrap:
            return rows * (1 - 1 / max(rows, 1)) ** rows
        if self.has_folds:
            return rows / self.folds
        return 1 if self.method == "loo" else math.ceil(rows * self.holdout - 1e-9)

    def min_training_size(self, rows: int) -> int:
        """The number of rows in the smallest training set."""
        return rows if self.is_bootstrap else rows - math.ceil(self.test_size(rows))

    def standard_error(self, sd: Floats, rows: int) -> Floats:
        """From the SD of the splits' scores: sd·√(n_test / n), which for k folds is sd/√k."""
        return sd * math.sqrt(self.test_size(rows) / rows)

    def check(self, rows: int) -> None:
        """Refuse too few rows for these splits."""
        if rows < 2:
            raise InputError(_("Resampling needs at least two rows."), "data")
        if self.has_folds and self.folds > rows:
            message = _("{folds:,} folds need as many rows, and there are {rows:,}.")
            raise InputError(message.format(folds=self.folds, rows=rows), "folds")
        if self.min_training_size(rows) < 1:
            raise InputError(_("This holdout leaves no rows to train on."), "holdout")

    def splits(self, rows: Rows) -> Iterator[Split]:
        """Every split in turn, stratified by class where the method and the classes allow."""
        count = len(rows)
        if self.is_bootstrap:
            yield from map(Split, islice(bootstrap_draws(count, self.seed), self.samples))
            return
        for test in np.arange(count)[:, None] if self.method == "loo" else self._test_rows(rows):
            draws = np.ones(count, dtype=np.intp)
            draws[test] = 0
            yield Split(draws)

    def notes(self, rows: Rows) -> list[str]:
        """Warnings about classes that are too small to stratify."""
        if not rows.classes or self.method in {"kfold", "loo"} or self.is_bootstrap:
            return []
        if not self._stratifies(rows):
            return [_("The classes are too small to stratify, so the splits are plain ones.")]
        sizes = np.bincount(rows.y)
        small = [rows.classes[k] for k in np.flatnonzero((sizes > 0) & (sizes < self.folds))]
        text = _("Class “{name}” has fewer rows than there are folds, so some test folds lack it.")
        return [text.format(name=small[0])] if small and self.has_folds else []

    def _stratifies(self, rows: Rows) -> bool:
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
        by_class = self._stratifies(rows)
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
        return (test for _train, test in splitter.split(rows.x, rows.y))
