"""The settings of the Regression study, and its run."""

from collections.abc import Collection
from functools import partial
from typing import Annotated, Any

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.problem import training_rows
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableData
from learnscope.engine.data.tables.roles import holds_classes
from learnscope.engine.models.base import Model, suits
from learnscope.engine.models.capabilities import HasInference, HasNodes, HasPenalty
from learnscope.engine.models.linear.models import Linear, Logistic, Poisson
from learnscope.engine.models.registry import MODELS
from learnscope.engine.models.trees.model import Tree
from learnscope.engine.runtime.progress import Run, Stage
from learnscope.engine.settings.base import Changes, Nested, touches
from learnscope.engine.settings.fields import (
    HIDDEN,
    Choice,
    Name,
    Number,
    Offer,
    Place,
    RowValues,
    Several,
)
from learnscope.engine.studies.base import HoldoutSetting, Predictions, SeedSetting, view_choice
from learnscope.engine.studies.common.corrections import (
    column_corrections,
    member_corrections,
    query_correction,
)
from learnscope.engine.studies.common.path_plots import path_offers
from learnscope.engine.studies.common.running import is_heavy, stoppable
from learnscope.engine.studies.common.table_study import TableStudy
from learnscope.engine.studies.regression.analysis import analyse, takes_as_classes, why_unsuited
from learnscope.engine.studies.regression.curves import RESIDUALS
from learnscope.engine.studies.regression.editing import TOOLS
from learnscope.engine.studies.regression.effects import MOST_EFFECTS
from learnscope.engine.studies.regression.views import VIEWS, run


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
        Several(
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

    def run(self, data: Source) -> Run:
        assert isinstance(data, TableData)
        self.check_view(data)
        if len(self.line) == 1:
            raise InputError(_("Give two numbers, w₀ and w₁."), "line")
        return stoppable(run(self, data), is_heavy(data, self.model, splits=bool(self.holdout)))

    def predicts_classes(self, data: Source) -> bool:
        assert isinstance(data, TableData)
        return takes_as_classes(self.model, data.response) and not self.model.models_cells

    def has_test_rows(self, data: Source) -> bool:
        assert isinstance(data, TableData)
        is_split = data.has_labelled_test if data.test else bool(self.holdout)
        return is_split and not self.model.models_cells

    def predictions(self, data: Source) -> Stage[Predictions]:
        assert isinstance(data, TableData)
        analysis = yield from analyse(data, self.model, self.holdout, self.seed)
        problem = analysis.problem
        part, found, rows = problem.train, analysis.train, _("its training rows")
        if problem.test and analysis.test:
            part, found = problem.test, analysis.test
            rows = _("{count:,} test rows").format(count=len(part))
        predicted = found.means if found.winner is None else found.winner
        return Predictions.where_known(
            self.model.full_name, rows, part.y, predicted, problem.classes, found.shares
        )

    def tool_for(self, data: TableData) -> str:
        """The tool in effect, which is none where there is no plot for it."""
        tools = self._tools(data)
        return self.tool if self.tool in tools else next(iter(tools), "")

    def view_conditions(self, data: Source) -> dict[str, bool]:
        assert isinstance(data, TableData)
        model = self.model
        return {
            "tree": HasNodes in model.capabilities,
            "path": HasPenalty in model.capabilities,
            "effects": len(data.predictors) > 1 and not model.models_cells,
            "compare": HasInference in model.capabilities and bool(model.path.field),
            "diagnostics": HasInference in model.capabilities or not self.predicts_classes(data),
        }

    def offers(self, data: Source) -> dict[str, Offer]:
        assert isinstance(data, TableData)
        model, names = self.model, [each.name for each in data.predictors]
        suited = {
            name: kind.title
            for name, kind in MODELS.items()
            if name == model.id or _could_suit(kind(), data)
        }
        is_curve = self.view == "fit" and len(names) == 1 and not model.models_cells
        has_classes = self.predicts_classes(data)
        return {
            **path_offers(model, training_rows(data, self.holdout)),
            "model": Offer(options=suited),
            "view": Offer(options=self.offered_views(data)),
            "tool": Offer(options=self._tools(data), automatic=self.tool_for(data)),
            "line": Offer(hidden=self.tool_for(data) != "line"),
            "residuals": Offer(hidden=not is_curve or has_classes),
            "effects_from": Offer(
                options={name: name for name in names},
                automatic=next(iter(names), ""),
                hidden=self.view != "effects" or len(names) <= MOST_EFFECTS,
            ),
            "query": Offer(
                parts=tuple((each.name, each.levels) for each in data.predictors),
                hidden=model.models_cells or self.view not in {"fit", "effects"},
            ),
            "level": Offer(hidden=HasInference not in model.capabilities),
            "holdout": Offer(hidden=model.models_cells or data.test is not None),
            "seed": Offer(hidden=not self.holdout),
            "positive": Offer(place=Place.DATA) if has_classes else HIDDEN,
            "exposure": Offer(place=Place.DATA) if model.takes_exposure else HIDDEN,
            "model.metric": Offer(place=Place.MORE),
        }

    def dependent_changes(self, changed: Collection[str]) -> Changes:
        # Another fit is another tree, in which the picked node means nothing.
        changes: dict[str, Any] = {"node": 0} if self.node and {*changed} - {"node", "view"} else {}
        return changes | ({"tool": "line"} if "line" in changed and self.line else {})

    def defaults_for(self, data: Source, changed: Collection[str]) -> Changes:
        assert isinstance(data, TableData)
        changes = {"model": _usual_model(data).id} if touches("data", changed) else {}
        if "data" in changed:
            changes["tool"] = "move" if data.id == self.example else "predict"
        return changes

    def corrections(self, data: Source, before: Source) -> Changes:
        assert isinstance(data, TableData)
        assert isinstance(before, TableData)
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
        changes |= self.model.fitted_to(training_rows(data, self.holdout))
        return changes | self.view_fallback(data)

    def _tools(self, data: TableData) -> dict[str, str]:
        if (
            self.view != "fit"
            or self.model.models_cells
            or [p.levels for p in data.predictors] != [None]
        ):
            return {}
        is_rate = self.model.takes_exposure and data.exposure
        if self.predicts_classes(data) or is_rate or data.numeric:
            return {"predict": TOOLS["predict"]}
        return TOOLS


def _could_suit(model: Model, data: TableData) -> bool:
    """Logistic regression is offered for many classes too, since a positive class cures that."""
    return takes_as_classes(model, data.response) or not why_unsuited(model, data)


def _usual_model(data: TableData) -> type[Model]:
    if holds_classes(data.response):
        return Logistic if data.response.distinct <= 2 else Tree
    return Poisson if data.exposure else Linear
