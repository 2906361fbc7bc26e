"""Several formulas fitted to the same rows, each tested against the next smaller one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.problem import Problem
from learnscope.engine.data.table_formula import additive_formula
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import HasWarnings
from learnscope.engine.models.linear.anova import Results, Tests, is_nested
from learnscope.engine.results.result import Axis, Column, Facet, Note, Plot, Table
from learnscope.engine.runtime.progress import Progress, Task, as_subtask
from learnscope.engine.studies.formula import own_predictors, shared_rows
from learnscope.engine.studies.regression import diagnostics
from learnscope.engine.studies.regression.against import other_models, refusal
from learnscope.engine.studies.regression.analysis import Analysis, analysis_of, problem_for
from learnscope.engine.studies.regression.settings import RegressionSettings
from learnscope.engine.studies.regression.term_tests import anova_columns


class Candidate(NamedTuple):
    """One of the fits compared."""

    name: str
    analysis: Analysis
    results: Results

    def lies_within(self, other: "Candidate") -> bool:
        inner, outer = self.analysis, other.analysis
        return is_nested(inner.design, inner.problem.rows.x, outer.design, outer.problem.rows.x)


@dataclass(frozen=True, eq=False)
class NestedComparison:
    """The fits from the smallest up, and whether each lies within the next."""

    fits: Sequence[Candidate]
    are_nested: Sequence[bool]
    notes: Sequence[Note]

    def table(self) -> Table:
        """As R's `anova` of several fits, but with no test where there can be none."""
        results = [fit.results for fit in self.fits]
        deviances = np.array([each.deviance for each in results])
        df = np.array([each.df_residual for each in results])
        label = _("RSS") if results[0].is_least_squares else _("Deviance")
        columns = [
            Column("model", _("Model"), [f"{k}. {fit.name}" for k, fit in enumerate(self.fits, 1)]),
            Column("df_residual", _("Residual df"), df),
            Column("deviance", label, deviances, digits=5),
            Column("aic", _("AIC"), [each.aic for each in results], digits=5),
        ]
        if not any(self.are_nested):
            return Table("compared", _("Fits compared"), columns)
        converged = np.array([each.converged for each in results])
        falls = -np.diff(np.where(converged, deviances, np.nan))
        for column in anova_columns(Tests.of(falls, -np.diff(df), self._largest())):
            pairs = zip(column.cells, self.are_nested, strict=True)
            cells = [cell if is_test else "" for cell, is_test in pairs]
            columns.append(replace(column, cells=["", *cells]))
        return Table("compared", _("Each fit against the one above it"), columns)

    def _largest(self) -> list[Results]:
        """For each test, the largest fit that holds both of its fits. R takes σ² from that."""
        largest = [fit.results for fit in self.fits[1:]]
        for k in reversed(range(len(largest) - 1)):
            largest[k] = largest[k + 1] if self.are_nested[k + 1] else largest[k]
        return largest

    def plot(self) -> Plot:
        """The residuals of each fit on shared axes, where a pattern that goes away is plain."""
        plots = [diagnostics.residuals(fit.analysis) for fit in self.fits]
        facets = [
            Facet(f"{k}. {fit.name}", plot.marks)
            for k, (fit, plot) in enumerate(zip(self.fits, plots, strict=True), 1)
        ]
        x, y = _spanning([plot.x for plot in plots]), _spanning([plot.y for plot in plots])
        return replace(plots[0], key="nested", x=x, y=y, marks=[], facets=facets)


def _spanning(axes: Sequence[Axis]) -> Axis:
    return replace(axes[0], low=min(a.low for a in axes), high=max(a.high for a in axes))


def compare_formulas(
    settings: RegressionSettings, data: TableSource, shown: Analysis
) -> Task[NestedComparison]:
    """Fit the model and the formulas of `against` to the rows that all of them can use."""
    model, seed = settings.model.without_threshold(), settings.seed
    others = other_models(settings.against, model, data)
    try:
        problem, positive = problem_for(shared_rows(data, others), model, settings.holdout, seed)
    except InputError as error:
        raise InputError(error.message, "against") from None
    # The test rows play no part, and need have no value for the other formulas.
    problem, fits, notes = replace(problem, test=None), [], []
    for done, each in enumerate([*others, model]):
        own = _with_only(own_predictors(each, data), problem)
        try:
            fitting = analysis_of(each, own, positive, seed)
            analysis = yield from as_subtask(fitting, Progress(done, len(others) + 1))
        except InputError as error:
            raise (error if each is model else refusal(each, error)) from None
        assert analysis.results is not None
        fits.append(Candidate(_name(each, data), analysis, analysis.results))
        if each is not model and isinstance(analysis.fit, HasWarnings):
            notes += [Note(f"{each.formula}: {text}") for text in analysis.fit.warnings(0)]
    fits.sort(key=lambda fit: fit.results.rank)
    are_nested = [smaller.lies_within(larger) for smaller, larger in pairwise(fits)]
    text = _(
        "Fit {first} is no special case of fit {second}, so no test applies. Compare their AIC."
    )
    notes += [
        Note(text.format(first=k, second=k + 1), is_warning=True)
        for k, is_test in enumerate(are_nested, 1)
        if not is_test
    ]
    if not np.array_equal(problem.train.numbers, shown.problem.train.numbers):
        text = _("For this table every formula is fitted to the same {count:,} rows.")
        notes += [Note(text.format(count=len(problem.train)), is_warning=True)]
    known = shown.problem.notes
    notes += [Note(text) for text in problem.notes if text not in known]
    return NestedComparison(fits, are_nested, notes)


def _with_only(names: Sequence[str], problem: Problem) -> Problem:
    """So that “.” and an empty formula mean to each model what they mean when it stands alone."""
    places = {each.name: place for place, each in enumerate(problem.predictors)}
    kept = [places[name] for name in names if name in places]
    train = replace(problem.train, raw=problem.train.raw[:, kept])
    return replace(problem, predictors=tuple(problem.predictors[k] for k in kept), train=train)


def _name(model: Model, data: TableSource) -> str:
    formula = model.formula or additive_formula(data)
    return f"{formula} ({model.name_at(model.complexity)})" if model.path.field else formula
