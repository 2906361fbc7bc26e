"""What each view of the KNN study shows."""

from dataclasses import dataclass, replace

from learnscope.engine.core.i18n import _
from learnscope.engine.models.capabilities import HasWarnings
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.results.result import Facet, Layout, Note, Plot, Result, Table, Value
from learnscope.engine.studies.knn import plots, tables, working
from learnscope.engine.studies.knn.errors import ErrorCurves
from learnscope.engine.studies.knn.learner import DecisionMap, Learner
from learnscope.engine.studies.knn.probe import Probe
from learnscope.engine.studies.knn.settings import KnnSettings
from learnscope.engine.studies.knn.stability import ZeroOneDecomposition
from learnscope.engine.studies.knn.steps import PathSteps
from learnscope.engine.studies.scenes.base import QueryRows, Scene
from learnscope.engine.studies.scenes.plots import scene_plot, training_points


@dataclass(frozen=True)
class KnnViews:
    """Turns what the run computed into results. `bayes_nodes` is the Bayes boundary's grid size."""

    settings: KnnSettings
    learner: Learner
    steps: PathSteps

    @property
    def scene(self) -> Scene:
        return self.learner.scene

    @property
    def _model_name(self) -> str:
        model = self.settings.model
        return (
            model.with_threshold_named(model.name_at(self.steps.current))
            if self.settings.counts_neighbours
            else model.full_name
        )

    def empty_canvas(self) -> Result:
        """A plot to add points to."""
        scene, grab = self.scene, self.scene.grab(self.settings.tool, ())
        marks = training_points(scene)
        plot = scene_plot(scene, "boundary", scene.projection.title, marks, grab=grab)
        plot = replace(plot, hint=_("Click to add points."))
        values = [Value("rows", _("Training rows"), 0)]
        return Result(values, [plot], notes=[Note(_("There are no points to learn from yet."))])

    def boundary(self, decisions: DecisionMap, errors: ErrorCurves, bayes_nodes: int) -> Result:
        """The decision regions at the current step, with the probe, and the errors or its vote."""
        settings, scene = self.settings, self.scene
        probe = Probe.at(
            scene, scene.locate(settings.query), settings.model, self.learner.fit(decisions.steps)
        )
        marks = [
            *plots.decision_regions(scene, settings.model, decisions, self.steps.current),
            *scene.truth_marks(bayes_nodes),
            *training_points(scene),
            *(probe.marks() if settings.show_probe else []),
        ]
        title = f"{scene.projection.title}, {self._model_name}"
        grab = scene.grab(settings.tool, settings.query)
        main = scene_plot(scene, "boundary", title, marks, grab=grab)
        if settings.view != "working":
            return self._result(errors, [main, self._curves(errors)], probe.tables(), probe.value())
        vote, neighbours, _work = probe.tables()
        result = self._result(
            errors, [main, working.plot(probe)], [neighbours, vote], probe.value()
        )
        return replace(result, layout=Layout.HALVES)

    def side_by_side(self, decisions: DecisionMap, errors: ErrorCurves, bayes_nodes: int) -> Result:
        """The decision regions at several steps."""
        scene, model, path = self.scene, self.learner.model, self.learner.model.path
        facets = [
            Facet(
                model.name_at(step), plots.decision_regions(scene, model, decisions, step, width=1)
            )
            for step in decisions.steps
        ]
        bayes = scene.truth_marks(bayes_nodes)
        marks = [*bayes, *training_points(scene, 0.65)]
        if not path.is_flexibility:
            title = _("From few members to many")
        elif path.larger_is_flexible:
            title = _("From smooth to flexible")
        else:
            title = _("From flexible to smooth")
        main = scene_plot(scene, "compare", title, marks, facets)
        compared = tables.compared(path, errors, decisions.steps)
        return self._result(errors, [main, self._curves(errors)], [compared])

    def many_training_sets(
        self, decomposition: ZeroOneDecomposition, errors: ErrorCurves, bayes_nodes: int
    ) -> Result:
        """The boundaries from many training sets, and their bias and variance."""
        scene = self.scene
        bayes = scene.truth_marks(bayes_nodes)
        shown = [
            plots.overlaid_boundaries(
                scene, self.learner.model, decomposition, self.steps.current, bayes
            ),
            plots.bias_and_variance(self.learner.model, decomposition, self.steps.current),
        ]
        return self._result(
            errors, shown, [tables.zero_one(self.learner.model, decomposition, self.steps.current)]
        )

    def predictions(self, rows: QueryRows, predictions: Predictions, errors: ErrorCurves) -> Result:
        """The predicted class of each row."""
        plot = plots.predictions(self.scene, rows, predictions.values)
        table = tables.predictions(self.learner.model, self.scene.classes, rows, predictions)
        return self._result(errors, [plot], [table])

    def _curves(self, errors: ErrorCurves) -> Plot:
        model = self.learner.model
        reciprocal = self.settings.axis == "1/k" and self.settings.counts_neighbours
        plot = plots.error_curves(
            model, errors, self.steps.current, self.scene.tested_on, reciprocal
        )
        if (last := errors.steps[-1]) >= self.steps.every[-1]:
            return plot
        caption = _("Computed up to {step}, of {most:,}.")
        return replace(
            plot, caption=caption.format(step=model.name_at(last), most=self.steps.every[-1])
        )

    def _result(
        self, errors: ErrorCurves, shown: list[Plot], listed: list[Table], *more: Value
    ) -> Result:
        values = [
            *tables.headline(self.scene, self.learner.model, errors, self.steps.current),
            *more,
        ]
        layout = Layout.TABLES_BESIDE if len(shown) > 1 else Layout.TABLES_BELOW
        fit = self.learner.fit(self.steps.window)
        warnings = fit.warnings(self.steps.current) if isinstance(fit, HasWarnings) else []
        return Result(values, shown, listed, [*self.scene.notes(), *map(Note, warnings)], layout)
