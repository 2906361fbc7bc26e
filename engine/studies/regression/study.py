"""The settings of the Regression study, and its run."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.problem import training_rows
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.roles import holds_classes
from learnscope.engine.models.base import Model, suits
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.linear.models import Linear, Logistic, Poisson
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.models.registry import MODELS
from learnscope.engine.models.trees.model import Tree
from learnscope.engine.runtime.progress import Run, Task
from learnscope.engine.settings.base import Changes, Nested, touches
from learnscope.engine.settings.fields import (
    HIDDEN,
    Choice,
    ControlState,
    ListOf,
    Name,
    Number,
    Place,
    RowValues,
)
from learnscope.engine.studies.base import (
    HoldoutSetting,
    LabelledPredictions,
    RefitRecipe,
    SeedSetting,
    view_choice,
)
from learnscope.engine.studies.common.corrections import (
    column_corrections,
    member_corrections,
    query_correction,
)
from learnscope.engine.studies.common.path_plots import path_states
from learnscope.engine.studies.common.table_study import TableStudy
from learnscope.engine.studies.regression.analysis import analyse, takes_as_classes, why_unsuited
from learnscope.engine.studies.regression.curves import RESIDUALS
from learnscope.engine.studies.regression.editing import TOOLS
from learnscope.engine.studies.regression.effects import MOST_EFFECTS
from learnscope.engine.studies.regression.views import VIEWS, run
from learnscope.engine.studies.scenes.factory import whole_scene


class Regression(TableStudy):
    example = "line"

    model: Annotated[
        Model, Nested(N_("Model"), MODELS, help=N_("What is fitted."), place=Place.MODEL)
    ] = Linear()
    holdout: HoldoutSetting = 0.0
    residuals: Annotated[
        str,
        Choice(
            N_("Residuals"), RESIDUALS, help=N_("How the residuals are drawn."), place=Place.PLOTS
        ),
    ] = "segments"
    effects_from: Annotated[
        str,
        Name(
            N_("Starting at"),
            help=N_("The first predictor whose effect is drawn."),
            place=Place.PLOTS,
        ),
    ] = ""
    query: Annotated[
        tuple[str, ...],
        RowValues(N_("Row"), help=N_("One value for each predictor."), place=Place.QUERY),
    ] = ()
    line: Annotated[
        tuple[float, ...],
        ListOf(
            N_("My line"),
            Number("", -1e100, 1e100),
            most=2,
            placeholder="w₀, w₁",
            help=N_("The intercept and slope of a line of your own. You can drag it on the plot."),
            place=Place.PLOTS,
        ),
    ] = ()
    level: Annotated[
        float,
        Number(
            N_("Level of intervals"),
            0.01,
            0.9999,
            slider=(0.5, 0.99),
            help=N_("The confidence of every band and interval."),
        ),
    ] = 0.95
    node: Annotated[
        int,
        Number(
            N_("Node"),
            0,
            10**8,
            whole=True,
            help=N_("The node of a tree that is picked out."),
            place=Place.NOWHERE,
        ),
    ] = 0
    seed: SeedSetting = 1
    tool: Annotated[
        str,
        Choice(
            N_("Pointer"), TOOLS, help=N_("What a press on the plot does."), place=Place.TOOLBAR
        ),
    ] = "move"
    view: Annotated[str, view_choice(VIEWS)] = "fit"

    def run(self, data: TableSource) -> Run:
        self.check_view(data)
        if len(self.line) == 1:
            raise InputError(_("Give two numbers, w₀ and w₁."), "line")
        return run(self, data)

    def predicts_classes(self, data: TableSource) -> bool:
        return takes_as_classes(self.model, data.response) and not self.model.has(
            Capability.CONTINGENCY_TABLE
        )

    def has_test_rows(self, data: TableSource) -> bool:
        is_split = data.has_labelled_test if data.test else bool(self.holdout)
        return is_split and not self.model.has(Capability.CONTINGENCY_TABLE)

    def predictions(self, data: TableSource) -> Task[LabelledPredictions]:
        analysis = yield from analyse(data, self.model, self.holdout, self.seed)
        problem = analysis.problem
        part, found, rows = problem.train, analysis.train, _("its training rows")
        if problem.test and analysis.test:
            part, found = problem.test, analysis.test
            rows = _("{count:,} test rows").format(count=len(part))
        predicted = found.means if found.winner is None else found.winner
        name, predictions = self.model.full_name, Predictions(predicted, found.shares)
        labelled = LabelledPredictions.where_known(name, rows, part.y, predictions, problem.classes)
        if not self.model.has(Capability.CONTINGENCY_TABLE):
            return labelled
        about = _("{model}, on the cells that it was fitted to").format(model=name)
        return replace(labelled, about=about)

    def refit_recipe(self, data: TableSource) -> RefitRecipe | None:
        if self.model.has(Capability.CONTINGENCY_TABLE):
            return None
        scene = whole_scene(data, self.seed, self.predicts_classes(data))
        return RefitRecipe(self.model, scene.resampling_data, self.seed)

    def tool_for(self, data: TableSource) -> str:
        """The tool in effect, which is none where there is no plot for it."""
        tools = self._tools(data)
        return self.tool if self.tool in tools else next(iter(tools), "")

    def view_conditions(self, data: TableSource) -> dict[str, bool]:
        model = self.model
        return {
            "tree": model.has(Capability.NODES),
            "path": model.has(Capability.PENALTY),
            "effects": len(data.predictors) > 1 and not model.has(Capability.CONTINGENCY_TABLE),
            "compare": model.has(Capability.INFERENCE) and bool(model.path.field),
            "diagnostics": model.has(Capability.INFERENCE) or not self.predicts_classes(data),
        }

    def control_states(self, data: TableSource) -> dict[str, ControlState]:
        model, names = self.model, [each.name for each in data.predictors]
        suited = {
            name: kind.title
            for name, kind in MODELS.items()
            if name == model.id or _could_suit(kind(), data)
        }
        is_curve = (
            self.view == "fit" and len(names) == 1 and not model.has(Capability.CONTINGENCY_TABLE)
        )
        has_classes = self.predicts_classes(data)
        return {
            **path_states(model, training_rows(data, self.holdout)),
            "model": ControlState(options=suited),
            "view": ControlState(options=self.available_views(data)),
            "tool": ControlState(options=self._tools(data), automatic=self.tool_for(data)),
            "line": ControlState(hidden=self.tool_for(data) != "line"),
            "residuals": ControlState(hidden=not is_curve or has_classes),
            "effects_from": ControlState(
                options={name: name for name in names},
                automatic=next(iter(names), ""),
                hidden=self.view != "effects" or len(names) <= MOST_EFFECTS,
            ),
            "query": ControlState(
                parts=tuple((each.name, each.levels) for each in data.predictors),
                hidden=model.has(Capability.CONTINGENCY_TABLE)
                or self.view not in {"fit", "effects"},
            ),
            "level": ControlState(hidden=not model.has(Capability.INFERENCE)),
            "holdout": ControlState(
                hidden=model.has(Capability.CONTINGENCY_TABLE) or data.test is not None
            ),
            "seed": ControlState(hidden=not self.holdout),
            "positive": ControlState(place=Place.DATA) if has_classes else HIDDEN,
            "exposure": ControlState(place=Place.DATA)
            if model.has(Capability.EXPOSURE)
            else HIDDEN,
            "model.metric": ControlState(place=Place.MORE),
        }

    def dependent_changes(self, changed: Collection[str]) -> Changes:
        # Another fit is another tree, in which the picked node means nothing.
        changes: dict[str, Any] = {"node": 0} if self.node and {*changed} - {"node", "view"} else {}
        return changes | ({"tool": "line"} if "line" in changed and self.line else {})

    def defaults_for(self, data: TableSource, changed: Collection[str]) -> Changes:
        changes = {"model": _usual_model(data).id} if touches("data", changed) else {}
        if "data" in changed:
            changes["tool"] = "move" if data.id == self.example else "predict"
        return changes

    def corrections(self, data: TableSource, before: TableSource) -> Changes:
        changes = query_correction(self.query, data, before)
        changes |= column_corrections({"effects_from": self.effects_from}, data, before, True)
        was_about = (data.name_now(v.name, before) for v in (before.response, *before.predictors))
        if self.line and [*was_about] != [v.name for v in (data.response, *data.predictors)]:
            changes["line"] = ()
        usual = _usual_model(data).id
        if why_unsuited(self.model, data) and self.model.id != usual:
            return changes | {"model": usual}
        of_classes = takes_as_classes(self.model, data.response)
        changes |= member_corrections(self.model, partial(suits, has_classes=of_classes))
        changes |= self.model.clamp_complexity(training_rows(data, self.holdout))
        return changes | self.view_fallback(data)

    def _tools(self, data: TableSource) -> dict[str, str]:
        if (
            self.view != "fit"
            or self.model.has(Capability.CONTINGENCY_TABLE)
            or [p.levels for p in data.predictors] != [None]
        ):
            return {}
        is_rate = self.model.has(Capability.EXPOSURE) and data.exposure
        if self.predicts_classes(data) or is_rate or data.numeric:
            return {"predict": TOOLS["predict"]}
        return TOOLS


def _could_suit(model: Model, data: TableSource) -> bool:
    """Logistic regression is offered for many classes too, since a positive class cures that."""
    return takes_as_classes(model, data.response) or not why_unsuited(model, data)


def _usual_model(data: TableSource) -> type[Model]:
    if holds_classes(data.response):
        return Logistic if data.response.distinct <= 2 else Tree
    return Poisson if data.exposure else Linear
