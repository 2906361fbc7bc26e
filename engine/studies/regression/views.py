"""What each view of the Regression study shows."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.terms import TermKind
from learnscope.engine.data.matching import typed_row
from learnscope.engine.data.split_notes import with_split_notes
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.results.marks import ColourRole, Points
from learnscope.engine.results.result import Layout, Plot, Result, Table, Value
from learnscope.engine.studies.common.importance import PermutationImportance
from learnscope.engine.studies.common.importance_plot import plot_and_table
from learnscope.engine.studies.regression import (
    coefficients,
    curves,
    diagnostics,
    discriminants,
    editing,
    effects,
    paths,
    plots,
    summary,
    tables,
    tree_view,
    working,
)
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.dependence import PartialDependence
from learnscope.engine.studies.regression.settings import RegressionSettings
from learnscope.engine.studies.regression.units import CELLS

if TYPE_CHECKING:  # they load Numba and SciPy
    from learnscope.engine.models.trees.cart import Candidate
    from learnscope.engine.studies.regression.compare_view import Compared

ViewContents = tuple[list[Plot], list[Table], Layout]

# A longer table does not fit under the plots.
_MOST_ROWS_BELOW = 7


@dataclass(frozen=True, eq=False)
class RegressionViews:
    """Turns an analysis into the plots and tables of the chosen view."""

    settings: RegressionSettings
    data: TableSource
    analysis: Analysis

    def result(self) -> Result:
        """Of a view that needs nothing but the fit."""
        contents = {
            "fit": self._fit,
            "path": self._path,
            "effects": self._effects,
            "diagnostics": self._diagnostics,
            "rows": self._rows,
        }[self.settings.view]
        return self._result(*contents())

    def with_tree(self, candidates: "list[Candidate]") -> Result:
        return self._result(*tree_view.contents(self.settings, self.analysis, candidates))

    def with_importance(self, importance: PermutationImportance) -> Result:
        plot, table = plot_and_table(importance)
        return self._result([plot], [table], Layout.TABLES_BESIDE)

    def with_comparison(self, compared: "Compared") -> Result:
        result = self._result(compared.plots, compared.tables, compared.layout)
        return replace(result, notes=[*compared.notes, *result.notes])

    def with_dependence(self, dependence: PartialDependence) -> Result:
        plot = effects.averaged(self.analysis, dependence).plot(self.first_effect)
        return self._result([plot], [], Layout.GRID, dependence.rows_used)

    @property
    def first_effect(self) -> int:
        """The place of the predictor in the first panel."""
        names, chosen = (
            [p.name for p in self.analysis.problem.predictors],
            self.settings.effects_from,
        )
        return names.index(chosen) if chosen in names and len(names) > effects.MOST_EFFECTS else 0

    def _result(
        self, shown: list[Plot], listed: list[Table], layout: Layout, averaged_rows: int = 0
    ) -> Result:
        analysis, settings = self.analysis, self.settings
        values = summary.of_fit(analysis) + paths.values(analysis)
        if not analysis.unit.is_complete:
            predicted, table = summary.at_query(analysis, settings.query, settings.level)
            values += predicted
            listed += [table] if settings.view in {"fit", "effects"} else []
        if settings.view == "effects":
            label = _("Rows averaged over")
            values.append(Value("averaged_rows", label, averaged_rows, headline=False))
        values += [] if self._own_line is None else [summary.of_own_line(analysis, self._own_line)]
        notes = summary.notes(analysis, self.data) + paths.notes(analysis, settings.view)
        if settings.view == "importance" and not self.data.has_test_rows(settings.holdout):
            notes = with_split_notes(notes, self.data)
        return Result(values, shown, listed, notes, layout)

    @cached_property
    def _own_line(self) -> Floats | None:
        """The intercept and slope of the user's line, while that is the tool."""
        if self.settings.tool_for(self.data) != "line":
            return None
        return np.array(self.settings.line or (self.analysis.problem.train.y.mean(), 0))

    def _coefficients(self) -> list[Table]:
        analysis, level = self.analysis, self.settings.level
        has_any = analysis.coefficients or analysis.multinomial
        return [paths.in_use(analysis, tables.coefficients(analysis, level))] if has_any else []

    def _fit(self) -> ViewContents:
        analysis, level, listed = self.analysis, self.settings.level, self._coefficients()
        if analysis.unit is CELLS:
            shown = [plots.cells(analysis), coefficients.estimates(analysis, level)]
            return shown, [*listed, tables.cells(analysis)], Layout.TABLES_ACROSS
        beside, learnt = discriminants.described(analysis)
        if len(analysis.problem.predictors) == 1:
            return self._fit_of_one_predictor([*listed, *learnt])
        if listed and not summary.is_intercept_only(analysis):
            beside = [coefficients.estimates(analysis, level)]
        shown = [plots.against_actual(analysis), *(beside or [diagnostics.residuals(analysis)])]
        # Where a slider adds coefficients, the layout must hold still.
        model = analysis.model
        grows = bool(analysis.inference and model.path.field) or model.has(Capability.SUBSETS)
        is_long = grows or any(len(table) > _MOST_ROWS_BELOW for table in listed)
        return shown, [*listed, *learnt], Layout.TABLES_TALL if is_long else Layout.TABLES_ACROSS

    def _fit_of_one_predictor(self, listed: list[Table]) -> ViewContents:
        analysis, settings, problem = self.analysis, self.settings, self.analysis.problem
        tool = settings.tool_for(self.data)
        grab = partial(editing.grab, self.data, analysis, tool, self._own_line) if tool else None
        main = curves.fit_plot(analysis, settings.level, settings.residuals, self._own_line, grab)
        if any(settings.query) or tool == "predict":
            at = typed_row(problem.predictors, settings.query, problem.typical)
            predicted = analysis.predict(at[None])
            is_many = analysis.has_many_classes
            height = predicted.by_class.max(axis=0) if is_many else analysis.expected(predicted)
            probe = Points(
                "probe",
                at,
                height,
                size=15,
                shape="cross",
                colour=ColourRole.ACCENT,
                label=_("Prediction"),
            )
            main = replace(main, marks=[*main.marks, probe])
        shown, x = [main, diagnostics.residuals(analysis)], problem.train.raw[:, 0]
        if analysis.inference and analysis.inference.fit.is_least_squares:
            design = analysis.inference.design
            is_line = [term.kind for term in design.terms] == [TermKind.LINEAR]
            if is_line and design.has_intercept and np.ptp(x):
                shown.insert(1, working.plot(x, problem.train.y, self._own_line))
            listed += [
                tables.powers(analysis, term) for term in design.of_kind(TermKind.POLYNOMIAL)
            ]
        is_wide = bool(listed) and len(listed[0].columns) > 7
        return shown, listed, Layout.TABLES_ACROSS if is_wide else Layout.TABLES_BELOW

    def _path(self) -> ViewContents:
        return paths.view(self.analysis, self.settings.level, self._coefficients())

    def _effects(self) -> ViewContents:
        settings = self.settings
        sliced = effects.sliced(self.analysis, settings.level, settings.query, settings.effects_by)
        return [sliced.plot(self.first_effect)], [], Layout.GRID

    def _diagnostics(self) -> ViewContents:
        listed = tables.inflation(self.analysis)
        layout = Layout.GRID_AND_TABLES if listed else Layout.GRID
        return diagnostics.all_of(self.analysis), listed, layout

    def _rows(self) -> ViewContents:
        analysis, problem, level = self.analysis, self.analysis.problem, self.settings.level
        listed, is_scored = [tables.rows(analysis, problem.train, analysis.train, level)], False
        if problem.test and analysis.test:
            listed.insert(0, tables.rows(analysis, problem.test, analysis.test, level))
            is_scored = not np.isnan(problem.test.y).all()
        return [plots.against_actual(analysis, on_test=is_scored)], listed, Layout.TABLES_BELOW
