"""The settings of the KNN study."""

from typing import Annotated, ClassVar

from learnscope.engine.core.i18n import N_
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.neighbours.model import Knn
from learnscope.engine.models.registry import CLASSIFIERS
from learnscope.engine.settings.base import Nested
from learnscope.engine.settings.fields import Choice, Flag, ListOf, Number, Place
from learnscope.engine.studies.base import (
    view_choice,
)
from learnscope.engine.studies.scenes.editing import TOOLS
from learnscope.engine.studies.scenes.lattice import TEST_POINTS
from learnscope.engine.studies.scenes.study import SceneStudy

_VIEWS = {
    "boundary": N_("Boundary"),
    "working": N_("Working"),
    "compare": N_("Side by side"),
    "stability": N_("Many training sets"),
    "predictions": N_("Predictions"),
}


class KnnSettings(SceneStudy):
    """The classifier, where it is tested, and how its decision regions are drawn."""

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
    view: Annotated[str, view_choice(_VIEWS)] = "boundary"

    @property
    def counts_neighbours(self) -> bool:
        """Whether the model's complexity is a K."""
        return self.model.has(Capability.NEIGHBOURS)
