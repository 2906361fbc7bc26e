"""The Compare view: the fits along a model's path, by deviance, AIC and, if nested, by tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.models.base import Model, Steps
from learnscope.engine.models.linear.protocols import HasInference
from learnscope.engine.results.marks import ColourRole, Line, Points
from learnscope.engine.results.result import Axis, Column, Note, Plot, Table, padded
from learnscope.engine.runtime.progress import Progress, Task
from learnscope.engine.studies.common.path_plots import focus_rule, path_axis, picks_step
from learnscope.engine.studies.regression.analysis import Analysis

if TYPE_CHECKING:  # it loads SciPy
    from learnscope.engine.models.linear.results import GlmResults

_STEPS_BEYOND = 3


@dataclass(frozen=True, eq=False)
class PathComparison:
    """The fit at each of some steps of a model's path."""

    model: Model
    steps: Steps
    fits: "Sequence[GlmResults]"
    notes: Sequence[Note]

    def table(self) -> Table:
        from scipy.special import chdtrc

        is_least_squares, path = self.fits[0].is_least_squares, self.model.path
        deviance = np.array([fit.deviance for fit in self.fits])
        df = np.array([fit.df_residual for fit in self.fits])
        columns = [
            Column("step", _(path.label), self.steps),
            Column("deviance", _("RSS") if is_least_squares else _("Deviance"), deviance),
            Column("df_residual", _("Residual df"), df),
            Column("aic", _("AIC"), [fit.aic for fit in self.fits]),
        ]
        if path.is_nested:
            p_values = _nested_tests(deviance, df, is_least_squares)
            columns.append(Column("p_value", _("p against the one before"), ["", *p_values]))
        if not is_least_squares:
            p_values = chdtrc(np.where(df, df, np.nan), deviance)
            columns.append(Column("p_fit", _("Goodness-of-fit p"), p_values))
        return Table(
            "compared", _("Nested fits") if path.is_nested else _("Fits compared"), columns
        )

    def plot(self) -> Plot:
        model, steps = self.model, np.array(self.steps, dtype=float)
        aic = np.array([fit.aic for fit in self.fits])
        marks = [
            focus_rule(model.complexity),
            Line("aic", steps, aic, colour=ColourRole.TEST, label=_("AIC")),
            Points("aic", steps, aic, colour=ColourRole.TEST),
        ]
        return Plot(
            "compared",
            _("Fit against complexity: a lower AIC is better"),
            path_axis(model, steps[0], steps[-1]),
            Axis(_("AIC"), *padded(aic, 0.1)),
            marks,
            grab=picks_step(model.path, steps[-1]),
        )


def compare(analysis: Analysis) -> Task[PathComparison]:
    """Fit each step in turn, up to the first that the data cannot support."""
    assert isinstance(analysis.fit, HasInference)
    model, steps = analysis.model, _steps(analysis)
    fits: list[GlmResults] = []
    notes = []
    for step in steps:
        yield Progress(len(fits), len(steps))
        try:
            fits.append(analysis.fit.inference(step).fit)
        except InputError as error:
            text = _("The comparison stops before “{step}”. {reason}")
            notes.append(Note(text.format(step=model.name_at(step), reason=error.message)))
            break
    if not model.path.is_nested:
        text = _("These fits are not nested, so no test compares them. Compare their AIC.")
        notes.append(Note(text))
    return PathComparison(model, steps[: len(fits)], fits, notes)


def _steps(analysis: Analysis) -> list[float]:
    """Up to a few steps beyond the current one, or to a contingency table's saturated model."""
    model, problem = analysis.model, analysis.problem
    grid = model.grid(len(problem.train))
    if analysis.unit.is_complete:
        return sorted({model.complexity, *grid[: len(problem.predictors)]})
    reached = sum(step <= model.complexity for step in grid)
    return sorted({model.complexity, *grid[: reached + _STEPS_BEYOND]})


def _nested_tests(deviance: Floats, df: Floats, is_least_squares: bool) -> Floats:
    """The p-value (fits − 1,) of each fit against the one before, which has q fewer coefficients.

    Least squares has F = (ΔRSS / q) / (RSS / df), and a GLM has Δdeviance ~ χ²(q).
    """
    from scipy.special import chdtrc, fdtrc

    drop, q = np.maximum(-np.diff(deviance), 0), -np.diff(df)
    q = np.where(q == 0, np.nan, q)
    if not is_least_squares:
        return chdtrc(q, drop)
    with np.errstate(divide="ignore", invalid="ignore"):
        return fdtrc(q, df[1:], drop / q / (deviance[1:] / df[1:]))
