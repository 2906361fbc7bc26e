"""A model's threshold on a study's data: where it applies, and which class it belongs to.

A threshold is tied to the data and the class that it was set for, and holds for no others.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.data.guards import is_table
from learnscope.engine.data.source import Source
from learnscope.engine.models.base import Model, no_positive_class
from learnscope.engine.models.entries import ModelEntry
from learnscope.engine.results.result import Result, Value
from learnscope.engine.runtime.cache import cached
from learnscope.engine.settings.base import Changes
from learnscope.engine.settings.fields import HIDDEN, ControlState
from learnscope.engine.studies.base import Study

THRESHOLD = "model.threshold"
_OWNER = "model.threshold_for"


def model_of(study: Study[Any]) -> Model | None:
    """The study's model, if it has one."""
    model = getattr(study, "model", None)
    return model if isinstance(model, Model) else None


def takes_threshold(study: Study[Any], data: Source) -> bool:
    """Whether the study has a model that predicts classes, one of which is positive."""
    if not (study.uses_data and model_of(study) and study.predicts_classes(data)):
        return False
    return not data.is_averaged and (not data.has_canvas or bool(positive_name(data)))


@cached
def positive_name(data: Source) -> str:
    """The name of the positive class, or nothing if there is none."""
    if data.is_averaged or not data.has_classes:
        return ""
    if is_table(data):
        classes, labels = data.response.as_categories.levels or (), np.empty(0)
    elif data.has_population:
        classes, labels = ("0", "1"), np.arange(2.0)
    else:
        from learnscope.engine.studies.scenes.factory import scene_of

        rows = scene_of(data, 0).training
        classes, labels = rows.classes if len(rows) else (), rows.y
    try:
        positive = data.positive_class(classes, labels)
    except InputError:  # no class has the name that was asked for, which the run reports
        return ""
    return "" if positive is None else classes[positive]


def is_for_other_data(model: Model, data: Source) -> bool:
    """Whether the model has a threshold that was set for another class, response or table."""
    return model.threshold is not None and model.threshold_for not in {"", _owner(data)}


def entry_on(entry: ModelEntry, data: Source) -> ModelEntry:
    """Without a threshold that is for other data, and then without the name that may state it."""
    if not is_for_other_data(entry.model, data):
        return entry
    return replace(entry.unnamed, model=entry.model.without_threshold())


def entry_tied_to(entry: ModelEntry, data: Source) -> ModelEntry:
    """With any threshold that is not yet tied to a class tied to this data's."""
    if entry.model.threshold is None or entry.model.threshold_for or not positive_name(data):
        return entry
    return replace(entry, model=entry.model.changed({"threshold_for": _owner(data)}))


def tied_to(study: Study[Any], data: Source, given: Changes) -> Changes:
    """The change that ties a threshold, just `given` or not yet tied, to this data's class."""
    if (model := model_of(study)) is None or given.get(_OWNER):
        return {}
    if model.threshold is None:
        return {_OWNER: ""} if THRESHOLD in given and model.threshold_for else {}
    is_new = THRESHOLD in given or not model.threshold_for
    return {_OWNER: _owner(data)} if is_new and takes_threshold(study, data) else {}


def threshold_corrections(study: Study[Any], data: Source) -> Changes:
    """The change that puts a threshold aside where it does not hold."""
    return {THRESHOLD: None} if _objection(study, data) else {}


def check_threshold(study: Study[Any], data: Source) -> None:
    """Refuse a threshold that does not hold, so that none is ever ignored."""
    if error := _objection(study, data):
        raise error


def threshold_states(study: Study[Any], data: Source) -> dict[str, ControlState]:
    """The control shows only where there is a positive class."""
    if (model := model_of(study)) is None:
        return {}
    if not takes_threshold(study, data):
        return {THRESHOLD: HIDDEN} if model.threshold is None else {}
    return {THRESHOLD: ControlState(automatic=0.5)}


def with_threshold_shown(result: Result, study: Study[Any], data: Source) -> Result:
    """The result with any threshold of the study's model among its headline values."""
    if (model := model_of(study)) is None or model.threshold is None:
        return result
    label = (
        _("Threshold for “{name}”")
        if model.has_probabilities
        else _("Score threshold for “{name}”")
    )
    name = positive_name(data)
    about = _("“{name}” is predicted where {score} reaches this.")
    about = about.format(name=name, score=model.score_name.format(name))
    value = Value("threshold", label.format(name=shortened(name, 16)), model.threshold, help=about)
    return replace(result, values=[*result.values, value])


def _owner(data: Source) -> str:
    return f"{data.id}: {data.response_name} = {positive_name(data)}"


def _objection(study: Study[Any], data: Source) -> InputError | None:
    if (model := model_of(study)) is None or model.threshold is None:
        return None
    if not (takes_threshold(study, data) and positive_name(data)):
        return no_positive_class()
    if not is_for_other_data(model, data):
        return None
    message = _("This threshold was chosen for “{owner}”. Set it anew, or clear it.")
    return InputError(message.format(owner=model.threshold_for), THRESHOLD)
