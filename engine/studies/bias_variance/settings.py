"""The settings of the bias–variance study."""

from typing import Annotated, ClassVar

from learnscope.engine.core.i18n import N_
from learnscope.engine.data.simulated.curve import FunctionSetting, NoiseSetting
from learnscope.engine.data.simulated.streams import GENERATORS
from learnscope.engine.data.source import Source
from learnscope.engine.models.base import Model
from learnscope.engine.models.linear.polynomial import Polynomial
from learnscope.engine.models.registry import REGRESSORS
from learnscope.engine.settings.base import Nested
from learnscope.engine.settings.fields import (
    Choice,
    ListOf,
    Number,
    Place,
    Playhead,
)
from learnscope.engine.studies.base import SeedSetting, Study, view_choice

VIEWS = {
    "overview": N_("Overview"),
    "sample": N_("One sample"),
    "fits": N_("Sample fits"),
    "bundles": N_("Many fits"),
    "predictions": N_("At x₀"),
    "tradeoff": N_("Trade-off"),
    "across-x": N_("Across x"),
    "terms": N_("Terms"),
}
_FARTHEST = 1e9


class BiasVarianceSettings(Study[Source]):
    """The population, the model, and how many training sets are drawn."""

    uses_data = False
    owned: ClassVar = {"model": ("complexities",)}

    model: Annotated[
        Model,
        Nested(N_("Model"), REGRESSORS, help=N_("What is fitted."), place=Place.MODEL),
    ] = Polynomial(degree=6)
    complexities: Annotated[
        tuple[float, ...],
        ListOf(
            N_("Compare"),
            Number("", 0, 1e12),
            fewest=1,
            most=9,
            help=N_("The complexities that the table and the side-by-side views compare."),
            place=Place.MODEL,
        ),
    ] = (1, 3, 6, 12)
    function: FunctionSetting = "cubic"
    noise: NoiseSetting = 5.0
    n: Annotated[
        int,
        Number(
            N_("Sample size n"),
            2,
            5_000,
            whole=True,
            slider=(15, 1_000),
            log=True,
            help=N_("The number of points in each training set."),
            place=Place.DATA,
        ),
    ] = 100
    x0: Annotated[
        float,
        Number(
            N_("x₀"),
            -_FARTHEST,
            _FARTHEST,
            slider=(-_FARTHEST, _FARTHEST),
            help=N_("Where the table measures the predictions. You can drag it on the plot."),
        ),
    ] = 8.0
    x_min: Annotated[
        float,
        Number(N_("x from"), -_FARTHEST, _FARTHEST, help=N_("The low end of the range of x.")),
    ] = 0.0
    x_max: Annotated[
        float,
        Number(N_("x to"), -_FARTHEST, _FARTHEST, help=N_("The high end of the range of x.")),
    ] = 10.0
    repeats: Annotated[
        int,
        Number(
            N_("Repeats"),
            1,
            1_000_000,
            whole=True,
            slider=(10, 10_000),
            log=True,
            help=N_("How many training sets are drawn."),
        ),
    ] = 500
    generator: Annotated[
        str,
        Choice(
            N_("Generator"), GENERATORS, help=N_("With R’s, a seed gives the same draws as in R.")
        ),
    ] = "numpy"
    seed: SeedSetting = 1
    shown: Annotated[
        int,
        Playhead(
            N_("Samples shown"),
            0,
            1_000_000,
            whole=True,
            next_label=N_("Next sample"),
            help=N_("Use only the first so many training sets. 0 uses them all."),
            place=Place.TOOLBAR,
        ),
    ] = 0
    view: Annotated[str, view_choice(VIEWS)] = "overview"
