"""What each view of the bias–variance study shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.results.result import Column, Layout, Note, Result, Table, Value
from learnscope.engine.studies.bias_variance.decomposition import ErrorDecomposition
from learnscope.engine.studies.bias_variance.plots import BiasVariancePlots
from learnscope.engine.studies.bias_variance.terms import ErrorTerms

_PLOTS = {
    "overview": (
        BiasVariancePlots.bundle,
        BiasVariancePlots.tradeoff,
        BiasVariancePlots.predictions,
    ),
    "sample": (BiasVariancePlots.sample,),
    "fits": (BiasVariancePlots.fits,),
    "bundles": (BiasVariancePlots.bundles,),
    "predictions": (
        BiasVariancePlots.predictions,
        BiasVariancePlots.bundle,
        BiasVariancePlots.tradeoff,
    ),
    "tradeoff": (BiasVariancePlots.tradeoff,),
    "across-x": (BiasVariancePlots.across_x,),
}


@dataclass(frozen=True, eq=False)
class BiasVarianceViews:
    """Builds one view's result. The other fields are those of `BiasVariancePlots`."""

    view: str
    decomposition: ErrorDecomposition
    full_run: ErrorDecomposition | None
    complexities: Sequence[float]
    selected: float

    def result(self) -> Result:
        if self.view == "terms":
            values = [replace(each, headline=each.key == "repeats") for each in self._values()]
            terms = ErrorTerms(
                self.decomposition, self.full_run or self.decomposition, self.selected
            )
            return replace(terms.result(values), notes=self._noise_at_x0([self.selected]))
        plots = BiasVariancePlots(
            self.decomposition, self.full_run, self.complexities, self.selected
        )
        tables = [self._at_x0(), *([self._over_x()] if self.view == "tradeoff" else [])]
        drawn = [plot(plots) for plot in _PLOTS[self.view]]
        if self.view in ("sample", "fits"):
            # These show one training set and no x₀, so the table of all the sets stays off screen.
            return Result(self._values(), drawn, tables, layout=Layout.GRID)
        return Result(self._values(), drawn, tables, self._noise_at_x0(self.complexities))

    def _values(self) -> list[Value]:
        decomposition, simulation = self.decomposition, self.decomposition.simulation
        row = simulation.steps.index(self.selected)
        return [
            Value("model", _("Averaged over x"), simulation.model.name_at(self.selected)),
            Value(
                "test_mse",
                _("Expected test MSE"),
                decomposition.test_mse[row],
                help=_("Bias² + variance + σ²: the expected squared error at a new point."),
            ),
            *self._bias(row),
            Value("variance", _("Variance"), decomposition.variance[row]),
            Value("noise_variance", "σ²", simulation.noise**2),
            Value("training_mse", _("Training MSE"), decomposition.training_mse[row]),
            Value(
                "best_complexity",
                _("Best"),
                decomposition.best,
                headline=simulation.model.path.is_flexibility,
                help=_("The complexity with the least test MSE, of those on the trade-off curve."),
            ),
            Value("repeats", _("Training sets"), decomposition.count),
        ]

    def _bias(self, row: int) -> list[Value]:
        """Where bias² is small but cannot be told from 0, its upper bound takes its place."""
        bias = self.decomposition.bias_squared
        is_known = not np.isnan(bias.value[row])
        is_bounded = is_known and bool(bias.is_insignificant[row])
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
        decomposition = self.decomposition
        rows = {step: decomposition.at_x0(step) for step in steps}
        negligible = decomposition.bias_squared.negligible / 2
        names = [
            decomposition.simulation.model.name_at(step)
            for step, row in rows.items()
            if negligible < row.bias_squared < 9 * row.noise_in_bias
        ]
        text = _(
            "Bias² at x₀ includes simulation noise of about variance / repeats. "
            "That alone could explain it for: {steps}."
        )
        # A note that came and went would move the plots during a replay.
        return [Note(text.format(steps=", ".join(names)))] if names and not self.full_run else []

    def _steps(self, steps: Sequence[float]) -> Column:
        model = self.decomposition.simulation.model
        cells = steps if model.path.field else [_(model.title)]
        return Column("complexity", _(model.path.label), cells)

    def _at_x0(self) -> Table:
        decomposition, simulation = self.decomposition, self.decomposition.simulation
        rows = [decomposition.at_x0(step) for step in self.complexities]
        bias_squared = np.array([row.bias_squared for row in rows])
        variance = np.array([row.variance for row in rows])
        noise = np.full(len(rows), simulation.noise**2)
        # Only R's own draws give digits that a reader can compare with R's.
        mse_digits, bias_digits = (
            (7, 5) if simulation.generator == "r" else (Column.digits, Column.digits)
        )
        title = _("At x₀ = {x0:g}, where f(x₀) = {truth:.4g}")
        return Table(
            "at_x0",
            title.format(x0=decomposition.x0, truth=decomposition.truth_at_x0),
            [
                self._steps(self.complexities),
                Column(
                    "test_mse", _("Measured MSE at x₀"), [row.test_mse for row in rows], mse_digits
                ),
                Column("bias_squared", _("Bias²"), bias_squared, bias_digits),
                Column("variance", _("Variance"), variance, mse_digits),
                Column("noise_variance", "σ²", noise),
                Column("sum", _("Sum of three"), bias_squared + variance + noise, mse_digits),
                Column("standard_error", _("Monte Carlo SE"), [row.standard_error for row in rows]),
            ],
            name=_("At x₀"),
        )

    def _over_x(self) -> Table:
        decomposition, simulation = self.decomposition, self.decomposition.simulation
        return Table(
            "over_x",
            _("Averaged over x"),
            [
                self._steps(simulation.steps),
                Column("training_mse", _("Training MSE"), decomposition.training_mse),
                Column("test_mse", _("Expected test MSE"), decomposition.test_mse),
                Column("bias_squared", _("Bias²"), decomposition.bias_squared.value),
                Column("bias_squared_error", _("SE of bias²"), decomposition.bias_squared.error),
                Column("variance", _("Variance"), decomposition.variance),
            ],
            name=_("Over x"),
        )
