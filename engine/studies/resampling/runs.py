"""The run of the Resampling study: what each view computes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.guards import is_table
from learnscope.engine.data.source import Source
from learnscope.engine.data.split_notes import with_split_notes
from learnscope.engine.evaluation.estimate import Estimate
from learnscope.engine.evaluation.estimators import (
    cached_estimate_error,
    check_feasible,
    final_estimate,
)
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.evaluation.leaderboard import score_entries, shown_measures
from learnscope.engine.evaluation.learning_curve import learning_curve
from learnscope.engine.evaluation.measures import Measure, measures_for
from learnscope.engine.evaluation.tuning import grid_for, search_grid
from learnscope.engine.models.base import Model, check_suits, check_work
from learnscope.engine.models.entries import ModelEntry
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Placeholder, Run, Task, shown_by
from learnscope.engine.runtime.threads import parallel_map
from learnscope.engine.studies.base import LabelledPredictions
from learnscope.engine.studies.formula import own_predictors, shared_rows
from learnscope.engine.studies.resampling import (
    choice_views,
    compare_view,
    estimate_view,
    judge_view,
    response,
    rivals,
    tuning_runs,
)
from learnscope.engine.studies.resampling.estimator_simulation import (
    fits_needed,
    simulate_estimators,
)
from learnscope.engine.studies.resampling.settings import ResamplingSettings
from learnscope.engine.studies.resampling.setup import ResamplingSetup, threshold_notes
from learnscope.engine.studies.resampling.split_fit import FINE, SplitFit
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.factory import whole_scene


@dataclass(frozen=True)
class ResamplingRuns:
    """The study on one source of data. Each view has a method that computes and shows it."""

    settings: ResamplingSettings
    source: Source

    def run(self) -> Run:
        model, grid = self.settings.model, self.settings.grid
        views: dict[str, Callable[[ResamplingSetup], Run]] = {
            "estimate": self._estimate,
            "tune": partial(tuning_runs.tune, model, grid),
            "choose": partial(tuning_runs.choose, model),
            "nested": partial(tuning_runs.nested, model, grid),
            "learning": self._learning,
            "compare": self._compare,
            "judge": self._judge,
        }
        yield from views[self.settings.view](self.setup)

    def predictions(self) -> Task[LabelledPredictions]:
        """The model's out-of-fold predictions, for Metrics."""
        setup, model = self.setup, self.settings.model
        estimate = yield from self._estimate_of(model)
        predictions = estimate.predictions.at(0)
        is_biased = setup.scheme.method == "loo" and predictions.probabilities is not None
        notes = [Note(_("A pooled AUC is biased low."))] if is_biased else []
        return LabelledPredictions.out_of_fold(
            model.full_name, setup.data, estimate.rows, predictions, [*notes, *setup.data_notes]
        )

    def tuned(self, entry: ModelEntry, rows: ResamplingData | None = None) -> Task[Model]:
        """The model that the entry's grid and rule choose on these rows, or all training rows."""
        data = rows or self.setup.data
        scheme = self.settings.scheme.sized_for(data.rows)
        scheme.check(len(data))
        grid = grid_for(data, entry.model, entry.grid, scheme)
        search = search_grid(data, grid, scheme, self.setup.measure)
        return grid.model_at((yield from shown_by(search, None)).chosen(entry.tuning))

    @cached_property
    def _scene(self) -> Scene:
        model = self.settings.model
        as_classes = response.as_classes(model, self.source)
        check_suits(model, as_classes, "model")
        return whole_scene(self.source, self.settings.seed, as_classes)

    @cached_property
    def setup(self) -> ResamplingSetup:
        settings, source = self.settings, self.source
        data = self._scene.resampling_data
        scheme = settings.scheme.sized_for(data.rows)
        classes, how_taken = data.rows.classes, response.response_note(settings.model, source)
        scheme.check(len(data))
        settings.model.check(scheme.min_training_size(len(data)))
        known = measures_for(bool(classes))
        if settings.measure not in {"auto", *known}:
            message = _("For this response the measures are: {names}.")
            message = f"{how_taken} {message.format(names=', '.join(known))}"
            raise InputError(message.lstrip(), "measure")
        name = settings.measure if settings.measure in known else next(iter(known))
        measure = Measure(name, len(classes), source.positive_class(classes, data.y))
        notes = with_split_notes(self._scene.notes(), self._scene.data) if source.is_table else []
        notes += [Note(how_taken)] if how_taken and not classes else []
        return ResamplingSetup(data, scheme, measure, tuple(notes))

    def _estimate(self, setup: ResamplingSetup) -> Run:
        data, scheme, model = setup.data, setup.scheme, self.settings.model
        arguments = data, model, scheme, setup.measure, (model.complexity,)
        check_feasible(*arguments)
        chosen = min(self.settings.split, scheme.count(len(data)))
        fit = SplitFit(self._scene, data, model, scheme, chosen)
        setup = replace(setup, data_notes=(*setup.data_notes, *threshold_notes(model)))
        show = partial(estimate_view.show, setup, fit.scene.class_labels, chosen)
        yield Placeholder(lambda: show(fit.plot_of([]), Estimate.empty()))
        show_rough = partial(show, (yield from fit.first_plot()))
        estimate = yield from shown_by(cached_estimate_error(*arguments), show_rough)
        yield partial(show_rough, estimate)
        yield partial(show, (yield from fit.plot(FINE)), estimate)

    def _learning(self, setup: ResamplingSetup) -> Run:
        model = self.settings.model
        curve = yield from learning_curve(setup.data, model, setup.scheme, setup.measure)
        yield partial(choice_views.learning_curve, setup, model, curve)

    def _compare(self, setup: ResamplingSetup) -> Run:
        settings, source = self.settings, self.source
        model, shown = settings.model, shown_measures(setup.scheme, setup.measure)
        if settings.rank_by not in {"auto", *shown}:
            message = _("The leaderboard can be ranked by: {names}.")
            raise InputError(message.format(names=", ".join(shown)), "rank_by")
        others = settings.rivals_on(source)
        setup = self._on_shared_rows(setup, [each.model for each in others])
        entries = rivals.entries_of(model, others, source, setup)
        usual = rivals.without_other_usual(rivals.USUAL_TUNED, model, source)
        actions = rivals.RivalActions(others, bool(settings.rivals), usual)
        show = partial(
            compare_view.show, setup, shown.get(settings.rank_by, setup.measure), actions
        )
        predictors = partial(own_predictors, data=source)
        task = score_entries(setup.data, entries, setup.scheme, setup.measure, others, predictors)
        yield partial(show, (yield from shown_by(task, show, as_placeholders=True)))

    def _on_shared_rows(self, setup: ResamplingSetup, others: list[Model]) -> ResamplingSetup:
        """A rival's formula may read further columns, and every model must have the same rows."""
        source = self.source
        if not is_table(source) or (shared := shared_rows(source, others)) is source:
            return setup
        wider = replace(self, source=shared).setup
        if len(wider.data) == len(setup.data):
            return wider
        text = _("Every model is scored on the {count:,} rows that suit all of their formulas.")
        note = Note(text.format(count=len(wider.data)))
        return replace(wider, data_notes=(note, *wider.data_notes))

    def _judge(self, setup: ResamplingSetup) -> Run:
        model, count = self.settings.model, self.settings.experiments
        scene, scheme = self._scene, replace(setup.scheme, method="kfold")
        loo_fits = 1 if model.has_exact_leave_one_out(setup.data.rows) else scene.rows
        fits = max(fits_needed(scheme, loo_fits)) * model.member_count
        check_work(fits, setup.data.rows.x.size, "data.size")
        check_work(count * fits, setup.data.rows.x.size, "experiments")
        tasks = (simulate_estimators(scene, model, scheme, number) for number in range(count))
        experiments = []
        for task in parallel_map(tasks, count, setup.data.rows.size * model.member_count):
            experiments.append((yield from task))
            yield partial(judge_view.show, scene, scheme, experiments, len(experiments))

    def _estimate_of(self, model: Model) -> Task[Estimate]:
        setup = self.setup
        return final_estimate(setup.data, model, setup.scheme, setup.measure, (model.complexity,))
