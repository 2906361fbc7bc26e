"""The run of the Resampling study: what each view computes."""

import time
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.evaluation import selection
from learnscope.engine.evaluation.estimate import Estimate, cached_estimating, check, estimate
from learnscope.engine.evaluation.scores import Score, measures_for
from learnscope.engine.models.base import Model, Steps, check_suits, check_work
from learnscope.engine.models.baseline import Baseline
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.registry import MODELS
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import LazyResult, Progress, Run, Task, shown_by
from learnscope.engine.runtime.threads import parallel_map
from learnscope.engine.studies.base import LabelledPredictions
from learnscope.engine.studies.resampling import (
    choice_views,
    compare_view,
    estimate_view,
    judging,
    suiting,
)
from learnscope.engine.studies.resampling.setup import Setup
from learnscope.engine.studies.resampling.split_fit import FINE, SplitFit
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.factory import whole_scene

if TYPE_CHECKING:
    from learnscope.engine.studies.resampling.study import Resampling

VIEWS = {
    "estimate": N_("Estimate"),
    "choose": N_("Choose"),
    "nested": N_("Nested"),
    "learning": N_("Learning curve"),
    "compare": N_("Compare models"),
    "judge": N_("Judge the methods"),
}
_LONGEST_CURVE = 50
# Any sooner, a picture with no scores would only flicker.
_SECONDS_TO_WAIT = 0.15


@dataclass(frozen=True)
class Views:
    settings: "Resampling"
    data: Source

    def run(self) -> Run:
        yield from {
            "estimate": self._estimate,
            "choose": self._choose,
            "nested": self._nested,
            "learning": self._learning,
            "compare": self._compare,
            "judge": self._judge,
        }[self.settings.view](self._setup)

    def predictions(self) -> Task[LabelledPredictions]:
        setup, model = self._setup, self.settings.model
        pool = setup.pool
        found = yield from estimate(pool, model, setup.scheme, setup.score, (model.complexity,))
        is_biased = setup.scheme.method == "loo" and found.guess.probabilities is not None
        notes = [Note(_("A pooled AUC is biased low."))] if is_biased else []
        return LabelledPredictions.out_of_fold(
            model.full_name, pool, found.rows, found.guess.at(0), notes
        )

    @cached_property
    def _scene(self) -> Scene:
        model, data = self.settings.model, self.data
        of_classes = suiting.as_classes(model, data)
        check_suits(model, of_classes, "model")
        return whole_scene(data, self.settings.seed, of_classes)

    @cached_property
    def _setup(self) -> Setup:
        settings, data = self.settings, self.data
        pool, scheme = self._scene.resampling_data, settings.scheme
        classes, how_taken = pool.rows.classes, suiting.how_taken(settings.model, data)
        scheme.check(len(pool))
        settings.model.check(scheme.fewest_training(len(pool)))
        known = measures_for(bool(classes))
        if settings.measure not in {"auto", *known}:
            message = _("For this response the measures are: {names}.")
            message = f"{how_taken} {message.format(names=', '.join(known))}"
            raise InputError(message.lstrip(), "measure")
        name = settings.measure if settings.measure in known else next(iter(known))
        notes = self._scene.notes() if isinstance(data, TableSource) else []
        notes += [Note(how_taken)] if how_taken and not classes else []
        score = Score(name, len(classes), data.positive_class(classes, pool.y))
        return Setup(pool, scheme, score, tuple(notes))

    def _estimate(self, setup: Setup) -> Run:
        pool, scheme, model = setup.pool, setup.scheme, self.settings.model
        asked = pool, model, scheme, setup.score, (model.complexity,)
        check(*asked)
        chosen = min(self.settings.split, scheme.count(len(pool)))
        fit = SplitFit(self._scene, pool, model, scheme, chosen)
        show = partial(estimate_view.show, setup, fit.scene.class_labels, chosen)

        def drafts() -> Run:
            rough = partial(show, (yield from fit.first_plot()))
            found = yield from shown_by(cached_estimating(*asked), rough)
            yield partial(rough, found)
            yield partial(show, (yield from fit.plot(FINE)), found)

        return _meanwhile(lambda: show(fit.plot_of([]), Estimate.of_nothing()), drafts())

    def _choose(self, setup: Setup) -> Run:
        model, steps = self.settings.model, self._steps
        show = partial(choice_views.choose, setup, model, steps)
        estimating = cached_estimating(setup.pool, self._start, setup.scheme, setup.score, steps)
        yield partial(show, (yield from shown_by(estimating, show)))

    def _nested(self, setup: Setup) -> Run:
        asked = setup.pool, self._start, setup.scheme, setup.score, self._steps
        honest = yield from selection.nested(*asked)
        found = yield from estimate(*asked)
        yield partial(choice_views.nest, setup, self.settings.model, found, honest)

    def _learning(self, setup: Setup) -> Run:
        model = self.settings.model
        curve = yield from selection.learning(setup.pool, model, setup.scheme, setup.score)
        yield partial(choice_views.learn, setup, model, curve)

    def _compare(self, setup: Setup) -> Run:
        own, fewest, found = self.settings.model, setup.scheme.fewest_training(len(setup.pool)), {}
        rivals = [MODELS[name]().within(fewest) for name in self.settings.rivals_on(self.data)]
        for model in [own, Baseline(), *rivals]:
            if model.full_name in found:
                continue
            yield from model.prepare()
            try:
                suiting.check_rival(model, own, self.data)
                found[model.full_name] = yield from estimate(
                    setup.pool, model, setup.scheme, setup.score, (model.complexity,)
                )
            except InputError as error:
                raise (error if model is own else InputError(error.message, "rivals")) from None
            if model is not own:
                yield partial(compare_view.show, setup, dict(found))

    def _judge(self, setup: Setup) -> Run:
        model, count = self.settings.model, self.settings.experiments
        scene, scheme = self._scene, replace(setup.scheme, method="kfold")
        fits = (
            max(judging.fits(scheme, 1 if model.has(Capability.LEAVE_ONE_OUT) else scene.rows))
            * model.size
        )
        check_work(fits, setup.pool.rows.x.size, "data.size")
        check_work(count * fits, setup.pool.rows.x.size, "experiments")
        outcomes = []
        for run in parallel_map(
            map(partial(judging.experiment, scene, model, scheme), range(count)), count
        ):
            outcomes.append((yield from run))
            yield partial(judging.show, scene, scheme, outcomes, len(outcomes))

    @property
    def _start(self) -> Model:
        """The model at the start of its path, so that one estimate serves every complexity."""
        return self.settings.model.at(self.settings.model.path.minimum)

    @property
    def _steps(self) -> Steps:
        model, setup = self.settings.model, self._setup
        steps = model.every_step(setup.scheme.fewest_training(len(setup.pool)))
        return tuple(steps[: max(_LONGEST_CURVE, steps.index(model.complexity) + 1)])


def _meanwhile(first: LazyResult, run: Run) -> Run:
    """The run, with a `first` draft if it is slow to give one of its own."""
    due = time.perf_counter() + _SECONDS_TO_WAIT
    for step in run:
        if is_late := isinstance(step, Progress) and time.perf_counter() > due:
            yield first
        yield step
        if is_late or not isinstance(step, Progress):
            break
    yield from run
