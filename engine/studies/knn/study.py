"""The settings of the KNN study."""

from collections.abc import Collection
from typing import Annotated, ClassVar

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource, treat_as_classes
from learnscope.engine.data.tables.roles import could_be_classes
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.neighbours.model import Knn
from learnscope.engine.models.registry import CLASSIFIERS
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Run, Task
from learnscope.engine.settings.base import Changes, Nested
from learnscope.engine.settings.fields import Choice, ControlState, Flag, ListOf, Number, Place
from learnscope.engine.studies.base import (
    LabelledPredictions,
    RefitRecipe,
    fallback_note,
    view_choice,
)
from learnscope.engine.studies.common.path_plots import path_states
from learnscope.engine.studies.knn.learner import Learner, predicted
from learnscope.engine.studies.knn.views import VIEWS, Views
from learnscope.engine.studies.scenes.editing import TOOLS, tools_for
from learnscope.engine.studies.scenes.lattice import TEST_POINTS
from learnscope.engine.studies.scenes.study import SceneStudy, is_by_hand


class KnnStudy(SceneStudy):
    owned: ClassVar = {"model": ("compare",)}

    model: Annotated[
        Model,
        Nested(N_("Model"), CLASSIFIERS, help=N_("What is fitted."), place=Place.MODEL),
    ] = Knn(k=15, standardize=False)
    compare: Annotated[
        tuple[float, ...],
        ListOf(
            N_("Compare"),
            Number("", 0, 1e12),
            most=9,
            placeholder=N_("automatic"),
            help=N_("The complexities shown side by side."),
            place=Place.MODEL,
        ),
    ] = ()
    shading: Annotated[
        str,
        Choice(
            N_("Shading"),
            {"regions": N_("Decision regions"), "share": N_("Winner’s score")},
            help=N_("Shade by the winning class alone, or by how surely it wins."),
            place=Place.MODEL,
        ),
    ] = "regions"
    test_points: Annotated[
        str,
        Choice(
            N_("Test on"),
            TEST_POINTS,
            help=N_("Where test points come from. The Bayes error depends on it."),
        ),
    ] = "population"
    axis: Annotated[
        str,
        Choice(
            N_("Error against"),
            {"k": N_("K"), "1/k": N_("1/K")},
            help=N_("With 1/K, flexibility grows to the right."),
        ),
    ] = "k"
    sets: Annotated[
        int,
        Number(
            N_("Training sets"),
            1,
            1_000,
            whole=True,
            slider=(1, 200),
            log=True,
            help=N_("How many fresh training sets are drawn to measure bias and variance."),
            place=Place.DATA,
        ),
    ] = 41
    show_probe: Annotated[
        bool, Flag(N_("Draw the probe"), help=N_("Turn it off for a plain figure."))
    ] = True
    tool: Annotated[
        str,
        Choice(
            N_("Pointer"), TOOLS, help=N_("What a press on the canvas does."), place=Place.TOOLBAR
        ),
    ] = "probe"
    view: Annotated[str, view_choice(VIEWS)] = "boundary"

    @property
    def counts_neighbours(self) -> bool:
        """Whether the model's complexity is a K."""
        return self.model.has(Capability.NEIGHBOURS)

    def run(self, data: Source) -> Run:
        self.check_view(data)
        return Views(self, self._learner(data)).run()

    def predictions(self, data: Source) -> Task[LabelledPredictions]:
        if not self.rows(data):
            raise InputError(_("There are no points to learn from yet."), "data")
        learner = self._learner(data)
        rows, votes = yield from predicted(learner, self.model.complexity)
        name, classes = self.model.full_name, learner.scene.classes
        return LabelledPredictions.where_known(name, rows.about, rows.labels, votes.at(0), classes)

    def refit_recipe(self, data: Source) -> RefitRecipe:
        return RefitRecipe(self.model, self.scene_for_folds(data).resampling_data, self.seed)

    def can_use(self, data: Source) -> bool:
        return data.has_classes

    def data_warning(self, chosen: Source, shown: Source) -> Note | None:
        if self.can_use(chosen):
            return None
        name, cure = "y", {}
        if isinstance(chosen, TableSource):
            name = chosen.response.name
            cure = treat_as_classes(chosen, name) if could_be_classes(chosen.response) else {}
        reason = _("The response “{name}” is a number, and this tab needs classes.")
        return fallback_note(reason.format(name=name), _(shown.title), cure)

    def view_conditions(self, data: Source) -> dict[str, bool]:
        return {
            "compare": self.rows(data) > 0 and bool(self.model.path.field),
            "stability": data.has_population and self.rows(data) > 0,
            "predictions": data.is_table,
        }

    def control_states(self, data: Source) -> dict[str, ControlState]:
        on_canvas, is_table = self.view == "boundary", data.is_table
        classes = data.class_count if data.has_canvas else 0
        aside = Place.MORE if is_table else None
        states = self.scene_states(data) | path_states(self.model, self.rows(data))
        return states | {
            "view": ControlState(options=self.available_views(data)),
            "tool": ControlState(options=tools_for(classes), hidden=is_table or not on_canvas),
            "query": ControlState(hidden=is_table and not on_canvas).over(states["query"]),
            "show_probe": ControlState(hidden=not on_canvas),
            "compare": ControlState(hidden=self.view != "compare"),
            "sets": ControlState(hidden=self.view != "stability"),
            "shading": ControlState(hidden=self.view not in {"boundary", "compare"}, place=aside),
            "axis": ControlState(hidden=self.view == "stability" or not self.counts_neighbours),
            "test_points": ControlState(hidden=not data.has_population),
            "model.metric": ControlState(place=aside),
        }

    def defaults_for(self, data: Source, changed: Collection[str]) -> Changes:
        is_table, changes = data.is_table, {**super().defaults_for(data, changed)}
        if "data" in changed:
            changes["tool"] = "probe" if is_table or self.rows(data) else "add-0"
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
