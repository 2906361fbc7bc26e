"""An ensemble's permutation importance, which asks only the members that a shuffle can affect."""

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.models.ensembles.fitted import RunningPrediction
from learnscope.engine.models.predicting import outputs
from learnscope.engine.models.predictions import Output
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Task, shown_by
from learnscope.engine.studies.common.importance import (
    SHUFFLES,
    HeldOutRows,
    PermutationImportance,
    sampled_rows,
)
from learnscope.engine.studies.ensembles.experiment import TrainingHistory
from learnscope.engine.studies.scenes.base import Scene


@cached_task
def permutation_importance(
    scene: Scene, history: TrainingHistory, member_count: int
) -> Task[PermutationImportance]:
    """For the ensemble of the first `member_count` members."""
    test_rows, training = scene.test_rows(), scene.training
    if test_rows is None or np.isnan(test_rows.y).all():
        raise InputError(_("This view measures test error, and there are no test rows."), "view")
    random = np.random.default_rng([scene.seed, 8])
    used = sampled_rows(test_rows.y, random)
    x, y = test_rows.x[used], test_rows.y[used]
    rule, members = history.ensemble.rule, history.ensemble.members[:member_count]

    unshuffled, reusable = RunningPrediction(rule, len(x)), dict[int, Output]()
    inputs = history.ensemble.inputs(x)
    for place, member in enumerate(members):
        output = yield from outputs(member.function, inputs, training)
        unshuffled.add(output, member.weight)
        # A formula's terms have other columns than the predictors that are shuffled.
        if member.knows_its_columns and not history.ensemble.terms:
            reusable[place] = output

    def predict(copies: Floats, columns: slice) -> Task[Output]:
        total, copies = RunningPrediction(rule, len(copies)), history.ensemble.inputs(copies)
        for place, member in enumerate(members):
            # Of many predictors, a tree splits on few.
            if place in reusable and member.ignores(columns):
                total.add(np.tile(reusable[place], SHUFFLES), member.weight)
            else:
                total.add((yield from outputs(member.function, copies, training)), member.weight)
        return total.decided_by(history.model, scene.positive)

    rows = HeldOutRows(training.named_predictors, x, y, test_rows.about, len(test_rows.y))
    predicted = unshuffled.decided_by(history.model, scene.positive)
    return (yield from shown_by(rows.importance(predicted, predict, random), None))
