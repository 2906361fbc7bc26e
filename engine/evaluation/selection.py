"""Choosing a step of a model's path, and estimating the error of the model so chosen."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.evaluation.cross_validation import Fold, average_folds
from learnscope.engine.evaluation.estimate import Estimate
from learnscope.engine.evaluation.estimators import check_feasible, estimate_error
from learnscope.engine.evaluation.folds import ResamplingData, fit_and_predict
from learnscope.engine.evaluation.measures import Measure
from learnscope.engine.evaluation.splits import ResamplingScheme, Split
from learnscope.engine.models.base import Model, Steps
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Task, shown_by
from learnscope.engine.runtime.threads import parallel_list

_INNER_FOLDS = 5


def best_index(estimate: Estimate, measure: Measure) -> int:
    """The index of the step with the best estimate: the first, of those equal but for rounding."""
    losses = _losses(estimate, measure)
    return int(np.argmax(losses <= losses.min() + 1e-12 * abs(losses.min())))


def one_se_index(model: Model, estimate: Estimate, measure: Measure, errors: Floats) -> int | None:
    """The one-standard-error rule: the least flexible step within one error of the best.

    `errors` is shaped (steps,). Where the best step has none, there is no such choice.
    """
    losses, best = _losses(estimate, measure), best_index(estimate, measure)
    if np.isnan(errors[best]):
        return None
    close = np.flatnonzero(losses <= losses[best] + errors[best])
    return int(close[0 if model.path.larger_is_flexible else -1])


def _losses(estimate: Estimate, measure: Measure) -> Floats:
    return np.nan_to_num(measure.sign * estimate.value, nan=np.inf)


@dataclass(frozen=True, eq=False)
class NestedEstimate:
    """Each outer split's `chosen` step and its `inner` and `outer` scores, and the estimate."""

    chosen: list[float]
    inner: Floats
    outer: Floats
    value: float


@cached_task
def nested_cross_validate(
    data: ResamplingData, model: Model, scheme: ResamplingScheme, measure: Measure, steps: Steps
) -> Task[NestedEstimate]:
    """In each split, choose a step by cross-validating the training rows alone, then test it."""
    size = scheme.min_training_size(len(data))
    inner = ResamplingScheme("stratified", scheme.seed, folds=min(_INNER_FOLDS, max(size, 2)))
    limit = model.max_complexity(inner.min_training_size(size))
    steps = [step for step in steps if step <= limit] or steps
    check_feasible(data, model, scheme, measure, steps, inner.folds + 2)

    def tune_and_test(split: Split) -> Task[tuple[float, float, Fold]]:
        train, test = split.train, split.test
        tuning = estimate_error(data.take(train), model, inner, measure, steps)
        estimate = yield from shown_by(tuning, None)
        best = best_index(estimate, measure)
        predictions = yield from fit_and_predict(data, model, [steps[best]], train, test)
        fold = Fold(test, predictions, measure.on_split(data.y[test], predictions))
        return steps[best], estimate.value[best], fold

    tasks = map(tune_and_test, scheme.splits(data.rows))
    by_split = yield from parallel_list(tasks, scheme.count(len(data)), 2 * data.rows.x.size)
    chosen, inner_scores, folds = zip(*by_split, strict=True)
    outer = average_folds(data, measure, np.full(1, np.nan), folds)
    return NestedEstimate(
        list(chosen), np.array(inner_scores), outer.scores[:, 0], float(outer.value[0])
    )
