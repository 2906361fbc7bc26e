"""The KNN study: what it offers on each kind of data, and what it runs."""

from collections.abc import Collection

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Run, Task
from learnscope.engine.settings.base import Changes
from learnscope.engine.settings.fields import ControlState, Place
from learnscope.engine.studies.base import (
    LabelledPredictions,
    RefitRecipe,
    fallback_note,
)
from learnscope.engine.studies.common.model_states import table_states
from learnscope.engine.studies.common.path_plots import path_states
from learnscope.engine.studies.common.table_fit import TableFit
from learnscope.engine.studies.knn.learner import Learner, predict_test_rows
from learnscope.engine.studies.knn.run import run
from learnscope.engine.studies.knn.settings import KnnSettings
from learnscope.engine.studies.scenes.editing import tools_for
from learnscope.engine.studies.scenes.fits import fit_in_scene
from learnscope.engine.studies.scenes.study import is_by_hand
from learnscope.engine.studies.scenes.training_rows import without_held_out


class KnnStudy(KnnSettings):
    """Fit any classifier, and show its decision boundary and its errors along its path."""

    def run(self, data: Source) -> Run:
        return run(self, self._learner(data))

    def predictions(self, data: Source) -> Task[LabelledPredictions]:
        if not self.rows(data):
            raise InputError(_("There are no points to learn from yet."), "data")
        learner = self._learner(data)
        rows, predictions = yield from predict_test_rows(learner, self.model.complexity)
        name, scene = self.model.full_name, learner.scene
        return LabelledPredictions.where_known(
            name, rows.about, rows.y, predictions, scene.classes, scene.data_notes()
        )

    def table_fit(self, data: TableSource) -> Task[TableFit]:
        learner, step = self._learner(data), self.model.complexity
        fit = yield from learner.fitting([step])
        return fit_in_scene(learner.scene, self.model, fit, step)

    def refit_recipe(self, data: Source) -> RefitRecipe:
        rows = without_held_out(self.scene_for_folds(data), data, self.holdout)
        return RefitRecipe(self.model, rows, self.seed)

    def can_use(self, data: Source) -> bool:
        return data.has_classes

    def data_warning(self, chosen: Source, shown: Source) -> Note | None:
        if self.can_use(chosen):
            return None
        reason = _("The response “{name}” is a number, and this tab needs classes.")
        reason = reason.format(name=chosen.response_name)
        return fallback_note(reason, _(shown.title), chosen.actions_for_classes())

    def view_conditions(self, data: Source) -> dict[str, bool]:
        return {
            "working": data.is_table and self.counts_neighbours,
            "compare": self.rows(data) > 0 and bool(self.model.path.field),
            "stability": data.has_population and self.rows(data) > 0,
            "predictions": data.is_table,
        }

    def control_states(self, data: Source) -> dict[str, ControlState]:
        on_canvas, is_table = self.view in {"boundary", "working"}, data.is_table
        classes = data.class_count if data.has_canvas else 0
        secondary = Place.MORE if is_table else None
        states = self.scene_states(data) | path_states(self.model, self.rows(data))
        return states | {
            "tool": ControlState(options=tools_for(classes), hidden=is_table or not on_canvas),
            "query": ControlState(hidden=is_table and not on_canvas).over(states["query"]),
            "show_probe": ControlState(hidden=not on_canvas),
            "compare": ControlState(hidden=self.view != "compare"),
            "sets": ControlState(hidden=self.view != "stability"),
            "shading": ControlState(
                hidden=self.view not in {"boundary", "working", "compare"}, place=secondary
            ),
            "axis": ControlState(
                hidden=self.view in {"stability", "working"} or not self.counts_neighbours
            ),
            "test_points": ControlState(hidden=not data.has_population),
            "model.metric": ControlState(place=secondary),
            **table_states(self.model, data),
        }

    def defaults_for(self, data: Source, changed: Collection[str]) -> Changes:
        changes = {**super().defaults_for(data, changed)}
        if "data" in changed:
            changes["tool"] = "probe" if data.is_table or self.rows(data) else "add-0"
        if {"data", "model"} & {*changed}:
            by_hand = "data" in changed and is_by_hand(data)
            of_model = self.model.defaults_for(same_units=data.shares_unit, by_hand=by_hand)
            changes |= {f"model.{key}": raw for key, raw in of_model.items()}
        return changes

    def corrections(self, data: Source, before: Source) -> Changes:
        rows = self.rows(data)
        changes = {**super().corrections(data, before), **self.model.clamp_complexity(rows)}
        # An empty canvas has nothing to probe, move or erase.
        if data.has_canvas and (
            self.tool not in tools_for(data.class_count)
            or not (rows or self.tool.startswith("add"))
        ):
            changes["tool"] = "probe" if rows else "add-0"
        return changes

    def _learner(self, data: Source) -> Learner:
        if rows := self.rows(data):
            self.model.check(rows)
        return Learner(self.scene(data, self.test_points), self.model.at(self.model.path.minimum))
