"""The Ensembles study: what it offers on each kind of data, and what it runs."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.models.base import Model, check_suits, suits
from learnscope.engine.models.ensembles.boosting import AdaBoost
from learnscope.engine.models.ensembles.voting import usual_voters
from learnscope.engine.models.registry import ENSEMBLES
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Run, Task
from learnscope.engine.settings.base import Changes
from learnscope.engine.settings.fields import HIDDEN, ControlState, Place
from learnscope.engine.studies.base import (
    LabelledPredictions,
    RefitRecipe,
    fallback_note,
)
from learnscope.engine.studies.common.table_fit import TableFit
from learnscope.engine.studies.ensembles.experiment import (
    EnsembleExperiment,
    predict_with_first,
    training_history,
)
from learnscope.engine.studies.ensembles.run import run
from learnscope.engine.studies.ensembles.settings import EnsemblesSettings
from learnscope.engine.studies.scenes.fits import fit_in_scene
from learnscope.engine.studies.scenes.training_rows import without_held_out


class Ensembles(EnsemblesSettings):
    """Fit an ensemble member by member, and follow its training, test and out-of-bag error."""

    def run(self, data: Source) -> Run:
        return run(self, self.scene(data), self._experiment(data))

    def predictions(self, data: Source) -> Task[LabelledPredictions]:
        experiment, scene = self._experiment(data), self.scene(data)
        history = yield from training_history(experiment)
        name, used = self.model.full_name, self.members_used(history.count)
        if used < history.count:
            name = _("{model} (the first {count:,})").format(model=name, count=used)
        rows = scene.test_rows() or replace(scene.training_query(), y=experiment.rows.y)
        known = ~np.isnan(rows.y)
        x, y = rows.x[known], rows.y[known]
        predictions = yield from predict_with_first(history.ensemble, used, x, len(scene.classes))
        if len(y):
            predictions = self.model.decide(predictions, scene.positive)
        return LabelledPredictions.where_known(
            name, rows.about, y, predictions, scene.classes, scene.data_notes()
        )

    def table_fit(self, data: TableSource) -> Task[TableFit]:
        experiment = self._experiment(data)
        history = yield from training_history(experiment)
        used = self.members_used(history.count)
        return fit_in_scene(experiment.scene, self.model, history.ensemble, used)

    def refit_recipe(self, data: Source) -> RefitRecipe:
        rows = without_held_out(self.scene_for_folds(data), data, self.holdout)
        noisy_labels = self._experiment(data).rows.y
        members = min(self.shown, self.model.member_count)
        return RefitRecipe(self.model, rows, self.seed, members, noisy_labels)

    def can_use(self, data: Source) -> bool:
        return data.is_table or data.has_population or self.rows(data) > 0

    def data_warning(self, chosen: Source, shown: Source) -> Note | None:
        reason = _("The canvas is blank; add points on the KNN tab.")
        return None if self.can_use(chosen) else fallback_note(reason, _(shown.title))

    def view_conditions(self, data: Source) -> dict[str, bool]:
        is_tested = self.has_test_rows(data)
        return {
            "weights": isinstance(self.model, AdaBoost),
            "contest": is_tested and self.model.base_model is not None,
            "importance": is_tested,
        }

    def check_view(self, data: Source) -> None:
        if self.view in {"contest", "importance"} and not self.has_test_rows(data):
            if data.has_test_table:
                reason = _("This view measures test error, and the test table gives no “{name}”.")
                raise InputError(reason.format(name=data.response_name), "view")
            raise InputError(
                _("This view measures test error, and there are no test rows."), "view"
            )
        super().check_view(data)

    def control_states(self, data: Source) -> dict[str, ControlState]:
        of_classes, states = data.has_classes, self.scene_states(data)

        def suited(models: Mapping[str, type[Model]], kept: Collection[str]) -> dict[str, str]:
            return {
                name: m.title for name, m in models.items() if suits(m, of_classes) or name in kept
            }

        states |= {} if self.view == "members" else dict.fromkeys(("x", "y", "query"), HIDDEN)
        part_options = self.model.part_options()
        parts = [part.id for part in self.model.parts(of_classes)]
        return states | {
            "model": ControlState(options=suited(ENSEMBLES, [self.model.id])),
            "model.base": ControlState(options=suited(part_options.get("base", {}), parts)),
            "model.voters": ControlState(
                options=suited(part_options.get("voters", {}), parts),
                automatic=usual_voters(of_classes),
            ),
            "model.voting": ControlState(hidden=not of_classes),
            "shown": ControlState(span=(1, self.model.member_count), hidden=self.view == "contest"),
            "label_noise": ControlState(hidden=not of_classes),
            "query": ControlState(place=Place.MORE).over(states["query"]),
            **dict.fromkeys(
                ("data.spread", "model.base.min_leaf", "model.base.metric", "model.base.weights"),
                ControlState(place=Place.MORE),
            ),
        }

    def dependent_changes(self, changed: Collection[str]) -> Changes:
        return {"shown": 0} if {"model", "model.members"} & {*changed} else {}

    def corrections(self, data: Source, before: Source) -> Changes:
        changes = {**super().corrections(data, before)}
        is_suited = partial(suits, has_classes=data.has_classes)
        if not is_suited(self.model):
            return changes | {"model": EnsemblesSettings.model.id}
        return changes | self.model.part_corrections(is_suited)

    def _experiment(self, data: Source) -> EnsembleExperiment:
        check_suits(self.model, data.has_classes, "model")
        label_noise = self.label_noise if data.has_classes else 0
        return EnsembleExperiment(self.scene(data).unsliced(), self.model, label_noise)
