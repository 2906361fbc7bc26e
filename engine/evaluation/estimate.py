"""Estimates of error by holdout, cross-validation and the bootstrap, along a model's path."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.folds import ResamplingData, refit
from learnscope.engine.evaluation.scores import BY_ROW, Score
from learnscope.engine.evaluation.splits import ResamplingScheme, Split
from learnscope.engine.models.base import Model, Steps, check_work
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Progress, Task, as_subtask, shown_by
from learnscope.engine.runtime.threads import parallel_list, parallel_map

# Out-of-bag predictions are only for export, so no more than this many are kept.
_MOST_KEPT = 200_000
_MOST_PREDICTIONS = 50_000_000


@dataclass(frozen=True, eq=False)
class Estimate:
    """Arrays have one entry for each step, and `scores` a row of those for each split.

    `rows`, `splits` and `guess` are the out-of-fold predictions, in the order they were made.
    """

    value: Floats
    sd: Floats
    training: Floats
    scores: Floats
    rows: Ints
    splits: Ints
    guess: Predictions
    is_pooled: bool = False
    bootstrap: dict[str, Floats] = field(default_factory=dict)

    @classmethod
    def of_nothing(cls) -> "Estimate":
        """For one step, before any split has been scored."""
        unknown, none = np.full(1, np.nan), np.empty(0, dtype=int)
        return cls(
            unknown, unknown, unknown, np.empty((0, 1)), none, none, Predictions(np.empty((1, 0)))
        )


Streaming = Generator[Progress | Callable[[], Estimate], None, Estimate]


def corrected(
    apparent: Floats, out_of_bag: Floats, no_information: Floats
) -> tuple[Floats, Floats]:
    """The .632 and .632+ losses of Efron and Tibshirani."""
    plain, capped = 0.368 * apparent + 0.632 * out_of_bag, np.minimum(out_of_bag, no_information)
    overfits = (out_of_bag > apparent) & (no_information > apparent)
    rate = np.divide(
        capped - apparent, no_information - apparent, out=np.zeros_like(plain), where=overfits
    )
    return plain, plain + (capped - apparent) * 0.368 * 0.632 * rate / (1 - 0.368 * rate)


def check(
    pool: ResamplingData,
    model: Model,
    scheme: ResamplingScheme,
    score: Score,
    steps: Steps,
    each: int = 1,
) -> None:
    """Refuse what cannot be estimated, by a run that fits the model `each` times in every split."""
    rows, field = len(pool), f"model.{model.path.field}"
    scheme.check(rows)
    model.checked(steps[-1:], scheme.fewest_training(rows), field)
    if scheme.is_bootstrap and score.name not in BY_ROW:
        message = _(
            "The bootstrap needs a loss for each row: error rate, accuracy, MSE, RMSE or MAE."
        )
        raise InputError(message, "measure")
    # The bootstrap keeps two means for each sample, and other methods every prediction.
    kept = len(steps) * max(
        rows, scheme.count(rows) * (2 if scheme.is_bootstrap else scheme.tested(rows))
    )
    if _keeps_scores(score, steps) and not scheme.is_bootstrap:
        kept *= max(score.classes - 1, 1)
    if kept > _MOST_PREDICTIONS:
        message = _("This would keep {count:,.0f} predictions, and at most {most:,} can be kept.")
        raise InputError(
            message.format(count=kept, most=_MOST_PREDICTIONS),
            field if rows * len(steps) > _MOST_PREDICTIONS else scheme.counted_by,
        )
    if each > 1 or not _has_shortcut(pool, model, scheme):
        fits = each * scheme.count(rows) * model.at(steps[-1]).size
        check_work(fits, pool.rows.x.size, scheme.counted_by)


def estimating(
    pool: ResamplingData, model: Model, scheme: ResamplingScheme, score: Score, steps: Steps
) -> Streaming:
    """Yields progress, and after each split a function that gives the estimate so far."""
    check(pool, model, scheme, score, steps)
    everyone, start = np.arange(len(pool)), Progress(0, scheme.count(len(pool)))
    fitting = refit(pool, model, steps, everyone, everyone, score.needs_probabilities)
    own = yield from as_subtask(fitting, start)
    if scheme.is_bootstrap:
        return (yield from _bootstrap(pool, model, scheme, score, steps, own))
    training = score(pool.y, own.values, own.probabilities)
    if _has_shortcut(pool, model, scheme):
        quick = yield from _without_refitting(pool, model, steps)
        return summed(pool, scheme, score, training, [everyone], [quick], [], 1)
    return (yield from _cross_validate(pool, model, scheme, score, steps, training))


cached_estimating = cached_task(estimating)


def estimate(
    pool: ResamplingData, model: Model, scheme: ResamplingScheme, score: Score, steps: Steps
) -> Task[Estimate]:
    return shown_by(cached_estimating(pool, model, scheme, score, steps), None)


def _cross_validate(
    pool: ResamplingData,
    model: Model,
    scheme: ResamplingScheme,
    score: Score,
    steps: Steps,
    training: Floats,
) -> Streaming:
    def tested(split: Split) -> Task[tuple[Ints, Predictions]]:
        test, with_scores = split.test, _keeps_scores(score, steps)
        return test, (yield from refit(pool, model, steps, split.train, test, with_scores))

    total = scheme.count(len(pool))
    tests, guesses, scores = list[Ints](), list[Predictions](), list[Floats]()
    for testing in parallel_map(map(tested, scheme.splits(pool.rows)), total, pool.rows.x.size):
        test, guess = yield from testing
        tests.append(test)
        guesses.append(guess)
        if scheme.method != "loo":
            scores.append(score.of_split(pool.y[test], guess.values, guess.probabilities))
        yield partial(summed, pool, scheme, score, training, tests, guesses, scores, len(tests))
    return summed(pool, scheme, score, training, tests, guesses, scores, total)


def _keeps_scores(score: Score, steps: Steps) -> bool:
    """Every class's scores along a whole path take much memory, so they need a reason."""
    return len(steps) == 1 or score.needs_probabilities


