"""The settings of the bias–variance study, and its run."""

from collections.abc import Collection
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.simulated.curve import FunctionSetting, NoiseSetting
from learnscope.engine.data.simulated.formula import formula
from learnscope.engine.data.simulated.streams import GENERATORS
from learnscope.engine.data.source import Source
from learnscope.engine.models.base import Model
from learnscope.engine.models.ensembles.base import BASES
from learnscope.engine.models.ensembles.voting import usual_voters
from learnscope.engine.models.linear.polynomial import Polynomial
from learnscope.engine.models.registry import REGRESSORS
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Progress, Run
from learnscope.engine.settings.base import Changes, Nested
from learnscope.engine.settings.fields import (
    HIDDEN,
    Choice,
    ControlState,
    ListOf,
    Number,
    Place,
    Playhead,
)
from learnscope.engine.studies.base import SeedSetting, Study, fallback_note, view_choice
from learnscope.engine.studies.bias_variance.experiment import Design, outcomes
from learnscope.engine.studies.bias_variance.views import VIEWS, Showing
from learnscope.engine.studies.common.path_plots import path_states

_FARTHEST = 1e9
_MOST_POINTS = 200_000_000
# A replay keeps the axes of this many repeats, so that they hold still from step to step.
_REPEATS_FOR_AXES = 1_000


class BiasVariance(Study[Source]):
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

    def run(self, data: Source) -> Run:
        design = self._design()
        focus = self.model.complexity
        compared = tuple(dict.fromkeys([*self._complexities, focus]))
        shown = min(self.shown, self.repeats)
        whole = None
        if shown:
            reference = min(self.repeats, _REPEATS_FOR_AXES)
            for whole in outcomes(design, reference, self.x0, compared):
                yield Progress(whole.count, reference)
        for outcome in outcomes(design, shown or self.repeats, self.x0, compared):
            yield Showing(self.view, outcome, whole, self._complexities, focus).result
            yield Progress(outcome.count, shown or self.repeats)

    def control_states(self, data: Source) -> dict[str, ControlState]:
        members = {name: model.title for name, model in BASES.items() if name in REGRESSORS}
        bases = getattr(self.model.kinds().get("base"), "options", ())
        return {
            "x0": ControlState(span=(self.x_min, self.x_max)),
            "shown": ControlState(span=(1, self.repeats)),
            **path_states(self.model, self.n),
            "complexities": ControlState(hidden=not self.model.path.field),
            "model.base": ControlState(
                options={name: members[name] for name in members if name in bases}
            ),
            "model.voters": ControlState(
                options=members, automatic=usual_voters(has_classes=False)
            ),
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
        changes = self.model.clamp_complexity(self.n)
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

    def _design(self) -> Design:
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
        steps = sorted({*self.model.grid(self.n), *self._complexities, self.model.complexity})
        return Design(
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
