"""The run of the Ensembles study: fit and measure, then compute what the chosen view shows."""

from dataclasses import replace
from functools import partial

from learnscope.engine.core.i18n import _
from learnscope.engine.results.result import Result
from learnscope.engine.runtime.cache import is_cached
from learnscope.engine.runtime.progress import Run, run_to_end, shown_by
from learnscope.engine.studies.ensembles.contest import contestants
from learnscope.engine.studies.ensembles.experiment import (
    EnsembleExperiment,
    TrainingHistory,
    base_model_error,
    fit_and_measure,
    training_history,
)
from learnscope.engine.studies.ensembles.importance import permutation_importance
from learnscope.engine.studies.ensembles.row_weights import boosting_round
from learnscope.engine.studies.ensembles.settings import EnsemblesSettings
from learnscope.engine.studies.ensembles.staged import staged_predictions
from learnscope.engine.studies.ensembles.views import EnsembleViews
from learnscope.engine.studies.scenes.base import Scene

# Nodes along each side of the grid of predictions.
_COARSE, _FINE = 48, 200


def run(settings: EnsemblesSettings, scene: Scene, experiment: EnsembleExperiment) -> Run:
    """`scene` is the experiment's scene, sliced as the plot shows it."""
    scene.locate(settings.query)  # refuses a bad probe before any fitting

    def show_so_far(history: TrainingHistory) -> Result:
        return _coarse_members(EnsembleViews(settings, scene, experiment, history))

    show = show_so_far if settings.view == "members" else None
    history = yield from shown_by(fit_and_measure(experiment), show, as_placeholders=True)
    base_error = yield from base_model_error(experiment)
    views = EnsembleViews(settings, scene, experiment, history, base_error)
    run_view = {
        "members": _members,
        "weights": _weights,
        "contest": _contest,
        "importance": _importance,
    }
    yield from run_view[settings.view](views)


def _members(views: EnsembleViews) -> Run:
    if not is_cached(staged_predictions, views.scene, views.history, _FINE):
        yield partial(_coarse_members, views)
    staged = yield from staged_predictions(views.scene, views.history, _FINE)
    yield partial(views.members, staged)


def _coarse_members(views: EnsembleViews) -> Result:
    return views.members(run_to_end(staged_predictions(views.scene, views.history, _COARSE)))


def _weights(views: EnsembleViews) -> Run:
    number, row_numbers = views.members_used, views.scene.training_query().numbers
    worked = yield from boosting_round(views.experiment, views.history, number, row_numbers)
    yield partial(views.weights, worked)


def _contest(views: EnsembleViews) -> Run:
    experiment, histories = views.experiment, {}
    for model in contestants(experiment.model, bool(experiment.scene.classes)):
        name = model.with_threshold_named(_(model.title))
        histories[name] = yield from training_history(replace(experiment, model=model))
        yield partial(views.contest, dict(histories))


def _importance(views: EnsembleViews) -> Run:
    scene = views.experiment.scene
    importance = yield from permutation_importance(scene, views.history, views.members_used)
    yield partial(views.importance, importance)