def _has_shortcut(pool: ResamplingData, model: Model, scheme: ResamplingScheme) -> bool:
    return scheme.method == "loo" and not pool.unimputed and model.has(Capability.LEAVE_ONE_OUT)


def _without_refitting(pool: ResamplingData, model: Model, steps: Steps) -> Task[Predictions]:
    values = model.leave_one_out(pool.rows, steps)
    rows, undecided = np.arange(len(pool)), np.flatnonzero(np.isnan(values).any(axis=0))
    refits = (refit(pool, model, steps, np.delete(rows, row), rows[[row]]) for row in undecided)
    if guesses := (yield from parallel_list(refits, len(undecided), pool.rows.x.size)):
        values[:, undecided] = Predictions.concatenate(guesses).values
    return Predictions(values)


def summed(
    pool: ResamplingData,
    scheme: ResamplingScheme,
    score: Score,
    training: Floats,
    tests: list[Ints],
    guesses: list[Predictions],
    by_split: list[Floats],
    count: int,
) -> Estimate:
    rows, guess = np.concatenate(tests[:count]), Predictions.concatenate(guesses[:count])
    splits = np.repeat(np.arange(count), [len(test) for test in tests[:count]])
    scores = np.array(by_split[:count])
    if scheme.method == "loo":
        # One row's RMSE is its absolute error, so only plain means of losses are taken by row.
        is_mean = score.name in BY_ROW and score.name != "rmse"
        splits = np.arange(len(rows))
        scores = (
            score.of_loss(score.losses(pool.y[rows], guess.values)).T
            if is_mean
            else np.full(guess.values.T.shape, np.nan)
        )
    if is_pooled := bool(np.isnan(scores).any()):
        value = score(pool.y[rows], guess.values, guess.probabilities)
    else:
        value = scores.mean(axis=0)
    sd = np.full(len(value), np.nan) if is_pooled or len(scores) < 2 else scores.std(axis=0, ddof=1)
    return Estimate(value, sd, training, scores, rows, splits, guess, is_pooled)


def _bootstrap(
    pool: ResamplingData,
    model: Model,
    scheme: ResamplingScheme,
    score: Score,
    steps: Steps,
    own: Predictions,
) -> Streaming:
    everyone, apparent = np.arange(len(pool)), score.losses(pool.y, own.values).mean(axis=1)
    no_information = np.array([score.no_information(pool.y, values) for values in own.values])
    shortcut = None if pool.unimputed else model.on_resamples(pool.rows, steps)
    loss_sums, times_out = np.zeros(own.values.shape), np.zeros(len(pool))
    means, kept = (
        np.full((scheme.samples, 2, len(steps)), np.nan),
        list[tuple[Ints, int, Predictions]](),
    )

    def so_far(count: int, loss_sums: Floats, times_out: Floats) -> Estimate:
        judged, usable = times_out > 0, means[:count][~np.isnan(means[:count, 0, 0])]
        if not len(usable):
            raise InputError(_("No row was left out of any sample. Draw more of them."), "samples")
        out_of_bag = (loss_sums[:, judged] / times_out[judged]).mean(axis=1)
        plain, plus = corrected(apparent, out_of_bag, no_information)
        losses = {
            "oob": out_of_bag,
            ".632": plain,
            ".632+": plus,
            "han-kamber": np.array([0.632, 0.368]) @ usable.mean(axis=0),
        }
        found = {
            name: score.of_loss(loss)
            for name, loss in (losses | {"no_information": no_information}).items()
        }
        tests, numbers, guesses = zip(*(each for each in kept if each[1] < count), strict=True)
        sd = (
            score.of_loss(usable[:, 0]).std(axis=0, ddof=1)
            if len(usable) > 1
            else np.full(len(steps), np.nan)
        )
        splits = np.repeat(numbers, [len(test) for test in tests])
        scores, guess = score.of_loss(means[:count, 0]), Predictions.concatenate([*guesses])
        return Estimate(
            found[scheme.method],
            sd,
            score.of_loss(apparent),
            scores,
            np.concatenate(tests),
            splits,
            guess,
            bootstrap=found,
        )

    def predicted(split: Split) -> Task[tuple[Split, Floats | None]]:
        yield Progress(0, 1)
        if split.draws.all():
            return split, None
        if (values := shortcut(split.draws) if shortcut else None) is None:
            values = (yield from refit(pool, model, steps, split.train, everyone, False)).values
        return split, values

    samples = parallel_map(
        map(predicted, scheme.splits(pool.rows)), scheme.samples, pool.rows.x.size
    )
    for done, predicting in enumerate(samples):
        split, values = yield from predicting
        if values is None:
            continue
        is_out = split.draws == 0
        losses = score.losses(pool.y, values)
        # New arrays each time, so that an earlier look is not changed by later samples.
        loss_sums, times_out = loss_sums + losses * is_out, times_out + is_out
        means[done] = losses @ is_out / np.count_nonzero(is_out), losses.mean(axis=1)
        if not kept or done * len(pool) * len(steps) < _MOST_KEPT:
            kept.append((split.test, done, Predictions(values[:, is_out])))
        yield partial(so_far, done + 1, loss_sums, times_out)
    return so_far(scheme.samples, loss_sums, times_out)
