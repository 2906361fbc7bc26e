"""The settings of the Ensembles study."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Annotated

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.source import Source
from learnscope.engine.models.base import Model, check_suits, suits
from learnscope.engine.models.capabilities import prediction_cost
from learnscope.engine.models.ensembles.bagging import Bagging
from learnscope.engine.models.ensembles.base import BASES, MEMBERS_PATH, Ensemble
from learnscope.engine.models.ensembles.voting import usual_voters
from learnscope.engine.models.predicting import in_blocks
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.models.registry import ENSEMBLES
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Run, Task
from learnscope.engine.settings.base import Changes, Nested
from learnscope.engine.settings.fields import HIDDEN, ControlState, Number, Place, Playhead
from learnscope.engine.studies.base import (
    LabelledPredictions,
    RefitRecipe,
    fallback_note,
    view_choice,
)
from learnscope.engine.studies.common.corrections import member_corrections
from learnscope.engine.studies.ensembles.growth import Trial, grown
from learnscope.engine.studies.ensembles.views import VIEWS, Views
from learnscope.engine.studies.scenes.study import SceneStudy


class Ensembles(SceneStudy):
    model: Annotated[
        Ensemble,
        Nested(N_("Model"), ENSEMBLES, help=N_("How the members are made."), place=Place.MODEL),
    ] = Bagging()
    label_noise: Annotated[
        float,
        Number(
            N_("Label noise"),
            0,
            1,
            slider=(0, 0.45),
            help=N_("The share of training labels that are changed to another class."),
            place=Place.DATA,
        ),
    ] = 0.0
    shown: Annotated[
        int,
        Playhead(
            N_("Members shown"),
            0,
            MEMBERS_PATH.maximum,
            whole=True,
            next_label=N_("Next member"),
            help=N_("Use only the first so many members. 0 uses them all."),
            place=Place.TOOLBAR,
        ),
    ] = 0
    view: Annotated[str, view_choice(VIEWS)] = "members"

    def run(self, data: Source) -> Run:
        self.check_view(data)
        return Views(self, self.scene(data), self._trial(data)).run()

    def predictions(self, data: Source) -> Task[LabelledPredictions]:
        trial = self._trial(data)
        committee = (yield from grown(trial)).committee
        rows, unseen = trial.rows, self.scene(data).unseen()
        x, y = (unseen.x, unseen.labels) if unseen else (rows.x, rows.y)
        x, y = x[~np.isnan(y)], y[~np.isnan(y)]
        about = unseen.about if unseen else _("its training rows")
        name, used = self.model.full_name, min(self.shown, len(committee.members))
        if 0 < used < len(committee.members):
            name = _("{model} (the first {count:,})").format(model=name, count=used)
        if not len(y):
            return LabelledPredictions.where_known(name, about, y, Predictions(y))
        parts = yield from in_blocks(
            lambda block: committee.predict(x[block], [used]),
            len(x),
            prediction_cost(committee),
            x.shape[1] + len(rows.classes),
        )
        predictions = Predictions.concatenate(parts).at(0)
        return LabelledPredictions.where_known(name, about, y, predictions, rows.classes)

    def refit_recipe(self, data: Source) -> RefitRecipe:
        scene = self.scene_for_folds(data)
        noisy_labels = Trial(scene, self.model, self.label_noise).rows.y
        members = min(self.shown, self.model.size)
        return RefitRecipe(self.model, scene.resampling_data, self.seed, members, noisy_labels)

    def can_use(self, data: Source) -> bool:
        return data.is_table or data.has_population or self.rows(data) > 0

    def data_warning(self, chosen: Source, shown: Source) -> Note | None:
        reason = _("The canvas is blank; add points on the KNN tab.")
        return None if self.can_use(chosen) else fallback_note(reason, _(shown.title))

    def view_conditions(self, data: Source) -> dict[str, bool]:
        is_tested = self.has_test_rows(data)
        return {
            "contest": is_tested and self.model.single is not None,
            "importance": is_tested,
        }

    def check_view(self, data: Source) -> None:
        if self.view != "members" and not self.has_test_rows(data):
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
        base = self.model.kinds().get("base")
        bases = suited(BASES, [self.model.single.id] if self.model.single else ())
        return states | {
            "model": ControlState(options=suited(ENSEMBLES, [self.model.id])),
            "model.base": ControlState(
                options={k: v for k, v in bases.items() if k in getattr(base, "options", ())}
            ),
            "model.voters": ControlState(
                options=suited(BASES, getattr(self.model, "voters", ())),
                automatic=usual_voters(of_classes),
            ),
            "model.voting": ControlState(hidden=not of_classes),
            "view": ControlState(options=self.available_views(data)),
            "shown": ControlState(span=(1, self.model.size), hidden=self.view == "contest"),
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
            changes.pop("view", None)  # the next model may have that view
            return changes | {"model": Bagging.id}
        return changes | member_corrections(self.model, is_suited)

    def _trial(self, data: Source) -> Trial:
        check_suits(self.model, data.has_classes, "model")
        return Trial(
            self.scene(data).unsliced(), self.model, self.label_noise if data.has_classes else 0
        )
