"""Squared bias, estimated so that the noise of the simulation does not pass for it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats

_GROUPS = 10


def group_members(first: int, sets: int) -> Floats:
    """1 where a training set is in a group, shaped (groups, sets). Set i joins group i mod 10."""
    return 1.0 * ((first + np.arange(sets)) % _GROUPS == np.arange(_GROUPS)[:, None])


@dataclass(frozen=True, eq=False)
class Deviations:
    """Fits less the truth, summed within groups of training sets. `sums` is (steps, groups, x).

    The square of a mean of N fits is too large by variance / N. The product of two groups' means is
    not, since they are independent. Leaving out one group at a time gives its standard error.
    """

    counts: Floats
    sums: Floats

    @classmethod
    def of(cls, members: Floats, sums_of_fits: Floats, truth: Floats) -> "Deviations":
        counts = members.sum(axis=1)
        return cls(counts, sums_of_fits - counts[:, None] * truth)

    def __add__(self, other: "Deviations") -> "Deviations":
        return Deviations(self.counts + other.counts, self.sums + other.sums)

    @cached_property
    def mean(self) -> Floats:
        """The bias, shaped (steps, x)."""
        return self.sums.sum(axis=1) / self.counts.sum()

    @cached_property
    def mean_error(self) -> Floats:
        """The standard error of `mean`, or NaN from a single training set."""
        counts, sums = self._nonempty_groups
        squares = (sums - counts[:, None] * self.mean[:, None]) ** 2
        pairs = counts.sum() ** 2 - counts @ counts
        return np.sqrt(squares.sum(axis=1) / (pairs or np.nan))

    def mean_square(self, weights: Floats) -> tuple[Floats, Floats]:
        """Bias² averaged over x, and its jackknife standard error. The estimate can be negative."""
        counts, sums = self._nonempty_groups
        groups = len(counts)
        if groups < 3:
            return np.full(len(sums), np.nan), np.full(len(sums), np.nan)
        off_diagonal = 1 - np.eye(groups)
        products = ((sums * weights) @ sums.transpose(0, 2, 1) * off_diagonal).sum(axis=2)
        pairs = counts * (counts.sum() - counts)
        total = products.sum(axis=1, keepdims=True)
        left_out = (total - 2 * products) / (pairs.sum() - 2 * pairs)
        return total[:, 0] / pairs.sum(), np.sqrt((groups - 1) * left_out.var(axis=1))

    @property
    def _nonempty_groups(self) -> tuple[Floats, Floats]:
        groups = np.count_nonzero(self.counts)
        return self.counts[:groups], self.sums[:, :groups]


@dataclass(frozen=True, eq=False)
class SquaredBias:
    """Estimates and their standard errors. An error below `negligible` would not show on a plot."""

    estimate: Floats
    error: Floats
    negligible: float

    @property
    def bound(self) -> Floats:
        """An upper bound for bias²: two standard errors above the estimate."""
        return np.maximum(self.estimate, 0) + 2 * self.error

    @property
    def is_insignificant(self) -> Bools:
        """Whether the estimate is within two standard errors of 0."""
        return ~(self.estimate >= 2 * self.error)

    @cached_property
    def value(self) -> Floats:
        """The estimate, or NaN where it cannot be told from 0 and yet might be large."""
        is_known = ~self.is_insignificant | (self.bound <= self.negligible)
        return np.where(is_known, np.maximum(self.estimate, 0), np.nan)
