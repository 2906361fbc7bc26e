"""The squared error at x₀, multiplied out: three squares, and two cross terms that vanish."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import ColourRole, Line, Rule
from learnscope.engine.results.result import (
    Axis,
    Column,
    Layout,
    Plot,
    Result,
    Table,
    Value,
    padded,
)
from learnscope.engine.studies.bias_variance.decomposition import ErrorDecomposition


@dataclass(frozen=True, eq=False)
class ErrorTerms:
    """With f̄ the mean fit, (y₀ − f̂)² = (f − f̄)² + (f̄ − f̂)² + ε² + 2(f − f̄)(f̄ − f̂) + 2ε(f − f̂).

    `full_run` gives f̄ and the axes, which would otherwise move with each step of a replay.
    """

    decomposition: ErrorDecomposition
    full_run: ErrorDecomposition
    step: float

    def result(self, other_values: list[Value]) -> Result:
        means = {key: float(each.mean()) for key, (_name, _ink, each) in self._terms.items()}
        names = [name for name, _ink, _each in self._terms.values()]
        total = sum(means.values())
        # Around their own mean the fits' deviations sum to 0 exactly, but for rounding.
        means = {key: mean if abs(mean) > 1e-13 * total else 0.0 for key, mean in means.items()}
        values = [
            Value("squared_error", _("Measured MSE at x₀"), total),
            *(
                Value(f"mean_{key}", name, means[key])
                for key, name in zip(means, names, strict=True)
            ),
            *other_values,
        ]
        columns = [
            Column("term", _("Term"), names),
            Column("mean", _("Mean"), list(means.values())),
        ]
        table = Table("terms", _("The five terms, which add up to the squared error"), columns)
        plots = [
            self._running(
                "cross-terms", _("The cross terms average to zero"), ["fit_cross", "noise_cross"]
            ),
            self._running("squares", _("The squares stay"), ["bias", "variance", "noise"]),
        ]
        caption = _("Deviation = mean fit − one fit. Estimation error = f(x₀) − one fit.")
        plots[0] = replace(plots[0], caption=caption)
        return Result(values, plots, [table], layout=Layout.HALVES)

    @cached_property
    def _terms(self) -> dict[str, tuple[str, ColourRole, Floats]]:
        """Each term's name, ink and value in every repeat."""
        return self._terms_of(self.decomposition)

    def _terms_of(
        self, decomposition: ErrorDecomposition
    ) -> dict[str, tuple[str, ColourRole, Floats]]:
        noise = decomposition.fresh_noise
        mean_fit = self.full_run.predictions(self.step).mean()
        bias = np.full(decomposition.count, decomposition.truth_at_x0 - mean_fit)
        deviation = mean_fit - decomposition.predictions(self.step)
        return {
            "bias": (_("Bias²"), ColourRole.BIAS, bias**2),
            "variance": (_("Variance"), ColourRole.VARIANCE, deviation**2),
            "noise": ("ε²", ColourRole.NOISE, noise**2),
            "fit_cross": (_("2 × bias × deviation"), ColourRole.FIT, 2 * bias * deviation),
            "noise_cross": (
                _("2 × ε × estimation error"),
                ColourRole.TEST,
                2 * noise * (bias + deviation),
            ),
        }

    def _running(self, key: str, title: str, drawn: list[str]) -> Plot:
        most = max(self.full_run.count, self.decomposition.count, 2)
        lines = [
            Line(term, *_running_mean(each), colour=ink, label=name)
            for term in drawn
            for name, ink, each in [self._terms[term]]
        ]
        # The first few means vary widely, and may leave the plot.
        settled = [_running_mean(self._terms_of(self.full_run)[term][2])[1] for term in drawn]
        reach = [0.0, *np.concatenate([means[min(len(means) - 1, 2) :] for means in settled])]
        x = Axis(_("Training sets"), 1, most, log=True, whole=True)
        zero = Rule("zero", "y", 0, stroke="dashed")
        return Plot(key, title, x, Axis(_("Mean so far"), *padded(reach, 0.1)), [zero, *lines])


def _running_mean(values: Floats) -> tuple[Floats, Floats]:
    counts = np.unique(np.geomspace(1, len(values), 150).round().astype(int))
    return counts.astype(float), np.cumsum(values)[counts - 1] / counts
