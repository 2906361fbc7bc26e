"""How a tab's model is cross-validated where it has no test rows to be judged by."""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.evaluation.splits import ResamplingScheme
from learnscope.engine.models.base import Model

_FOLDS = 10


def scheme_for(data: ResamplingData, seed: int) -> ResamplingScheme:
    """Stratified folds: ten, or as many as the largest class has rows. With times, forward."""
    if len(data) < 2:
        raise InputError(_("With a single row, none is left over to judge the model by."), "data")
    most = np.bincount(data.rows.y).max() if data.rows.classes else len(data)
    return ResamplingScheme("stratified", seed).inner(data.rows, int(np.clip(most, 2, _FOLDS)))


def within_rows(model: Model, rows: int) -> Model:
    """Neither the model nor its base is more complex than a fold's training rows support."""
    parts = {key: part for key, part in model.options().items() if isinstance(part, Model)}
    return model.within(rows).changed({key: part.within(rows) for key, part in parts.items()})


def in_classes(data: ResamplingData, classes: tuple[str, ...]) -> ResamplingData:
    """A study may reorder the classes, or set one against the rest, which then come first."""
    if classes in {(), data.rows.classes}:
        return data
    codes = np.array([classes.index(name) if name in classes else 0 for name in data.rows.classes])
    return replace(data, rows=replace(data.rows, y=codes[data.rows.y], classes=classes))
