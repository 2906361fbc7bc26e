"""What each view of the bias–variance study shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from learnscope.engine.core.i18n import N_, _
from learnscope.engine.results.result import Column, Layout, Note, Result, Table, Value
from learnscope.engine.studies.bias_variance.experiment import Outcome
from learnscope.engine.studies.bias_variance.plots import Plots
from learnscope.engine.studies.bias_variance.terms import Terms

VIEWS = {
    "overview": N_("Overview"),
    "sample": N_("One sample"),
    "fits": N_("Its fits"),
    "bundles": N_("Many fits"),
    "predictions": N_("At x₀"),
    "tradeoff": N_("Trade-off"),
    "across-x": N_("Across x"),
    "terms": N_("Terms"),
}
_PLOTS = {
    "overview": (Plots.bundle, Plots.tradeoff, Plots.predictions),
    "sample": (Plots.sample,),
    "fits": (Plots.fits,),
    "bundles": (Plots.bundles,),
    "predictions": (Plots.predictions, Plots.bundle, Plots.tradeoff),
    "tradeoff": (Plots.tradeoff,),
    "across-x": (Plots.across_x,),
}


@dataclass(frozen=True, eq=False)
class Showing:
    view: str
    outcome: Outcome
    whole: Outcome | None
    complexities: Sequence[float]
    focus: float

    def result(self) -> Result:
        if self.view == "terms":
            usual = [replace(each, headline=each.key == "repeats") for each in self._values()]
            terms = Terms(self.outcome, self.whole or self.outcome, self.focus)
            return replace(terms.result(usual), notes=self._noise_at_x0([self.focus]))
        plots = Plots(self.outcome, self.whole, self.complexities, self.focus)
        tables = [self._at_x0(), *([self._over_x()] if self.view == "tradeoff" else [])]
        drawn = [plot(plots) for plot in _PLOTS[self.view]]
        if self.view in ("sample", "fits"):
            # These show one training set and no x₀, so the table of all the sets stays off screen.
            return Result(self._values(), drawn, tables, layout=Layout.GRID)
        return Result(self._values(), drawn, tables, self._noise_at_x0(self.complexities))

    def _values(self) -> list[Value]:
        outcome, design = self.outcome, self.outcome.design
        row = design.steps.index(self.focus)
        return [
            Value("model", _("Averaged over x"), design.model.name_at(self.focus)),
            Value(
                "test_mse",
                _("Expected test MSE"),
                outcome.test_mse[row],
                help=_("Bias² + variance + σ²: the expected squared error at a new point."),
            ),
            *self._bias(row),
            Value("variance", _("Variance"), outcome.variance[row]),
            Value("noise_variance", "σ²", design.noise**2),
            Value("training_mse", _("Training MSE"), outcome.training_mse[row]),
            Value(
                "best_complexity",
                _("Best"),
                outcome.best,
                headline=design.model.path.is_flexibility,
                help=_("The complexity with the least test MSE, of those on the trade-off curve."),
            ),
            Value("repeats", _("Training sets"), outcome.count),
        ]

    def _bias(self, row: int) -> list[Value]:
        """Where bias² is small but cannot be told from 0, its upper bound takes its place."""
        bias = self.outcome.bias_squared
        is_known = not np.isnan(bias.value[row])
        is_bounded = is_known and bool(bias.is_swamped[row])
        why = _("The noise of the simulation swamps it. More repeats may tell it from 0.")
        return [
            Value(
                "bias_squared",
                _("Bias²"),
                bias.value[row],
                help="" if is_known else why,
                headline=not is_bounded,
            ),
            *[Value("bias_squared_bound", _("Bias² is below"), bias.bound[row], help=why)]
            * is_bounded,
        ]

    def _noise_at_x0(self, steps: Sequence[float]) -> list[Note]:
        """At x₀ bias² is the textbook's plain estimate, so say when it is large by chance."""
        outcome = self.outcome
        rows = {step: outcome.at_x0(step) for step in steps}
        negligible = outcome.bias_squared.negligible / 2
        names = [
            outcome.design.model.name_at(step)
            for step, row in rows.items()
            if negligible < row.bias_squared < 9 * row.noise_in_bias
        ]
        text = _(
            "Bias² at x₀ includes simulation noise of about variance / repeats. "
            "That alone could explain it for: {steps}."
        )
        # A note that came and went would move the plots during a replay.
        return [Note(text.format(steps=", ".join(names)))] if names and not self.whole else []

    def _steps(self, steps: Sequence[float]) -> Column:
        model = self.outcome.design.model
        cells = steps if model.path.field else [_(model.title)]
        return Column("complexity", _(model.path.label), cells)

    def _at_x0(self) -> Table:
        outcome, design = self.outcome, self.outcome.design
        rows = [outcome.at_x0(step) for step in self.complexities]
        bias_squared = np.array([row.bias_squared for row in rows])
        variance = np.array([row.variance for row in rows])
        noise = np.full(len(rows), design.noise**2)
        # Only R's own draws give digits that a reader can compare with R's.
        many, some = (7, 5) if design.generator == "r" else (Column.digits, Column.digits)
        title = _("At x₀ = {x0:g}, where f(x₀) = {truth:.4g}")
        return Table(
            "at_x0",
            title.format(x0=outcome.x0, truth=outcome.truth_at_x0),
            [
                self._steps(self.complexities),
                Column("test_mse", _("Measured MSE at x₀"), [row.test_mse for row in rows], many),
                Column("bias_squared", _("Bias²"), bias_squared, some),
                Column("variance", _("Variance"), variance, many),
                Column("noise_variance", "σ²", noise),
                Column("sum", _("Sum of three"), bias_squared + variance + noise, many),
                Column("standard_error", _("Monte Carlo SE"), [row.standard_error for row in rows]),
            ],
            name=_("At x₀"),
        )

    def _over_x(self) -> Table:
        outcome, design = self.outcome, self.outcome.design
        return Table(
            "over_x",
            _("Averaged over x"),
            [
                self._steps(design.steps),
                Column("training_mse", _("Training MSE"), outcome.training_mse),
                Column("test_mse", _("Expected test MSE"), outcome.test_mse),
                Column("bias_squared", _("Bias²"), outcome.bias_squared.value),
                Column("bias_squared_error", _("SE of bias²"), outcome.bias_squared.error),
                Column("variance", _("Variance"), outcome.variance),
            ],
            name=_("Over x"),
        )
