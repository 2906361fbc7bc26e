"""The picture of one split's fit, with its test rows."""

from dataclasses import dataclass, replace

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.folds import ResamplingData, kept_fit
from learnscope.engine.evaluation.splits import ResamplingScheme, Split
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability, prediction_cost
from learnscope.engine.models.predicting import FitAtStep, outputs
from learnscope.engine.models.predictions import Output
from learnscope.engine.results.marks import ColourRole, Line, Mark, Points
from learnscope.engine.results.result import Plot
from learnscope.engine.runtime.cache import cached_task, is_cached
from learnscope.engine.runtime.progress import Task
from learnscope.engine.studies.resampling.split_plots import first_splits
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.plots import (
    class_regions,
    plotted_rows,
    scene_plot,
    training_points,
)

ROUGH, FINE = 36, 110
"""The most nodes along each side of the picture."""


@dataclass(frozen=True)
class SplitFit:
    """The model fitted to the training rows of the `chosen` split, which counts from 1."""

    scene: Scene
    data: ResamplingData
    model: Model
    scheme: ResamplingScheme
    chosen: int

    @property
    def split(self) -> Split:
        return first_splits(self.data, self.scheme)[self.chosen - 1]

    def first_plot(self) -> Task[Plot]:
        """The fine plot if it is at hand, and otherwise a rough one, which is quicker."""
        return self.plot(FINE if is_cached(SplitFit.plot, self, FINE) else ROUGH)

    @cached_task
    def plot(self, nodes: int) -> Task[Plot]:
        """The fit, evaluated on a grid of at most this many nodes a side."""
        scene, plain, split = self.scene, self.model.without_threshold(), self.split
        fit, _seconds = yield from kept_fit(self.data, plain, split.train, split.test)
        voter = FitAtStep(fit, plain.complexity, bool(self.data.rows.classes))
        side = min(nodes, max(int((1e6 / prediction_cost(voter)) ** 0.5), 24))
        grid = scene.projection.frame.sized(*((side, side) if scene.classes else (200, 1)))

        def predict(x: Floats) -> Output:
            return self.model.decide(voter.fit.predict(x, [voter.step]), scene.positive).values[0]

        function = voter if self.model.threshold is None else predict
        predicted = yield from outputs(function, grid.nodes(), self.data.rows, scene.to_model_input)
        if not scene.classes:
            return self.plot_of([Line("fit", grid.x, predicted, colour=ColourRole.FIT)])
        return self.plot_of(class_regions(scene, grid, predicted.reshape(grid.rows, grid.columns)))

    def plot_of(self, fitted: list[Mark]) -> Plot:
        """The rows of the split, over these marks of its fit."""
        scene, rows = self.scene, plotted_rows(self.scene)
        x, y = scene.projection.points[rows[self.split.is_test[rows]]].T
        rings = Points("tested", x, y, size=9, shape="ring", opacity=0.8, label=_("Test rows"))
        title = _("The fit of split {number}").format(number=self.chosen)
        plot = scene_plot(scene, "split-fit", title, [*fitted, *training_points(scene, 0.7), rings])
        caption = _("Other predictors are held typical.") * bool(scene.projection.caption)
        if self.model.has(Capability.EXPOSURE) and self.data.rows.exposure is not None:
            rate = _("The points are counts, and the line is for one unit of exposure.")
            caption = f"{rate} {caption}".rstrip()
        return replace(plot, equal_scales=False, caption=caption)
