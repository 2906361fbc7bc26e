"""Choosing among steps and among models, and what that choice is worth."""

import math
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.arrays import Floats
from engine.cache import cached_stage
from engine.errors import InputError
from engine.evaluation.estimate import Estimate, estimating, summed
from engine.evaluation.folds import Pool, refit
from engine.evaluation.scores import Score
from engine.evaluation.splits import Plan
from engine.models.base import Model, Steps
from engine.progress import Progress, Stage, reporting

_INNER_FOLDS = 5
_SIZES = 8
_MOST_LEARNING_SPLITS = 50


def standard_errors(sd: Floats, plan: Plan, rows: int) -> Floats:
    """The splits' deviation scaled to a test set of all the rows: for k folds, sd/√k."""
    return sd * math.sqrt(plan.tested(rows) / rows)


def choices(model: Model, found: Estimate, score: Score, errors: Floats) -> tuple[int, int | None]:
    """The places of the best step, and of the least flexible within one standard error of it."""
    losses = np.nan_to_num(score.sign * found.value, nan=np.inf)
    best = int(np.argmax(losses <= losses.min() + 1e-12 * abs(losses.min())))
    if np.isnan(errors[best]):
        return best, None
    close = np.flatnonzero(losses <= losses[best] + errors[best])
    return best, int(close[0 if model.path.larger_is_flexible else -1])


@dataclass(frozen=True, eq=False)
class Nested:
    """For each outer split: the step chosen inside, and its score there and outside."""

    chosen: list[float]
    inner: Floats
    outer: Floats
    value: float


@cached_stage
def nested(pool: Pool, model: Model, plan: Plan, score: Score, steps: Steps) -> Stage[Nested]:
    fewest = plan.fewest_training(len(pool))
    inside = Plan("stratified", plan.seed, folds=min(_INNER_FOLDS, max(fewest, 2)))
    steps = [step for step in steps if step <= model.most(inside.fewest_training(fewest))] or steps
    chosen, inner, outer, tests, guesses = [], [], [], [], []
    for done, split in enumerate(plan.splits(pool.rows)):
        progress, train, test = Progress(done, plan.count(len(pool))), split.train, split.test
        found = yield from reporting(
            estimating(pool.take(train), model, inside, score, steps), progress
        )
        best, _simplest = choices(model, found, score, found.sd)
        guess = yield from refit(pool, model, [steps[best]], train, test, progress)
        chosen.append(steps[best])
        inner.append(found.value[best])
        outer.append(score(pool.y[test], guess.values, guess.scores)[0])
        tests.append(test)
        guesses.append(guess)
    value = summed(
        pool, plan, score, np.zeros(1), tests, guesses, [np.array([s]) for s in outer], len(tests)
    ).value[0]
    return Nested(chosen, np.array(inner), np.array(outer), float(value))


@dataclass(frozen=True, eq=False)
class Learning:
    """The mean scores, and the test scores' standard error, for each number of training rows."""

    sizes: list[int]
    train: Floats
    test: Floats
    errors: Floats


@cached_stage
def learning(pool: Pool, model: Model, plan: Plan, score: Score) -> Stage[Learning]:
    """Each split's training rows are shuffled once, and ever more of them are used."""
    most, step = plan.fewest_training(len(pool)), model.complexity
    sizes = np.unique(
        np.geomspace(min(max(most / 20, 5), most), most, _SIZES).round().astype(int)
    ).tolist()
    random, splits = (
        np.random.default_rng([plan.seed, 9]),
        list(islice(plan.splits(pool.rows), _MOST_LEARNING_SPLITS)),
    )
    orders, kept, found = [random.permutation(split.train) for split in splits], [], []
    for done, size in enumerate(size for size in sizes if step <= model.most(size)):
        scores = []
        try:
            for order, split in zip(orders, splits, strict=True):
                rows = np.concatenate([order[:size], split.test])
                guess = yield from refit(
                    pool, model, [step], order[:size], rows, Progress(done, len(sizes))
                )
                parts = slice(size), slice(size, None)
                scores.append(
                    [
                        score(
                            pool.y[rows[p]],
                            guess.values[:, p],
                            None if guess.scores is None else guess.scores[:, p],
                        )[0]
                        for p in parts
                    ]
                )
        except InputError:
            if size == most:
                raise
            continue  # the model cannot be fitted to so few rows
        train, test = np.array(scores).T
        sd = test.std(ddof=1) if len(test) > 1 else np.nan
        kept.append(size)
        found.append((train.mean(), test.mean(), sd))
    train, test, sds = np.array(found).T
    return Learning(kept, train, test, standard_errors(sds, plan, len(pool)))


@dataclass(frozen=True)
class Difference:
    mean: float
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan


def paired(first: Estimate, second: Estimate, plan: Plan, rows: int) -> Difference:
    """The corrected resampled t-test: the variance is times 1/J + n_test/n_train over J splits."""
    from scipy.special import stdtr, stdtrit

    mean, count = float(first.value[0] - second.value[0]), len(first.scores)
    if plan.is_bootstrap or first.is_pooled or second.is_pooled or count < 2:
        return Difference(mean)
    tested = plan.tested(rows)
    error = math.sqrt(
        (first.scores - second.scores).var(ddof=1) * (1 / count + tested / (rows - tested))
    )
    if not error:
        return Difference(mean)
    margin = float(stdtrit(count - 1, 0.975)) * error
    return Difference(
        mean, mean - margin, mean + margin, float(2 * stdtr(count - 1, -abs(mean) / error))
    )
