"""Scoring a vote of tuned models, with each voter tuned afresh inside every split."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from learnscope.engine.evaluation.cross_validation import Fold, average_folds
from learnscope.engine.evaluation.estimate import Estimate
from learnscope.engine.evaluation.folds import ResamplingData, fit_and_predict
from learnscope.engine.evaluation.measures import Measure
from learnscope.engine.evaluation.splits import ResamplingScheme, Split
from learnscope.engine.evaluation.tuning import grid_for, nested_cross_validate
from learnscope.engine.models.ensembles.voting import Vote
from learnscope.engine.models.entries import ModelEntry
from learnscope.engine.runtime.progress import Task
from learnscope.engine.runtime.stopwatch import timed
from learnscope.engine.runtime.threads import parallel_list


def tuned_voters(
    entry: ModelEntry, rivals: Sequence[ModelEntry], scheme: ResamplingScheme
) -> tuple[ModelEntry, ...]:
    """The kept tuned rivals that vote in this entry, if the scheme can tune inside its splits."""
    if not isinstance(vote := entry.model, Vote) or entry.tuning or scheme.is_bootstrap:
        return ()
    tuned = {each.as_member.model: each for each in rivals if each.name and each.tuning}
    voting = dict.fromkeys(voter.model for voter in vote.voters if voter.name)
    return tuple(replace(tuned[model], model=model) for model in voting if model in tuned)


def nested_vote(
    data: ResamplingData,
    vote: Vote,
    tuned: Sequence[ModelEntry],
    scheme: ResamplingScheme,
    measure: Measure,
) -> Task[Estimate]:
    """The searches are those that score the `tuned` voters on their own, so they are done once."""
    chosen, seconds = {}, 0.0
    for entry in tuned:
        grid = grid_for(data, entry.model, entry.grid, scheme)
        nested = yield from nested_cross_validate(data, grid, entry.tuning, scheme, measure)
        chosen[entry.model] = [entry.model.changed(settings) for settings in nested.chosen]
        seconds += nested.estimate.seconds

    def test(number: int, split: Split) -> Task[Fold]:
        voters = tuple(
            replace(each, model=chosen[each.model][number]) if each.model in chosen else each
            for each in vote.voters
        )
        model, rows = vote.changed({"voters": voters}), split.test
        predicted = yield from fit_and_predict(data, model, [0], split.train, rows)
        return Fold(rows, predicted, measure.on_split(data.y[rows], predicted))

    tasks = (test(number, split) for number, split in enumerate(scheme.splits(data.rows)))
    folds, spent = yield from timed(parallel_list(tasks, scheme.count(len(data)), data.rows.size))
    estimate = average_folds(data, measure, np.full(1, np.nan), folds)
    return replace(estimate, seconds=seconds + spent)
