"""Another tab's model, judged on rows that it has not seen."""

from dataclasses import replace
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.data.source import Source
from learnscope.engine.data.split_notes import with_split_notes
from learnscope.engine.evaluation.confusion import ConfusionMatrix
from learnscope.engine.evaluation.folds import fit_and_predict
from learnscope.engine.evaluation.measures import log_losses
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
from learnscope.engine.studies.threshold import model_of


def shows_test_rows(upstream: UpstreamStudy) -> bool:
    """Whether the model has test rows, besides the training rows that folds are made of."""
    study = upstream.study
    return not study.predicts_out_of_fold and study.has_test_rows(upstream.data)


def upstream_cases(upstream: UpstreamStudy, on_training_rows: bool) -> Task[Cases]:
    """The cases of another tab's model, with that tab's notes.

    They are cached without its threshold, which two classes then only look up in their ranking.
    """
    study, data, model = upstream.study, upstream.data, model_of(upstream.study)
    on_training_rows = on_training_rows and study.predicts_classes(data)
    plain = study.changed({"model": model.without_threshold()}) if model else study
    labelled, cases = yield from _predictions_and_cases(plain, data, on_training_rows)
    if model is None or model.threshold is None or not isinstance(cases, BinaryCases):
        return cases
    if cases.ranking is None:  # the bootstrap keeps no scores, so it applies the threshold itself
        labelled, cases = yield from _predictions_and_cases(study, data, on_training_rows)
        return replace(
            cases, about=_("{model}, out of fold").format(model=model.without_threshold().full_name)
        )
    if (classes := len(cases.classes)) == 2:
        return cases
    decided = model.decide(labelled.predictions, cases.positive).values.astype(float)
    confusion = ConfusionMatrix.of(labelled.actual, decided, classes, cases.positive)
    return replace(cases, confusion=confusion)


@cached_task
def _predictions_and_cases(
    study: Study[Any], data: Source, on_training_rows: bool
) -> Task[tuple[LabelledPredictions, Cases]]:
    """Of the test rows, or out of fold if that is asked for or none has a known response."""
    # They are needed either way: the study refuses what it cannot fit, and names the classes.
    labelled = own = yield from study.predictions(data)
    is_tested = shows_test_rows(UpstreamStudy(study=study, data=data)) and bool(len(own.actual))
    are_test_rows = is_tested and not on_training_rows
    if not are_test_rows and (recipe := study.refit_recipe(data)):
        labelled = yield from _out_of_fold(recipe, own.classes, is_tested)
        labelled = replace(labelled, notes=(*labelled.notes, *with_split_notes(own.notes, data)))
    model = model_of(study)
    only_ranks = model is not None and not model.has_probabilities
    return labelled, _as_cases(labelled, data, are_test_rows, only_ranks)


def _as_cases(
    labelled: LabelledPredictions, data: Source, are_test_rows: bool, only_ranks: bool
) -> Cases:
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
        if probabilities is not None and not only_ranks:
            cases = replace(cases, log_loss=float(log_losses(actual, probabilities).mean()))
    else:
        scores = None if probabilities is None else probabilities[positive]
        cases = BinaryCases.of(about, classes, positive, actual, predicted, scores)
        cases = replace(cases, are_test_rows=are_test_rows, only_ranks=only_ranks)
    return replace(cases, notes=tuple(notes), are_independent=are_independent)


def _out_of_fold(
    recipe: RefitRecipe, classes: tuple[str, ...], has_test_rows: bool
) -> Task[LabelledPredictions]:
    data = training = in_classes(recipe.data, classes)
    scheme = scheme_for(data, recipe.seed)
    model = within_rows(recipe.model, scheme.min_training_size(len(data)))
    step = recipe.members or model.complexity
    if recipe.training_labels is not None:
        training = replace(data, rows=replace(data.rows, y=recipe.training_labels))
    check_work(scheme.folds * model.member_count, data.rows.x.size, "holdout")

    def predict_fold(split: Split) -> Task[Predictions]:
        return fit_and_predict(training, model, [step], split.train, split.test)

    splits = list(scheme.splits(data.rows))
    by_fold = yield from parallel_list(map(predict_fold, splits), len(splits), data.rows.x.size)
    name = model.at(step).full_name
    if not model.path.field and 0 < step < model.member_count:
        name = _("{model}, first {count} of {total}").format(
            model=name, count=step, total=model.member_count
        )
    note = _("That tab has no test rows to judge by, so this is {folds}-fold cross-validation.")
    if has_test_rows:
        note = _(
            "This is {folds}-fold cross-validation of the training rows, without the test rows."
        )
    rows = np.concatenate([split.test for split in splits])
    notes = [Note(note.format(folds=scheme.folds))]
    predictions = Predictions.concatenate(by_fold).at(0)
    return LabelledPredictions.out_of_fold(name, data, rows, predictions, notes)
