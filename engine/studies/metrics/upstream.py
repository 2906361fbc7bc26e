"""Another tab's model, judged on rows that it has not seen."""

from dataclasses import replace
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.data.source import Source
from learnscope.engine.evaluation.confusion import ConfusionMatrix
from learnscope.engine.evaluation.folds import fit_and_predict
from learnscope.engine.evaluation.roc import ThresholdCounts
from learnscope.engine.evaluation.splits import Split
from learnscope.engine.models.base import check_work
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Task
from learnscope.engine.runtime.threads import parallel_list
from learnscope.engine.studies.base import LabelledPredictions, RefitRecipe, Study, UpstreamStudy
from learnscope.engine.studies.common.refitting import in_classes, scheme_for, within_rows
from learnscope.engine.studies.metrics.cases import (
    BinaryCases,
    Cases,
    MulticlassCases,
    NumericCases,
)


@cached_task
def upstream_cases(upstream: UpstreamStudy) -> Task[Cases]:
    """The cases of another tab's model, with that tab's notes."""
    labelled = yield from _test_predictions(upstream.study, upstream.data)
    return _as_cases(labelled, upstream.data)


def _as_cases(labelled: LabelledPredictions, data: Source) -> Cases:
    about, actual, classes = labelled.about, labelled.actual, labelled.classes
    predicted = labelled.predictions.values.astype(float)
    probabilities = labelled.predictions.probabilities
    numbers: Ints = np.arange(1, len(actual) + 1)
    notes, are_rows, are_independent = list(labelled.notes), False, True
    if labelled.row_numbers is not None:
        if are_independent := len(np.unique(labelled.row_numbers)) == len(actual):
            numbers, are_rows = labelled.row_numbers, True
        elif classes:
            notes.append(
                Note(_("A row counts each time it was tested, so there are no intervals."))
            )
    if not classes:
        return NumericCases(about, actual, predicted, numbers, tuple(notes), are_rows)
    cases: BinaryCases | MulticlassCases
    if (positive := data.positive_class(classes, actual)) is None:
        by_class = () if probabilities is None else probabilities
        rankings = tuple(
            ThresholdCounts.of(scores, actual == k) for k, scores in enumerate(by_class)
        )
        confusion = ConfusionMatrix.of(actual, predicted, len(classes), 0)
        cases = MulticlassCases(about, classes, confusion, rankings, can_pick_class=data.is_table)
    else:
        scores = None if probabilities is None else probabilities[positive]
        cases = BinaryCases.of(about, classes, positive, actual, predicted, scores)
    return replace(cases, notes=tuple(notes), are_independent=are_independent)


def _test_predictions(study: Study[Any], data: Any) -> Task[LabelledPredictions]:
    """Those of the study's test rows, or out-of-fold ones if it has none with a known response."""
    # They are needed either way: the study refuses what it cannot fit, and names the classes.
    own = yield from study.predictions(data)
    if study.has_test_rows(data) and len(own.actual):
        return own
    recipe = study.refit_recipe(data)
    if recipe is None:
        return own
    out_of_fold = yield from _out_of_fold(recipe, own.classes)
    return replace(out_of_fold, notes=(*out_of_fold.notes, *own.notes))


def _out_of_fold(recipe: RefitRecipe, classes: tuple[str, ...]) -> Task[LabelledPredictions]:
    data = training = in_classes(recipe.data, classes)
    scheme = scheme_for(data, recipe.seed)
    model = within_rows(recipe.model, scheme.min_training_size(len(data)))
    step = recipe.members or model.complexity
    if recipe.training_labels is not None:
        training = replace(data, rows=replace(data.rows, y=recipe.training_labels))
    check_work(scheme.folds * model.size, data.rows.x.size, "holdout")

    def predict_fold(split: Split) -> Task[Predictions]:
        return fit_and_predict(training, model, [step], split.train, split.test)

    splits = list(scheme.splits(data.rows))
    by_fold = yield from parallel_list(map(predict_fold, splits), len(splits), data.rows.x.size)
    name = model.at(step).full_name
    if not model.path.field and 0 < step < model.size:
        name = _("{model}, first {count} of {total}").format(
            model=name, count=step, total=model.size
        )
    note = _("That tab has no test rows to judge by, so this is {folds}-fold cross-validation.")
    rows = np.concatenate([split.test for split in splits])
    notes = [Note(note.format(folds=scheme.folds))]
    predictions = Predictions.concatenate(by_fold).at(0)
    return LabelledPredictions.out_of_fold(name, data, rows, predictions, notes)
