"""The run of the KNN study: what each view computes, coarsely at first, and then shows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from learnscope.engine.core.i18n import N_, _
from learnscope.engine.models.base import Steps, check_work
from learnscope.engine.models.capabilities import HasWarnings
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.results.result import Facet, Layout, Note, Plot, Result, Table, Value
from learnscope.engine.runtime.cache import is_cached
from learnscope.engine.runtime.progress import Run, Task
from learnscope.engine.studies.knn import plots, tables
from learnscope.engine.studies.knn.errors import Errors, errors_along
from learnscope.engine.studies.knn.learner import Learner, VoteMap, predicted, vote_map
from learnscope.engine.studies.knn.probe import Probe
from learnscope.engine.studies.knn.stability import Stability, rounds, stability
from learnscope.engine.studies.scenes.base import Scene, Unseen
from learnscope.engine.studies.scenes.canvas import canvas, training_points

if TYPE_CHECKING:
    from learnscope.engine.studies.knn.study import KnnStudy

VIEWS = {
    "boundary": N_("Boundary"),
    "compare": N_("Side by side"),
    "stability": N_("Many training sets"),
    "predictions": N_("Predictions"),
}
# Up to this many rows, the error curve covers every K.
_SMALL = 1_000
# Votes are kept for this many values of K around the current one, so that moving K is a look-up.
_WINDOW, _LARGE_WINDOW = 256, 50


class _Detail(NamedTuple):
    """Nodes along each side of the grids, and the most distances that a map of votes may take."""

    votes: int
    errors: int | None
    bayes: int
    budget: float


_COARSE, _FINE = _Detail(48, 32, 48, 2e7), _Detail(300, None, 160, 4e8)


@dataclass(frozen=True)
class Views:
    settings: "KnnStudy"
    learner: Learner

    @property
    def scene(self) -> Scene:
        return self.learner.scene

    def run(self) -> Run:
        if not self.scene.rows:
            yield self._show_empty
        elif self.settings.view == "stability":
            yield from self._run_stability()
        elif self.settings.view == "predictions":
            rows, votes = yield from predicted(self.learner, self._step)
            yield partial(self._show_predictions, rows, votes, (yield from self._errors(_FINE)))
        else:
            yield from self._run_maps()

    @property
    def _step(self) -> float:
        return self.settings.model.complexity

    @property
    def _all_steps(self) -> Steps:
        return self.settings.model.every_step(self.scene.rows)

    @property
    def _window(self) -> Steps:
        if not self.learner.model.path.is_shared:
            return (self._step,)
        size = _WINDOW if self.scene.rows <= _SMALL else _LARGE_WINDOW
        start = self._all_steps.index(self._step) // size * size
        return self._all_steps[start : start + size]

    @property
    def _compared(self) -> Steps:
        model, rows = self.settings.model, self.scene.rows
        chosen = model.checked(self.settings.compare, rows, "compare")
        return tuple(sorted(chosen)) or model.examples(rows)

    @property
    def _model_name(self) -> str:
        model = self.settings.model
        return model.name_at(self._step) if self.settings.counts_neighbours else model.full_name

    def _errors(self, detail: _Detail) -> Task[Errors]:
        steps = self._all_steps
        shown = self._compared if self.settings.view == "compare" else ()
        if len(steps) > _SMALL:
            steps = steps[: steps.index(max([self._window[-1], *shown])) + 1]
        if any(step not in steps for step in shown):
            steps = tuple(sorted({*steps, *shown}))
        return errors_along(self.learner.unsliced(), steps, detail.errors)

    def _nodes(self, detail: _Detail, steps: Steps) -> int:
        return min(
            detail.votes,
            max(int((detail.budget / self.learner.cost(steps)) ** 0.5), detail.votes // 4),
        )

    def _run_maps(self) -> Run:
        scene, shares = self.scene, self.settings.shading == "share"
        scene.locate(self.settings.query)
        compares = self.settings.view == "compare"
        steps = self._compared if compares else self._window
        passes = [(steps if compares else (self._step,), _COARSE), (steps, _FINE)]
        yield from self.learner.fitting(steps)
        if is_cached(vote_map, self.learner, steps, self._nodes(_FINE, steps), shares):
            del passes[0]
        for wanted, detail in passes:
            yield from self.learner.fitting(wanted)
            votes = yield from vote_map(self.learner, wanted, self._nodes(detail, wanted), shares)
            errors = yield from self._errors(detail)
            yield partial(
                self._show_compared if compares else self._show_map, votes, errors, detail
            )

    def _run_stability(self) -> Run:
        scene = self.scene
        steps = tuple(sorted({*self._window, *self.learner.model.grid(scene.rows)}))
        fits = self.settings.sets * self.learner.model.at(steps[-1]).size
        check_work(fits, scene.training.x.size, "sets")
        for sets in rounds(self.settings.sets):
            study = yield from stability(self.learner, steps, sets)
            errors = yield from self._errors(_FINE if sets == self.settings.sets else _COARSE)
            yield partial(self._show_stability, study, errors)

    def _show_empty(self) -> Result:
        scene, grab = self.scene, self.scene.grab(self.settings.tool, ())
        marks = training_points(scene)
        plot = canvas(scene, "boundary", scene.picture.title, marks, grab=grab)
        plot = replace(plot, hint=_("Click to add points."))
        values = [Value("rows", _("Training rows"), 0)]
        return Result(values, [plot], notes=[Note(_("There are no points to learn from yet."))])

    def _show_map(self, votes: VoteMap, errors: Errors, detail: _Detail) -> Result:
        settings, scene = self.settings, self.scene
        probe = Probe.at(
            scene, scene.locate(settings.query), settings.model, self.learner.fit(votes.steps)
        )
        marks = [
            *plots.decisions(scene, settings.model, votes, self._step),
            *scene.truth(detail.bayes),
            *training_points(scene),
            *(probe.marks() if settings.show_probe else []),
        ]
        title = f"{scene.picture.title}, {self._model_name}"
        grab = scene.grab(settings.tool, settings.query)
        main = canvas(scene, "boundary", title, marks, grab=grab)
        return self._result(errors, [main, self._curves(errors)], probe.tables(), probe.value())

    def _show_compared(self, votes: VoteMap, errors: Errors, detail: _Detail) -> Result:
        scene, model, path = self.scene, self.learner.model, self.learner.model.path
        facets = [
            Facet(model.name_at(step), plots.decisions(scene, model, votes, step, width=1))
            for step in votes.steps
        ]
        bayes = scene.truth(detail.bayes)
        marks = [*bayes, *training_points(scene, 0.65)]
        if not path.is_flexibility:
            title = _("From few members to many")
        elif path.larger_is_flexible:
            title = _("From smooth to flexible")
        else:
            title = _("From flexible to smooth")
        main = canvas(scene, "compare", title, marks, facets)
        compared = tables.compared(path, errors, votes.steps)
        return self._result(errors, [main, self._curves(errors)], [compared])

    def _show_stability(self, study: Stability, errors: Errors) -> Result:
        scene = self.scene
        bayes = scene.truth(_FINE.bayes)
        shown = [
            plots.overlay(scene, self.learner.model, study, self._step, bayes),
            plots.decomposition(self.learner.model, study, self._step),
        ]
        return self._result(errors, shown, [tables.zero_one(self.learner.model, study, self._step)])

    def _show_predictions(self, rows: Unseen, votes: Predictions, errors: Errors) -> Result:
        plot = plots.predictions(self.scene, rows, votes.values[0])
        table = tables.predictions(self.learner.model, self.scene.classes, rows, votes)
        return self._result(errors, [plot], [table])

    def _curves(self, errors: Errors) -> Plot:
        model = self.learner.model
        reciprocal = self.settings.axis == "1/k" and self.settings.counts_neighbours
        plot = plots.error_curves(model, errors, self._step, self.scene.tested_on, reciprocal)
        if (last := errors.steps[-1]) >= self._all_steps[-1]:
            return plot
        caption = _("Computed up to {step}, of {most:,}.")
        return replace(
            plot, caption=caption.format(step=model.name_at(last), most=self._all_steps[-1])
        )

    def _result(
        self, errors: Errors, shown: list[Plot], listed: list[Table], *more: Value
    ) -> Result:
        values = [*tables.headline(self.scene, self.learner.model, errors, self._step), *more]
        layout = Layout.TABLES_BESIDE if len(shown) > 1 else Layout.TABLES_BELOW
        fit = self.learner.fit(self._window)
        warnings = fit.warnings(self._step) if isinstance(fit, HasWarnings) else []
        return Result(values, shown, listed, [*map(Note, warnings), *self.scene.notes()], layout)
