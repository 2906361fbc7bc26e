"""Choosing among steps and among models, and what that choice is worth."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.evaluation.estimate import Estimate, check, estimating, summed
from learnscope.engine.evaluation.folds import ResamplingData, refit
from learnscope.engine.evaluation.scores import Score
from learnscope.engine.evaluation.splits import ResamplingScheme, Split
from learnscope.engine.models.base import Model, Steps, check_work
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Task, shown_by
from learnscope.engine.runtime.threads import parallel_list

_INNER_FOLDS = 5
_SIZES = 8
_MOST_LEARNING_SPLITS = 50


def standard_errors(sd: Floats, scheme: ResamplingScheme, rows: int) -> Floats:
    """The splits' deviation scaled to a test set of all the rows: for k folds, sd/√k."""
    return sd * math.sqrt(scheme.tested(rows) / rows)


def choices(model: Model, found: Estimate, score: Score, errors: Floats) -> tuple[int, int | None]:
    """The places of the best step, and of the least flexible within one standard error of it."""
    losses = np.nan_to_num(score.sign * found.value, nan=np.inf)
    best = int(np.argmax(losses <= losses.min() + 1e-12 * abs(losses.min())))
    if np.isnan(errors[best]):
        return best, None
    close = np.flatnonzero(losses <= losses[best] + errors[best])
    return best, int(close[0 if model.path.larger_is_flexible else -1])


@dataclass(frozen=True, eq=False)
class NestedEstimate:
    """For each outer split: the step chosen inside, and its score there and outside."""

    chosen: list[float]
    inner: Floats
    outer: Floats
    value: float


@cached_task
def nested(
    pool: ResamplingData, model: Model, scheme: ResamplingScheme, score: Score, steps: Steps
) -> Task[NestedEstimate]:
    fewest = scheme.fewest_training(len(pool))
    inside = ResamplingScheme("stratified", scheme.seed, folds=min(_INNER_FOLDS, max(fewest, 2)))
    steps = [
        step for step in steps if step <= model.max_complexity(inside.fewest_training(fewest))
    ] or steps
    check(pool, model, scheme, score, steps, inside.folds + 2)

    def chosen_inside(split: Split) -> Task[tuple[float, float, Ints, Predictions]]:
        train, test = split.train, split.test
        found = yield from shown_by(estimating(pool.take(train), model, inside, score, steps), None)
        best, _simplest = choices(model, found, score, found.sd)
        guess = yield from refit(pool, model, [steps[best]], train, test)
        return steps[best], found.value[best], test, guess

    choosing = map(chosen_inside, scheme.splits(pool.rows))
    found = yield from parallel_list(choosing, scheme.count(len(pool)), 2 * pool.rows.x.size)
    chosen, inner, tests, guesses = map(list[Any], zip(*found, strict=True))
    outer = [
        score.of_split(pool.y[rows], each.values, each.probabilities) for *_, rows, each in found
    ]
    value = summed(pool, scheme, score, np.zeros(1), tests, guesses, outer, len(tests)).value[0]
    return NestedEstimate(chosen, np.array(inner), np.concatenate(outer), float(value))


@dataclass(frozen=True, eq=False)
class Learning:
    """The mean scores, and the test scores' standard error, for each number of training rows."""

    sizes: list[int]
    train: Floats
    test: Floats
    errors: Floats


@cached_task
def learning(
    pool: ResamplingData, model: Model, scheme: ResamplingScheme, score: Score
) -> Task[Learning]:
    """Each split's training rows are shuffled once, and ever more of them are used."""
    most, step = scheme.fewest_training(len(pool)), model.complexity
    ladder = np.geomspace(min(max(most / 20, 5), most), most, _SIZES).round().astype(int)
    sizes = [size for size in np.unique(ladder).tolist() if step <= model.max_complexity(size)]
    count = min(scheme.count(len(pool)), _MOST_LEARNING_SPLITS)
    check_work(count * model.size * sum(sizes) / most, pool.rows.x.size, scheme.counted_by)

    def scored(train: Ints, test: Ints) -> Task[list[float] | None]:
        """On the training rows and on the test rows, if the model can be fitted to so few."""
        rows = np.concatenate([train, test])
        try:
            guess = yield from refit(pool, model, [step], train, rows)
        except InputError:
            if len(train) == most:
                raise
            return None
        return [
            score.of_split(
                pool.y[rows[part]],
                guess.values[:, part],
                None if guess.probabilities is None else guess.probabilities[..., part],
            )[0]
            for part in (slice(len(train)), slice(len(train), None))
        ]

    def fits() -> Iterator[Task[list[float] | None]]:
        random = np.random.default_rng([scheme.seed, 9])
        for split in islice(scheme.splits(pool.rows), count):
            order, test = random.permutation(split.train), split.test
            yield from (scored(order[:size], test) for size in sizes)

    found = yield from parallel_list(fits(), count * len(sizes), pool.rows.x.size)
    by_size = {size: found[place :: len(sizes)] for place, size in enumerate(sizes)}
    kept = [size for size in sizes if all(by_size[size])]
    train, test = np.array([by_size[size] for size in kept]).transpose(2, 0, 1)
    sds = test.std(axis=1, ddof=1) if count > 1 else np.full(len(kept), np.nan)
    errors = standard_errors(sds, scheme, len(pool))
    return Learning(kept, train.mean(axis=1), test.mean(axis=1), errors)


@dataclass(frozen=True)
class PairedDifference:
    mean: float
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan


def paired(
    first: Estimate, second: Estimate, scheme: ResamplingScheme, rows: int
) -> PairedDifference:
    """The corrected resampled t-test: the variance is times 1/J + n_test/n_train over J splits."""
    from scipy.special import stdtr, stdtrit

    mean, count = float(first.value[0] - second.value[0]), len(first.scores)
    if scheme.is_bootstrap or first.is_pooled or second.is_pooled or count < 2:
        return PairedDifference(mean)
    tested = scheme.tested(rows)
    error = math.sqrt(
        (first.scores - second.scores).var(ddof=1) * (1 / count + tested / (rows - tested))
    )
    if not error:
        return PairedDifference(mean)
    margin = float(stdtrit(count - 1, 0.975)) * error
    return PairedDifference(
        mean, mean - margin, mean + margin, float(2 * stdtr(count - 1, -abs(mean) / error))
    )
