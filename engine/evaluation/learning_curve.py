"""Training and test scores against the number of training rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.data.rows import Rows
from learnscope.engine.evaluation.estimate import sd_over_splits
from learnscope.engine.evaluation.folds import ResamplingData, fit_and_predict
from learnscope.engine.evaluation.measures import Measure
from learnscope.engine.evaluation.splits import ResamplingScheme, Split
from learnscope.engine.models.base import Model, check_work
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Task
from learnscope.engine.runtime.threads import parallel_list

_SIZES = 8
_MOST_SPLITS = 50


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """The mean training and test scores, and the latter's standard errors, shaped (sizes,)."""

    sizes: list[int]
    train: Floats
    test: Floats
    errors: Floats


@cached_task
def learning_curve(
    data: ResamplingData, model: Model, scheme: ResamplingScheme, measure: Measure
) -> Task[LearningCurve]:
    """Order each split's training rows once, and fit to ever more of them."""
    scheme = scheme.sized_for(data.rows)
    largest, step = scheme.min_training_size(len(data)), model.complexity
    grid = np.geomspace(min(max(largest / 20, 5), largest), largest, _SIZES).round().astype(int)
    sizes = [size for size in np.unique(grid).tolist() if step <= model.max_complexity(size)]
    count = min(scheme.count(len(data)), _MOST_SPLITS)
    check_work(
        count * model.member_count * sum(sizes) / largest, data.rows.size, scheme.count_setting
    )

    def train_and_test_scores(train: Ints, test: Ints) -> Task[list[float] | None]:
        """None if the model cannot be fitted to so few rows."""
        rows = np.concatenate([train, test])
        try:
            predictions = yield from fit_and_predict(data, model, [step], train, rows)
        except InputError:
            if len(train) == largest:
                raise
            return None
        parts = slice(len(train)), slice(len(train), None)
        return [measure.on_split(data.y[rows[part]], predictions.take(part))[0] for part in parts]

    def tasks() -> Iterator[Task[list[float] | None]]:
        random = np.random.default_rng([scheme.seed, 9])
        for split in islice(scheme.splits(data.rows), count):
            order, test = _order(data.rows, scheme, split, random), split.test
            yield from (train_and_test_scores(order[:size], test) for size in sizes)

    scores = yield from parallel_list(tasks(), count * len(sizes), data.rows.size)
    by_size = {size: scores[place :: len(sizes)] for place, size in enumerate(sizes)}
    kept = [size for size in sizes if all(by_size[size])]
    train, test = np.array([by_size[size] for size in kept]).transpose(2, 0, 1)
    errors = scheme.standard_error(sd_over_splits(test.T), len(data))
    return LearningCurve(kept, train.mean(axis=1), test.mean(axis=1), errors)


def _order(rows: Rows, scheme: ResamplingScheme, split: Split, random: np.random.Generator) -> Ints:
    """The training rows as they are added: back in time, group by group, or else at random."""
    train = split.train
    if scheme.follows_time(rows):
        return (train if rows.times is None else train[np.argsort(rows.times[train])])[::-1]
    train = random.permutation(train)
    if rows.groups is None:
        return train
    turns = random.permutation(rows.groups.max() + 1)
    return train[np.argsort(turns[rows.groups[train]], kind="stable")]
