"""The settings of the Regression study."""

from typing import Annotated

from learnscope.engine.core.i18n import N_
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.linear.models import Linear
from learnscope.engine.models.registry import MODELS
from learnscope.engine.settings.base import Nested
from learnscope.engine.settings.fields import (
    Choice,
    Flag,
    ListOf,
    Name,
    Number,
    Place,
    RowValues,
    Text,
)
from learnscope.engine.studies.base import (
    HoldoutSetting,
    SeedSetting,
    view_choice,
)
from learnscope.engine.studies.common.bootstrap_settings import (
    USUAL_SAMPLES,
    LevelSetting,
    SamplesSetting,
    ShownSetting,
)
from learnscope.engine.studies.common.response import takes_as_classes
from learnscope.engine.studies.common.table_study import TableStudy
from learnscope.engine.studies.regression.curves import RESIDUALS
from learnscope.engine.studies.regression.editing import TOOLS
from learnscope.engine.studies.regression.units import unit_of

VIEWS = {
    "fit": N_("Fit"),
    "tree": N_("Tree"),
    "working": N_("Working"),
    "path": N_("Path"),
    "effects": N_("Effects"),
    "importance": N_("Importance"),
    "compare": N_("Compare"),
    "diagnostics": N_("Diagnostics"),
    "bootstrap": N_("Bootstrap"),
    "rows": N_("Rows"),
}
EFFECTS = {"dependence": N_("Partial dependence"), "slice": N_("Slice at one row")}


class RegressionSettings(TableStudy):
    """What the user chooses, and what follows from that without fitting anything."""

    model: Annotated[
        Model, Nested(N_("Model"), MODELS, help=N_("What is fitted."), place=Place.MODEL)
    ] = Linear()
    against: Annotated[
        str,
        Text(
            N_("Test against"),
            help=N_(
                "A formula with fewer or more terms, such as y ~ a. "
                "Put “;” between several. Leave it empty to test each term."
            ),
            place=Place.MODEL,
        ),
    ] = ""
    holdout: HoldoutSetting = 0.0
    residuals: Annotated[
        str,
        Choice(
            N_("Residuals"), RESIDUALS, help=N_("How the residuals are drawn."), place=Place.PLOTS
        ),
    ] = "segments"
    effects: Annotated[
        str,
        Choice(
            N_("Effects"),
            {"auto": N_("Automatic"), **EFFECTS},
            help=N_(
                "Average the prediction over the rows, or hold the other predictors at one row. "
                "Automatic is the slice if it has confidence bands or you have typed a row."
            ),
            place=Place.TOOLBAR,
        ),
    ] = "auto"
    effects_from: Annotated[
        str,
        Name(
            N_("Starting at"),
            help=N_("The first predictor whose effect is drawn."),
            place=Place.PLOTS,
        ),
    ] = ""
    effects_by: Annotated[
        str,
        Name(
            N_("Lines by"),
            help=N_(
                "The predictor whose values each get a line. "
                "Automatic takes one that interacts in the formula."
            ),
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
            placeholder="β₀, β₁",
            help=N_("The intercept and slope of a line of your own. You can drag it on the plot."),
            place=Place.PLOTS,
        ),
    ] = ()
    level: LevelSetting = 0.95
    samples: SamplesSetting = USUAL_SAMPLES
    coefficient: Annotated[
        str,
        Name(
            N_("Coefficient"),
            help=N_("The coefficient whose bootstrap histogram is drawn."),
            place=Place.NOWHERE,
        ),
    ] = ""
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
    working: Annotated[
        bool,
        Flag(
            N_("Working"),
            help=N_("Work out a split of the picked node, with the numbers filled in."),
            place=Place.TOOLBAR,
        ),
    ] = False
    candidate: Annotated[
        str,
        Name(
            N_("Candidate"),
            help=N_("The predictor whose split is worked out, if not the best."),
            place=Place.NOWHERE,
        ),
    ] = ""
    seed: SeedSetting = 1
    tool: Annotated[
        str,
        Choice(
            N_("Pointer"), TOOLS, help=N_("What a press on the plot does."), place=Place.TOOLBAR
        ),
    ] = "move"
    shown: ShownSetting = 0
    view: Annotated[str, view_choice(VIEWS)] = "fit"

    def predicts_classes(self, data: TableSource) -> bool:
        model = self.model
        return model.has(Capability.CLASSIFICATION) and takes_as_classes(model, data.response)

    @property
    def effects_shown(self) -> str:
        """One of `EFFECTS`."""
        if self.effects != "auto":
            return self.effects
        return "slice" if self.model.has(Capability.INFERENCE) or any(self.query) else "dependence"

    def tool_for(self, data: TableSource) -> str:
        """The tool in effect, which is none where there is no plot for it."""
        tools = self.available_tools(data)
        return self.tool if self.tool in tools else next(iter(tools), "")

    def available_tools(self, data: TableSource) -> dict[str, str]:
        """The pointer's tools and their titles. They need the fit to one numeric predictor."""
        if (
            self.view != "fit"
            or unit_of(self.model).is_complete
            or [p.levels for p in data.predictors] != [None]
        ):
            return {}
        is_rate = self.model.has(Capability.EXPOSURE) and data.exposure
        if self.predicts_classes(data) or is_rate or data.numeric:
            return {"predict": TOOLS["predict"]}
        if {data.response.name, *data.predictor_levels} & data.expressions.keys():
            # A derived column has no cells of its own to move.
            return {tool: TOOLS[tool] for tool in ("predict", "line")}
        return TOOLS
