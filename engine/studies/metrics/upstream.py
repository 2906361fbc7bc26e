"""Another tab's model, judged on rows that it has not seen."""

from dataclasses import replace
from typing import Any

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.folds import ResamplingData, refit
from learnscope.engine.evaluation.splits import ResamplingScheme, Split
from learnscope.engine.models.base import Model, check_work
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Task
from learnscope.engine.runtime.threads import parallel_list
from learnscope.engine.studies.base import LabelledPredictions, RefitRecipe, Study

_FOLDS = 10


def predictions_of(study: Study[Any], data: Any) -> Task[LabelledPredictions]:
    """Those of the study's test rows, or out-of-fold ones if it has none with a known response."""
    # They are needed either way: the study refuses what it cannot fit, and names the classes.
    own = yield from study.predictions(data)
    if study.has_test_rows(data) and len(own.actual):
        return own
    recipe = study.refit_recipe(data)
    return own if recipe is None else (yield from _out_of_fold(recipe, own.classes))


def _out_of_fold(recipe: RefitRecipe, classes: tuple[str, ...]) -> Task[LabelledPredictions]:
    pool = taught = _in_classes(recipe.data, classes)
    scheme = _plan(pool, recipe.seed)
    model = _within(recipe.model, scheme.fewest_training(len(pool)))
    step = recipe.members or model.complexity
    if recipe.training_labels is not None:
        taught = replace(pool, rows=replace(pool.rows, y=recipe.training_labels))
    check_work(scheme.folds * model.size, pool.rows.x.size, "holdout")

    def predicted(split: Split) -> Task[Predictions]:
        return refit(taught, model, [step], split.train, split.test)

    splits = list(scheme.splits(pool.rows))
    guesses = yield from parallel_list(map(predicted, splits), len(splits), pool.rows.x.size)
    name = model.at(step).full_name
    if not model.path.field and 0 < step < model.size:
        name = _("{model}, first {count} of {total}").format(
            model=name, count=step, total=model.size
        )
    note = _("That tab has no test rows to judge by, so this is {folds}-fold cross-validation.")
    rows = np.concatenate([split.test for split in splits])
    notes = [Note(note.format(folds=scheme.folds))]
    predictions = Predictions.concatenate(guesses).at(0)
    return LabelledPredictions.out_of_fold(name, pool, rows, predictions, notes)


def _plan(pool: ResamplingData, seed: int) -> ResamplingScheme:
    """Stratifying takes a class with a row for every fold."""
    if len(pool) < 2:
        raise InputError(_("With a single row, none is left over to judge the model by."), "data")
    most = np.bincount(pool.rows.y).max() if pool.rows.classes else len(pool)
    return ResamplingScheme("stratified", seed, folds=int(np.clip(most, 2, _FOLDS)))


def _within(model: Model, rows: int) -> Model:
    """Neither the model nor its base is more complex than a fold's training rows support."""
    parts = {key: part for key, part in model.options().items() if isinstance(part, Model)}
    return model.within(rows).changed({key: part.within(rows) for key, part in parts.items()})


def _in_classes(pool: ResamplingData, classes: tuple[str, ...]) -> ResamplingData:
    """A study may reorder the classes, or set one against the rest, which then come first."""
    if classes in {(), pool.rows.classes}:
        return pool
    codes = np.array([classes.index(name) if name in classes else 0 for name in pool.rows.classes])
    return replace(pool, rows=replace(pool.rows, y=codes[pool.rows.y], classes=classes))
