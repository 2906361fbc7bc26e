"""The run of the KNN study: what each view computes, coarsely at first, and then shows."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.cache import holds
from engine.data.book import BookSample
from engine.i18n import N_, _
from engine.marks import Mark
from engine.models.base import Steps
from engine.progress import Run, Stage
from engine.results import Column, Facet, Note, Plot, Result, Table, Value
from engine.studies.knn import editing, plots
from engine.studies.knn.errors import Errors, errors_along
from engine.studies.knn.probe import Probe
from engine.studies.knn.scene import Scene, VoteMap, vote_map
from engine.studies.knn.stability import Stability, rounds, stability
from engine.studies.paths import step_name

if TYPE_CHECKING:
    from engine.studies.knn.study import KnnStudy

VIEWS = {
    "boundary": N_("Boundary"),
    "compare": N_("Side by side"),
    "stability": N_("Many training sets"),
}
# Votes are kept for this many values of K around the current one, so that moving K is a look-up.
_WINDOW = 256


class _Detail(NamedTuple):
    """The nodes along each side of the grids: for votes, test error and the Bayes boundary."""

    votes: int
    population: int
    bayes: int


_COARSE, _FINE = _Detail(48, 32, 48), _Detail(300, 200, 160)


@dataclass(frozen=True)
class Views:
    settings: "KnnStudy"
    scene: Scene

    def run(self) -> Run:
        if not self.scene.rows:
            yield self._empty
        elif self.settings.view == "stability":
            yield from self._run_stability()
        else:
            yield from self._run_maps()

    @property
    def _step(self) -> int:
        return self.settings.model.complexity

    @property
    def _path(self) -> range:
        return range(self.scene.model.path.least, self.scene.model.most(self.scene.rows) + 1)

    @property
    def _window(self) -> range:
        start = self._path.index(self._step) // _WINDOW * _WINDOW
        return self._path[start : start + _WINDOW]

    def _run_maps(self) -> Run:
        settings, scene = self.settings, self.scene
        steps: Steps = self._window
        needed_now: Steps = (self._step,)
        if settings.view == "compare":
            settings.model.check(settings.compare, scene.rows, "compare")
            steps = tuple(sorted({*settings.compare})) or settings.model.examples(scene.rows)
            needed_now = steps
        shares = settings.shading == "share"
        passes = [(needed_now, _COARSE), (steps, _FINE)]
        for wanted, detail in passes[holds(vote_map, scene, steps, _FINE.votes, shares) :]:
            votes = yield from vote_map(scene, wanted, detail.votes, shares)
            errors = yield from self._errors(detail)
            yield partial(self._show_maps, votes, errors, detail)

    def _errors(self, detail: _Detail) -> Stage[Errors]:
        return errors_along(self.scene, self._path, self.settings.test_points, detail.population)

    def _run_stability(self) -> Run:
        scene, population = self.scene, self.scene.sample.population
        assert population is not None
        steps = tuple(sorted({*self._window, *scene.model.ladder(scene.rows)}))
        for sets in rounds(self.settings.sets):
            detail = _FINE if sets == self.settings.sets else _COARSE
            study = yield from stability(scene, population, steps, sets)
            errors = yield from self._errors(detail)
            yield partial(self._show_stability, study, errors)

    def _empty(self) -> Result:
        plot = self._canvas(_("Click to add points"), plots.training_points(self.scene))
        values = [Value("rows", _("Training points"), 0)]
        return Result(values, [plot], notes=[Note(_("There are no points to learn from yet."))])

    def _canvas(self, title: str, marks: list[Mark]) -> Plot:
        grab = partial(editing.grab, self.scene, self.settings.tool)
        return plots.canvas(self.scene, "boundary", title, marks, grab=grab)

    def _show_maps(self, votes: VoteMap, errors: Errors, detail: _Detail) -> Result:
        settings, scene, path = self.settings, self.scene, self.scene.model.path
        point = np.array(settings.query or scene.frame.nodes().mean(axis=0).round(2))
        probe = Probe.at(scene, point, self._step)
        bayes = plots.bayes(scene, detail.bayes)
        if settings.view == "compare":
            facets = [
                Facet(step_name(path, step), plots.decisions(scene, votes, step, width=1))
                for step in votes.steps
            ]
            marks = [*bayes, *plots.training_points(scene, 4.5)]
            main = plots.canvas(scene, "compare", _("From flexible to smooth"), marks, facets)
            tables = [self._errors_table(errors, votes.steps)]
        else:
            marks = [
                *plots.decisions(scene, votes, self._step),
                *bayes,
                *plots.training_points(scene),
            ]
            marks += probe.marks() if settings.show_probe else []
            title = _("{data}, {step}").format(
                data=_(scene.data.title), step=step_name(path, self._step)
            )
            main, tables = self._canvas(title, marks), probe.tables()
        curves = plots.error_curves(
            path, errors, self._step, settings.test_points, settings.axis == "1/k"
        )
        values = self._values(errors) + ([probe.value()] if settings.view == "boundary" else [])
        return Result(values, [main, curves], tables, self._notes())

    def _show_stability(self, study: Stability, errors: Errors) -> Result:
        scene, path, row = self.scene, self.scene.model.path, study.steps.index(self._step)
        parts = {
            _("Bias"): study.bias,
            _("+ variance that adds error"): study.added,
            _("− variance that removes error"): study.removed,
            _("= disagreement with the Bayes class"): study.disagreement,
            _("All variance"): study.variance,
        }
        title = _("{step}, over the population").format(step=step_name(path, self._step))
        rates = Column("rate", _("Rate"), [rate[row] for rate in parts.values()], 3)
        table = Table("zero_one", title, [Column("part", _("Part"), list(parts)), rates])
        overlay = plots.overlay(scene, study, self._step, plots.bayes(scene, _FINE.bayes))
        curves = plots.decomposition(path, study, self._step)
        return Result(self._values(errors), [overlay, curves], [table], self._notes())

    def _values(self, errors: Errors) -> list[Value]:
        path, row, test_set = self.scene.model.path, errors.steps.index(self._step), errors.test_set
        unknown = "" if test_set else _("Hand-placed points have no population to test on.")
        values = [
            Value(path.field, _(path.label), self._step),
            Value(
                "test_error",
                _("Test error"),
                None if errors.test is None else errors.test[row],
                help=unknown,
            ),
            Value("train_error", _("Training error"), errors.train[row]),
            Value(
                "bayes_error",
                _("Bayes error"),
                test_set.bayes_error if test_set else None,
                help=unknown,
            ),
            Value(
                f"best_{path.field}",
                _("Best {name}").format(name=_(path.label)),
                errors.best,
                help=unknown,
            ),
            Value("rows", _("Training points"), self.scene.rows, headline=False),
        ]
        if test_set and test_set.simulated_bayes_error is not None:
            simulated = test_set.simulated_bayes_error
            values.append(
                Value("simulated_bayes_error", _("Simulated Bayes error"), simulated, digits=7)
            )
        return values

    def _errors_table(self, errors: Errors, steps: Steps) -> Table:
        path, rows = self.scene.model.path, [errors.steps.index(step) for step in steps]
        columns = [
            Column(path.field, _(path.label), steps),
            Column("train_error", _("Training error"), errors.train[rows], 3),
        ]
        if errors.test is not None:
            columns.append(Column("test_error", _("Test error"), errors.test[rows], 3))
        return Table("compared", _("Errors of the fits shown"), columns)

    def _notes(self) -> list[Note]:
        if self.scene.sample.population is None:
            return [Note(_("Hand-placed points have no population, so there is no test error."))]
        notes = []
        if self.settings.test_points == "uniform":
            text = _(
                "These errors are low because test points drawn uniformly from the lattice "
                "include its empty, easy corners."
            )
            notes.append(Note(text))
        if self.settings.test_points != "population" and not isinstance(
            self.scene.data, BookSample
        ):
            text = _(
                "This is not the book’s sample, so the numbers will differ from the printed ones."
            )
            notes.append(Note(text, {"download": _("Download"), "open": _("Open…")}))
        return notes
