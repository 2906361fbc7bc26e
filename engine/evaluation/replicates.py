"""The bootstrap for uncertainty: some quantities, worked out again on each resample of the rows."""

import math
from collections.abc import Callable, Generator, Hashable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, partial
from typing import Protocol, Self

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.bootstrap import bootstrap_block
from learnscope.engine.data.holdout import group_codes
from learnscope.engine.runtime.cache import get_or_compute
from learnscope.engine.runtime.progress import Progress, Task, as_subtask, blocks
from learnscope.engine.runtime.threads import parallel_map

MOST_REPLICATES = 10_000_000
"""Resamples times quantities."""
MOST_FAILED = 0.2
"""Resamples do not fail at random. Past this share, the rest say too little about the whole."""


class Failure(IntEnum):
    """Why a resample gives some quantity no value."""

    NONE = 0
    UNDEFINED = 1
    UNDETERMINED = 2
    SEPARATION = 3
    NO_CONVERGENCE = 4
    REFUSED = 5


@dataclass(frozen=True, eq=False)
class Resampler:
    """Draws with replacement from some `rows`, or from their `groups` (rows,), each taken whole.

    With `counts` (rows,), each row is a cell that holds so many cases, and the cases are drawn.
    """

    rows: int
    groups: Ints | None = None
    counts: Floats | None = None

    def __post_init__(self) -> None:
        if self.units < 2 and self.groups is not None:
            raise InputError(_("Resampling needs at least two groups."), "data.group")
        if self.units < 2:
            raise InputError(_("Resampling needs at least two rows."), "data")

    @cached_property
    def units(self) -> int:
        """How many things there are to draw from."""
        if self.counts is not None:
            return int(self.counts.sum())
        return self.rows if self.groups is None else len(np.unique(self.groups))

    def draws(self, seed: int, resamples: slice) -> Ints:
        """How often each row is drawn in each of these resamples, shaped (resamples, rows)."""
        first, stop = resamples.start, resamples.stop
        if self.counts is not None:
            streams = (np.random.default_rng([seed, number]) for number in range(first, stop))
            shares = self.counts / self.units
            return np.array([each.multinomial(self.units, shares) for each in streams])
        draws = bootstrap_block(self.units, seed, first, stop - first)
        return draws if self.groups is None else draws[:, group_codes(self.groups)]


class Estimator(Hashable, Protocol):
    """Quantities that are estimated from some rows. Its resamples are cached by its identity."""

    @property
    def resampler(self) -> Resampler: ...

    @property
    def estimates(self) -> Floats:
        """From all the rows, shaped (quantities,)."""

    @property
    def batch(self) -> int:
        """How many resamples to take at once, between two frames."""

    def on_resamples(self, draws: Ints) -> Task[tuple[Floats, Ints]]:
        """The quantities (resamples, quantities), NaN where they fail, and each `Failure`."""


def one_by_one(
    estimate: Callable[[Ints], Task[tuple[Floats, Failure]]], draws: Ints, width: int
) -> Task[tuple[Floats, Ints]]:
    """`Estimator.on_resamples`, from a function of the row numbers that one resample holds."""
    values, failures = np.full((len(draws), width), np.nan), np.zeros(len(draws), dtype=np.intp)
    for k, counts in enumerate(draws):
        try:
            values[k], failures[k] = yield from estimate(np.repeat(np.arange(len(counts)), counts))
        except InputError:
            failures[k] = Failure.REFUSED
    return values, failures


@dataclass(frozen=True, eq=False)
class Replicates:
    """The `estimates` θ̂ (quantities,), and their `values` θ* (resamples, quantities).

    A value that failed is NaN, and counts in no summary. `failures` (resamples,) say why.
    """

    estimates: Floats
    values: Floats
    failures: Ints

    def __len__(self) -> int:
        return len(self.values)

    def first(self, count: int) -> Self:
        """The first so many resamples. With 0, all."""
        part = slice(count or None)
        return replace(self, values=self.values[part], failures=self.failures[part])

    @cached_property
    def counts(self) -> Ints:
        """How many resamples give each quantity a value."""
        return np.count_nonzero(~np.isnan(self.values), axis=0)

    @cached_property
    def fails_too_often(self) -> Bools:
        """The quantities that get no bias, standard error or interval."""
        return len(self) - self.counts > MOST_FAILED * len(self)

    @cached_property
    def biases(self) -> Floats:
        """mean(θ*) − θ̂."""
        total = np.nansum(self.values - self.estimates, axis=0)
        return total / np.where(self.fails_too_often, np.nan, self.counts)

    @cached_property
    def standard_errors(self) -> Floats:
        """The standard deviation of θ*, with B − 1 below the line, as in R's `boot`."""
        deviations = np.nan_to_num(self.values - self.estimates - self.biases)
        is_defined = (self.counts > 1) & ~self.fails_too_often
        # Unlike a sum of squares, hypot holds at any scale.
        length = np.hypot.reduce(deviations, axis=0)
        return length / np.sqrt(np.where(is_defined, self.counts - 1, np.nan))

    def percentile_interval(self, level: float) -> tuple[Floats, Floats]:
        """The (B + 1)α-th value from each end, for α = (1 − level) / 2, as in R's `boot.ci`.

        It is undefined where B is too small to reach that far into the tails.
        """
        ends, tail = np.full((2, len(self.estimates)), np.nan), (1 - level) / 2
        is_reached = (self.counts >= fewest_resamples(level)) & ~self.fails_too_often
        if is_reached.any():
            values = self.values[:, is_reached]
            ends[:, is_reached] = np.nanquantile(values, [tail, 1 - tail], axis=0, method="weibull")
        return ends[0], ends[1]


def fewest_resamples(level: float) -> int:
    """The least B with (B + 1)(1 − level) / 2 ≥ 1, which is 39 for 95 %."""
    return math.ceil(round(2 / (1 - level), 6)) - 1


@dataclass(eq=False)
class _Record:
    """Room for every resample, of which the first `done` are filled."""

    values: Floats
    failures: Ints
    done: int = 0


def replicate(
    estimator: Estimator, samples: int, seed: int
) -> Generator[Progress | Callable[[], Replicates], None, Replicates]:
    """Yield the replicates so far, batch by batch. A run that was stopped goes on from there."""
    width, resampler = len(estimator.estimates), estimator.resampler
    if samples * width > MOST_REPLICATES:
        message = _("With {count:,} coefficients, there can be at most {most:,} resamples.")
        raise InputError(message.format(count=width, most=MOST_REPLICATES // width), "samples")
    record = get_or_compute(
        (replicate, estimator, samples, seed),
        lambda: _Record(np.empty((samples, width)), np.zeros(samples, dtype=np.intp)),
    )

    def so_far(done: int) -> Replicates:
        return Replicates(estimator.estimates, record.values[:done], record.failures[:done])

    def of_batch(batch: slice) -> Task[tuple[Floats, Ints]]:
        return (yield from estimator.on_resamples(resampler.draws(seed, batch)))

    done = record.done
    if 0 < done < samples:
        yield partial(so_far, done)
    due = [batch for batch in blocks(samples, estimator.batch) if batch.stop > done]
    tasks = parallel_map(map(of_batch, due), len(due), resampler.rows * width)
    for batch, task in zip(due, tasks, strict=True):
        # An abandoned run may write here too, but only the same numbers.
        outcome = yield from as_subtask(task, Progress(batch.start, samples))
        record.values[batch], record.failures[batch] = outcome
        record.done = max(record.done, batch.stop)
        yield partial(so_far, batch.stop)
    return so_far(samples)
