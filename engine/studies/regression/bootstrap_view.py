"""The Bootstrap view: how each coefficient varies over resamples, beside what its formula says."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.evaluation.coefficient_bootstrap import (
    GlmRefits,
    ModelRefits,
    MultinomialRefits,
)
from learnscope.engine.evaluation.replicates import Replicates, Resampler, replicate
from learnscope.engine.models.base import check_work
from learnscope.engine.results.marks import ColourRole, Line, Points, joined_curves
from learnscope.engine.results.result import Column, Layout, Note, Plot, Result, Table, Value
from learnscope.engine.runtime.cache import cached
from learnscope.engine.runtime.progress import Run, shown_by
from learnscope.engine.studies.common.bootstrap_display import BootstrapDisplay
from learnscope.engine.studies.common.scatter import axis_for
from learnscope.engine.studies.regression import summary
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.equations import Equations
from learnscope.engine.studies.regression.settings import RegressionSettings

_MOST_CURVES, _CURVE_POINTS = 50, 120


_Refits = GlmRefits | ModelRefits | MultinomialRefits


def run(settings: RegressionSettings, data: TableSource, analysis: Analysis) -> Run:
    equations, refits = Equations.of(analysis), _refits(analysis, settings.seed)
    check_work(settings.samples, len(analysis.problem.train) * equations.values.size, "samples")
    show = BootstrapView(settings, data, analysis, equations, refits).result
    # Where separation leaves no finite estimate, more resamples would only take time.
    samples = settings.samples if np.isfinite(equations.values).any() else 1
    replicates = yield from shown_by(replicate(refits, samples, settings.seed), show)
    yield partial(show, replicates)


@cached
def _refits(analysis: Analysis, seed: int) -> _Refits:
    rows, equations = replace(analysis.problem.rows, seed=seed), Equations.of(analysis)
    resampler = Resampler(len(rows), rows.groups, rows.y if analysis.unit.is_complete else None)
    if analysis.multinomial:
        return MultinomialRefits(rows, resampler, equations.values.ravel(), analysis.multinomial)
    if analysis.inference:
        return GlmRefits(analysis.inference.fit, equations.design.columns(rows.x), resampler)
    return ModelRefits(rows, resampler, equations.values[0], analysis.model, equations.design)


@dataclass(frozen=True, eq=False)
class BootstrapView:
    """Turns the replicates so far into a result."""

    settings: RegressionSettings
    data: TableSource
    analysis: Analysis
    equations: Equations
    refits: _Refits

    def result(self, replicates: Replicates) -> Result:
        settings, analysis, place = self.settings, self.analysis, self._place
        display = BootstrapDisplay(
            self.refits.reported(replicates),
            self.refits.resampler,
            settings.seed,
            settings.shown,
            settings.level,
        )
        name, by_formula = self._names[place], self._formula_errors[place]
        histogram = display.histogram(
            place, _("Coefficient of {name}").format(name=name), by_formula
        )
        if len(self._names) > 2:
            histogram = replace(histogram, hint=_("Double-click a term in the table to see it."))
        values = display.values(place)
        if self.equations.tests:
            about = _("It holds if the model and its assumptions about the noise are right.")
            values.insert(2, Value("formula_error", _("Formula SE"), by_formula, help=about))
        return Result(
            [
                Value("term", _("Term"), name),
                *values,
                *(replace(each, headline=False) for each in summary.of_fit(analysis)),
            ],
            [histogram, self._resample(display, replicates.first(settings.shown))],
            [self._table(display)],
            [*display.notes(self.data, self._names), *self._notes],
            Layout.TABLES_ACROSS,
        )

    @cached_property
    def _names(self) -> list[str]:
        """Of every coefficient, led by its class where there are several equations."""
        classes = [f"{self.analysis.problem.classes[k]} · " for k in self.equations.classes]
        return [start + name for start in classes or [""] for name in self.equations.design.names]

    @property
    def _listed(self) -> list[int]:
        """The places of the coefficients on show."""
        design, places = self.equations.design, range(len(self._names))
        return [k for k in places if design.has_intercept or k % len(design.names)]

    @cached_property
    def _place(self) -> int:
        """Of the chosen coefficient, or else of the first slope that has an estimate."""
        estimates, width = self.equations.values.ravel(), len(self.equations.design.names)
        chosen = (k for k in self._listed if self._names[k] == self.settings.coefficient)
        slopes = (k for k in self._listed if k % width and abs(estimates[k]) > 0)
        return next(chosen, next(slopes, self._listed[0]))

    @cached_property
    def _formula_errors(self) -> Floats:
        table = self.equations.tests
        return table.std_errors.ravel() if table else np.full(len(self._names), np.nan)

    def _table(self, display: BootstrapDisplay) -> Table:
        shown, names, by_formula = display.shown, self._names, self.equations.tests
        start = _("{level} from").format(level=f"{100 * display.level:g} %")
        columns = [
            Column("term", _("Term"), names),
            Column("estimate", _("Estimate"), shown.estimates, digits=5),
            Column("std_error", _("Bootstrap SE"), shown.standard_errors),
            Column("low", start, display.interval[0], help=_("By the bootstrap’s percentiles.")),
            Column("high", _("to"), display.interval[1]),
        ]
        if by_formula:
            low, high = (end.ravel() for end in by_formula.interval(display.level))
            columns.insert(3, Column("formula_error", _("Formula SE"), self._formula_errors))
            columns += [
                Column("formula_low", _("By formula, from"), low),
                Column("formula_high", _("to"), high),
            ]
        elif (display.replicates.values == 0).any():
            counts = np.where(shown.counts > 0, shown.counts, np.nan)
            shares = np.count_nonzero(np.abs(shown.values) > 0, axis=0) / counts
            about = _("The share of the resamples in which the coefficient is not 0.")
            columns.append(Column("selected", _("Selected"), shares, help=about, decimals=3))
        failed = len(shown) - shown.counts
        counted = [Column("failed", _("Failed"), failed)]
        has_failed = bool(failed[~np.isnan(shown.estimates)].any())
        table = Table(
            "bootstrap",
            self.analysis.coefficients_title,
            columns + counted * has_failed,
            _("Coefficients"),
            row_actions=[{_("Show its histogram"): {"coefficient": name}} for name in names],
            default_row=self._place,
            json_columns=[Column("bias", _("Bias"), shown.biases), *counted * (not has_failed)],
        )
        return table.take(np.array(self._listed))

    def _resample(self, display: BootstrapDisplay, of_columns: Replicates) -> Plot:
        """The last resample: with the fits to it and to earlier ones, if they can be drawn."""
        analysis, problem, refits = self.analysis, self.analysis.problem, self.refits
        train, (first, *others) = problem.train, problem.predictors
        if analysis.unit.is_complete:
            return _resampled_cells(display, train.y)
        observed = analysis.observed(train)
        is_curve = not others and first.levels is None and train.exposure is None
        if not is_curve or isinstance(refits, MultinomialRefits):
            name = analysis.fitted_label if problem.classes else _("Fitted")
            x_axis = analysis.response_axis(axis_for(name, analysis.fitted))
            y_axis = axis_for(_("Residual"), analysis.residuals)
            return display.rows(train.numbers, analysis.fitted, analysis.residuals, x_axis, y_axis)
        x = train.raw[:, 0]
        x_axis = axis_for(first.name, x, is_date=first.is_date)
        y_axis = analysis.response_axis(axis_for(analysis.y_label, observed))
        plot = display.rows(train.numbers, x, observed, x_axis, y_axis)
        grid = np.linspace(x.min(), x.max(), _CURVE_POINTS)
        betas = of_columns.values[-_MOST_CURVES:]
        curves = refits.mean(betas[:, :1] + betas[:, 1:] @ self._columns_at(grid).T)
        lines = [
            Line(
                "earlier",
                *joined_curves(grid, curves[:-1]),
                width=1,
                opacity=0.25,
                colour=ColourRole.FIT,
                label=_("Earlier fits"),
            ),
            Line("latest", grid, curves[-1], colour=ColourRole.ACCENT, label=_("Its fit")),
        ]
        return replace(plot, marks=[*plot.marks, *lines])

    def _columns_at(self, grid: Floats) -> Floats:
        """The design at values of the only predictor. A term may be undefined between its rows."""
        try:
            return self.equations.design.columns(grid[:, None])
        except InputError:
            return np.full((len(grid), len(self._names) - 1), np.nan)

    @cached_property
    def _notes(self) -> list[Note]:
        return [*self._own_notes(), *summary.notes(self.analysis, self.data)]

    def _own_notes(self) -> Iterator[Note]:
        analysis, names, chosen = self.analysis, self._names, self.settings.coefficient
        if chosen and chosen not in names:
            text = _("There is no coefficient “{name}”. There are: {names}.")
            yield Note(text.format(name=chosen, names=listing(names, 6)))
        if not self.equations.tests:
            text = _(
                "Shrinking or selecting biases the estimates. These intervals show how they vary, "
                "and are no confidence intervals for the true coefficients."
            )
            yield Note(text, is_warning=True)
        if analysis.unit.is_complete:
            yield Note(_("Each resample draws as many cases as the cells hold in all."))


def _resampled_cells(display: BootstrapDisplay, counts: Floats) -> Plot:
    reach = np.array([0, counts.max() + 4 * np.sqrt(counts.max())])
    x_axis, y_axis = axis_for(_("Observed"), reach), axis_for(_("Times drawn"), reach)
    marks = [
        Line("equal", reach, reach, stroke="dashed", width=1.5),
        Points("cells", counts, 1.0 * display.draws, colour=ColourRole.FIT),
    ]
    return Plot("resample", display.latest_label, x_axis, y_axis, marks)
