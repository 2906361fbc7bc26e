"""Permutation importance: the rise in held-out error when one predictor is shuffled."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.models.ensembles.fitted import RunningPrediction, mean_loss
from learnscope.engine.models.predicting import outputs
from learnscope.engine.models.predictions import Output
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Task
from learnscope.engine.runtime.threads import parallel_list
from learnscope.engine.studies.ensembles.experiment import TrainingHistory
from learnscope.engine.studies.scenes.base import QueryRows, Scene

_SHUFFLES = 5
_MOST_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class PermutationImportance:
    """`rises` is the error after shuffling minus that before, shaped (predictors, shuffles).

    It is measured on `rows_used` of the `test_rows`.
    """

    rises: Floats
    test_rows: QueryRows
    rows_used: int


@cached_task
def permutation_importance(
    scene: Scene, history: TrainingHistory, member_count: int
) -> Task[PermutationImportance]:
    """For the ensemble of the first `member_count` members."""
    test_rows, training = scene.test_rows(), scene.training
    if test_rows is None or np.isnan(test_rows.y).all():
        raise InputError(_("This view measures test error, and there are no test rows."), "view")
    random = np.random.default_rng([scene.seed, 8])
    used = random.permutation(np.flatnonzero(~np.isnan(test_rows.y)))[:_MOST_ROWS]
    x, y = test_rows.x[used], test_rows.y[used]
    rule, members = history.ensemble.rule, history.ensemble.members[:member_count]

    unshuffled, reusable = RunningPrediction(rule, len(x)), dict[int, Output]()
    for place, member in enumerate(members):
        output = yield from outputs(member.function, x, training)
        unshuffled.add(output, member.weight)
        if member.knows_its_columns:
            reusable[place] = output

    def shuffled_errors(columns: slice, shuffles: Floats) -> Task[list[float]]:
        copies, total = np.tile(x, (_SHUFFLES, 1)), RunningPrediction(rule, _SHUFFLES * len(x))
        copies[:, columns] = shuffles
        for place, member in enumerate(members):
            # Of many predictors, a tree splits on few.
            if member.ignores(columns):
                total.add(np.tile(reusable[place], _SHUFFLES), member.weight)
            else:
                total.add((yield from outputs(member.function, copies, training)), member.weight)
        return [mean_loss(part, y) for part in np.split(total.prediction(), _SHUFFLES)]

    def each_predictor() -> Iterator[Task[list[float]]]:
        # The columns of one categorical predictor are shuffled together.
        for start, stop in pairwise(accumulate(widths, initial=0)):
            shuffles = [random.permutation(x[:, start:stop]) for _shuffle in range(_SHUFFLES)]
            yield shuffled_errors(slice(start, stop), np.vstack(shuffles))

    widths = [predictor.width for predictor in training.named_predictors]
    errors = yield from parallel_list(each_predictor(), len(widths), _SHUFFLES * x.size)
    rises = np.array(errors) - mean_loss(unshuffled.prediction(), y)
    return PermutationImportance(rises, test_rows, len(used))
