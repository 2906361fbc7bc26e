"""The run of the bias–variance study, and how its controls follow one another."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.simulated.formula import formula
from learnscope.engine.data.source import Source
from learnscope.engine.models.registry import REGRESSORS
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Progress, Run
from learnscope.engine.settings.base import Changes
from learnscope.engine.settings.fields import (
    HIDDEN,
    ControlState,
)
from learnscope.engine.studies.base import fallback_note
from learnscope.engine.studies.bias_variance.experiment import run_experiment
from learnscope.engine.studies.bias_variance.settings import BiasVarianceSettings
from learnscope.engine.studies.bias_variance.simulation import SimulationDesign
from learnscope.engine.studies.bias_variance.views import BiasVarianceViews
from learnscope.engine.studies.common.path_plots import path_states

_ONE_NUMBER = (None,)
_MOST_POINTS = 200_000_000
# A replay keeps the axes of this many repeats, so that they hold still from step to step.
_REPEATS_FOR_AXES = 1_000


class BiasVariance(BiasVarianceSettings):
    """Fits one model to many training sets, and splits its error into bias², variance and σ²."""

    def run(self, data: Source) -> Run:
        simulation = self._simulation()
        selected = self.model.complexity
        compared = tuple(dict.fromkeys([*self._complexities, selected]))
        shown = min(self.shown, self.repeats)
        full_run = None
        if shown:
            reference = min(self.repeats, _REPEATS_FOR_AXES)
            for full_run in run_experiment(simulation, reference, self.x0, compared):
                yield Progress(full_run.count, reference)
        for decomposition in run_experiment(simulation, shown or self.repeats, self.x0, compared):
            yield BiasVarianceViews(
                self.view, decomposition, full_run, self._complexities, selected
            ).result
            yield Progress(decomposition.count, shown or self.repeats)

    def control_states(self, data: Source) -> dict[str, ControlState]:
        parts = {
            setting: {name: kind.title for name, kind in kinds.items() if name in REGRESSORS}
            for setting, kinds in self.model.part_options().items()
        }
        voters = tuple(part.id for part in self.model.parts(has_classes=False))
        return {
            "x0": ControlState(span=(self.x_min, self.x_max)),
            "shown": ControlState(span=(1, self.repeats)),
            **path_states(self.model, self.n, _ONE_NUMBER),
            "complexities": ControlState(hidden=not self.model.path.field),
            "model.base": ControlState(options=parts.get("base")),
            "model.voters": ControlState(options=parts.get("voters"), automatic=voters),
            # Numbers are averaged, and a forest's one column leaves it nothing to draw.
            "model.voting": HIDDEN,
            "model.columns": HIDDEN,
            # On one predictor every distance and every scale give the same neighbours.
            "model.metric": HIDDEN,
            "model.standardize": HIDDEN,
            "model.base.metric": HIDDEN,
            "model.base.standardize": HIDDEN,
        }

    def defaults_for(self, data: Source, changed: Collection[str]) -> Changes:
        if "model" not in changed:
            return {}
        own = {f"model.{key}": raw for key, raw in self.model.for_one_predictor}
        return {"complexities": self.model.examples(self.n), **own}

    def corrections(self, data: Source, before: Source) -> Changes:
        changes = self.model.clamp_complexity(self.n, _ONE_NUMBER)
        if self.x_min < self.x_max and not self.x_min <= self.x0 <= self.x_max:
            changes["x0"] = self.x_min + 0.8 * (self.x_max - self.x_min)
        return changes

    def data_warning(self, chosen: Source, shown: Source) -> Note | None:
        if "target" not in chosen.kinds():
            return None
        reason = _("Bias needs a known true function, which “{name}” does not have.")
        return fallback_note(reason.format(name=_(chosen.title)), _("its own simulation"))

    @cached_property
    def _complexities(self) -> tuple[float, ...]:
        return self.model.checked(self.complexities, self.n, "complexities")

    def _simulation(self) -> SimulationDesign:
        if not self.x_max - self.x_min > 1e-6 * max(abs(self.x_min), abs(self.x_max), 1e-6):
            raise InputError(_("The range of x must end clearly above its start."), "x_max")
        if not self.x_min <= self.x0 <= self.x_max:
            message = _("x₀ must lie in the range of x, from {low:g} to {high:g}.")
            raise InputError(message.format(low=self.x_min, high=self.x_max), "x0")
        if self.n * self.repeats > _MOST_POINTS:
            message = _("With n = {n:,}, at most {most:,} repeats can be drawn.")
            raise InputError(message.format(n=self.n, most=_MOST_POINTS // self.n), "repeats")
        formula(self.function)(np.linspace(self.x_min, self.x_max, 2001))
        self.model.check(self.n)
        last = self.model.last_step(_ONE_NUMBER)
        grid = [step for step in self.model.grid(self.n) if step <= last]
        steps = sorted({*grid, *self._complexities, self.model.complexity})
        return SimulationDesign(
            self.function,
            self.x_min,
            self.x_max,
            self.noise,
            self.n,
            self.generator,
            self.seed,
            self.model.at(steps[-1]),
            tuple(steps),
        )
