"""The tests of whole terms, as tables and as a plot."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from learnscope.engine.core.formatting import Cell
from learnscope.engine.core.i18n import _
from learnscope.engine.models.linear import anova
from learnscope.engine.results.marks import ColourRole, Line, Points, segments
from learnscope.engine.results.result import Axis, Column, Plot, Table, padded
from learnscope.engine.runtime.progress import Task
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.coefficients import ranks_caption
from learnscope.engine.studies.regression.pages import pages_of

MOST_TERMS = 200
_MOST_DRAWN = 20
# A rise of 0, or of mere rounding, has no place on a logarithmic axis.
_NEGLIGIBLE = 1e-8


@dataclass(frozen=True, eq=False)
class TestedTerms:
    """Each term's name and tests, and the fit that they are of."""

    names: list[str]
    tests: anova.TermTests
    results: anova.Results

    def tables(self) -> list[Table]:
        dropped = _("Each term after all that do not contain it (type II)")
        sequential = _("Each term after those above it (type I, as R’s anova)")
        return [
            self._table("terms", dropped, _("Dropped"), self.tests.dropped),
            self._table("anova", sequential, _("In order"), self.tests.sequential),
        ]

    def _table(self, key: str, title: str, name: str, tests: anova.Tests) -> Table:
        """As in R, the last row is what the fit leaves unexplained."""
        df, difference, *others = anova_columns(tests)
        last: list[Cell] = [self.results.df_residual, self.results.deviance, *[""] * len(others)]
        columns = [Column("term", _("Term"), [*self.names, _("Residuals")])]
        columns += [
            replace(column, cells=[*column.cells, cell])
            for column, cell in zip([df, difference, *others], last, strict=True)
        ]
        return Table(key, title, columns, name)

    def plot(self, level: float) -> Plot:
        """What dropping each term costs, beside what it could cost by chance."""
        tests = self.tests.dropped
        limits = tests.critical_differences(level)
        rises = np.where(
            tests.differences > _NEGLIGIBLE * np.nan_to_num(limits), tests.differences, np.nan
        )
        ranked = np.argsort(-rises, kind="stable")
        label = _("Rise in RSS") if self.results.is_least_squares else _("Rise in deviance")
        by_chance = _("Beyond this, p < {size:g}").format(size=1 - level)

        def draw(ranks: slice) -> Plot:
            terms = np.sort(ranked[ranks])
            places = np.arange(float(len(terms)))
            edges = segments(limits[terms], places - 0.35, limits[terms], places + 0.35)
            marks = [
                Line("limits", *edges, colour=ColourRole.TEST, label=by_chance),
                Points("rises", rises[terms], places, size=9, colour=ColourRole.FIT),
            ]
            reach = np.power(10, padded(np.log10([*rises[terms], *limits[terms]]), 0.08))
            ticks = tuple(zip(places, (self.names[term] for term in terms), strict=True))
            spare = 0.6 + max(5 - len(terms), 0) / 2
            return Plot(
                "terms",
                _("Dropping each term"),
                Axis(label, *reach, log=True),
                Axis("", -spare, len(terms) - 1 + spare, flipped=True, ticks=ticks or ((0, ""),)),
                marks,
                caption=ranks_caption(ranks, len(ranked)) if len(terms) < len(ranked) else "",
            )

        is_part = len(ranked) > _MOST_DRAWN
        return replace(
            draw(slice(0, _MOST_DRAWN)),
            numbers=lambda: self.tables()[0],
            pages=partial(pages_of, draw, len(ranked), _MOST_DRAWN) if is_part else None,
        )


def tested_terms(analysis: Analysis) -> Task[TestedTerms]:
    """For a fit that has `results`, and at most `MOST_TERMS` terms."""
    design, results, rows = analysis.design, analysis.results, analysis.problem.rows
    assert results is not None
    if analysis.multinomial:
        x, y = design.columns(rows.x), np.searchsorted(analysis.multinomial.labels, rows.y)
        dropping = anova.multinomial_dropping(
            analysis.multinomial.results, x, y, design.has_intercept
        )
    else:
        assert analysis.inference is not None
        dropping = anova.glm_dropping(analysis.inference.fit)
    tests = yield from anova.term_tests(design, results, dropping)
    return TestedTerms([term.name for term in design.terms], tests, results)


def anova_columns(tests: anova.Tests) -> list[Column]:
    """The columns of R's `anova`: df, the difference in RSS or in deviance, any F, and p."""
    columns = [Column("df", _("df"), tests.df.astype(int).tolist())]
    if tests.variance is None:
        about = _("The difference in deviance, which is χ² if the added terms are useless.")
        columns.append(Column("chi_square", "χ²", tests.differences, digits=4, help=about))
    else:
        columns += [
            Column("sum_of_squares", _("Sum of squares"), tests.differences, digits=4),
            Column("f", "F", tests.f, digits=4),
        ]
    return [*columns, Column("p_value", "p", tests.p_values, is_p_value=True)]
