"""What each view of the Regression study shows."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.matching import typed_row
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.models.capabilities import Capability, HasCoefficients
from learnscope.engine.results.marks import Ink, Points
from learnscope.engine.results.result import Layout, Note, Plot, Result, Table
from learnscope.engine.runtime.progress import Run
from learnscope.engine.studies.regression import (
    coefficients,
    curves,
    diagnostics,
    editing,
    effects,
    plots,
    summary,
    tables,
    working,
)
from learnscope.engine.studies.regression.analysis import Analysis, analyse
from learnscope.engine.studies.regression.tree_view import TreeView

if TYPE_CHECKING:
    from learnscope.engine.studies.regression.study import Regression

VIEWS = {
    "fit": N_("Fit"),
    "tree": N_("Tree"),
    "path": N_("Path"),
    "effects": N_("Effects"),
    "compare": N_("Compare"),
    "diagnostics": N_("Diagnostics"),
    "rows": N_("Rows"),
}
Shown = tuple[list[Plot], list[Table], Layout]


def run(settings: "Regression", data: TableSource) -> Run:
    model, compared, notes = settings.model, None, list[Note]()
    analysis = yield from analyse(data, model, settings.holdout, settings.seed)
    if settings.view == "compare":
        last = (
            len(analysis.problem.predictors)
            if model.has(Capability.CONTINGENCY_TABLE)
            else model.complexity + 3
        )
        steps = [step for step in model.grid(len(analysis.problem.train)) if step <= last]
        compared, notes = yield from tables.compare(analysis, sorted({model.complexity, *steps}))
    yield Showing(settings, data, analysis, compared, notes).result


@dataclass(frozen=True, eq=False)
class Showing:
    settings: "Regression"
    data: TableSource
    analysis: Analysis
    compared: Table | None
    notes: list[Note]

    def result(self) -> Result:
        analysis, settings = self.analysis, self.settings
        shown, listed, layout = {
            "fit": self._fit,
            "tree": self._tree,
            "path": self._path,
            "effects": self._effects,
            "compare": self._compare,
            "diagnostics": self._diagnostics,
            "rows": self._rows,
        }[settings.view]()
        values = summary.of_fit(analysis)
        if not analysis.model.has(Capability.CONTINGENCY_TABLE):
            predicted, table = summary.at_query(analysis, settings.query, settings.level)
            values += predicted
            listed += [table] if settings.view in {"fit", "effects"} else []
        values += [] if self._own is None else [summary.of_own_line(analysis, self._own)]
        notes = [*self.notes, *summary.notes(analysis), *map(Note, self.data.table.notes)]
        if self.data.exposure and not analysis.model.has(Capability.EXPOSURE):
            text = _("This model makes no use of the exposure “{name}”.")
            notes.append(Note(text.format(name=self.data.exposure)))
        return Result(values, shown, listed, notes, layout)

    @cached_property
    def _own(self) -> Floats | None:
        if self.settings.tool_for(self.data) != "line":
            return None
        return np.array(self.settings.line or (self.analysis.problem.train.y.mean(), 0))

    def _coefficients(self) -> list[Table]:
        has_them = isinstance(self.analysis.fit, HasCoefficients)
        return [tables.coefficients(self.analysis, self.settings.level)] if has_them else []

    def _fit(self) -> Shown:
        analysis, level, listed = self.analysis, self.settings.level, self._coefficients()
        if analysis.model.has(Capability.CONTINGENCY_TABLE):
            shown = [plots.cells(analysis), coefficients.estimates(analysis, level)]
            return shown, [*listed, tables.cells(analysis)], Layout.TABLES_ACROSS
        if len(analysis.problem.predictors) == 1:
            return self._fit_of_one(listed)
        beside = (
            coefficients.estimates(analysis, level) if listed else diagnostics.residuals(analysis)
        )
        return [plots.against_actual(analysis), beside], listed, Layout.TABLES_ACROSS

    def _fit_of_one(self, listed: list[Table]) -> Shown:
        analysis, settings, problem = self.analysis, self.settings, self.analysis.problem
        tool = settings.tool_for(self.data)
        grab = partial(editing.grab, self.data, analysis, tool, self._own) if tool else None
        main = curves.fit_plot(analysis, settings.level, settings.residuals, self._own, grab)
        if any(settings.query) or tool == "predict":
            at = typed_row(problem.predictors, settings.query, problem.typical)
            predicted = analysis.predict(at[None])
            height = predicted.means
            if predicted.shares is not None and analysis.has_many_classes:
                height = predicted.shares.max(axis=0)
            probe = Points(
                "probe",
                at,
                height,
                size=15,
                shape="cross",
                colour=Ink.ACCENT,
                label=_("Prediction"),
            )
            main = replace(main, marks=[*main.marks, probe])
        shown, x = [main, diagnostics.residuals(analysis)], problem.train.raw[:, 0]
        if (
            analysis.inference
            and analysis.inference.fit.is_least_squares
            and not problem.predictors[0].levels
        ):
            degree = len(listed[0]) - 1
            if degree == 1 and np.ptp(x):
                shown.insert(1, working.plot(x, problem.train.y, self._own))
            listed += [tables.powers(analysis, degree)] if degree > 1 else []
        is_wide = bool(listed) and len(listed[0].columns) > 7
        return shown, listed, Layout.TABLES_ACROSS if is_wide else Layout.TABLES_BELOW

    def _tree(self) -> Shown:
        view = TreeView(self.analysis, self.settings.node)
        shown = [view.diagram(), view.linked(self.settings.level)]
        return shown, [view.table()], Layout.TABLES_BESIDE

    def _path(self) -> Shown:
        shown = [
            coefficients.penalty_path(self.analysis),
            coefficients.estimates(self.analysis, self.settings.level),
        ]
        return shown, self._coefficients(), Layout.TABLES_BESIDE

    def _effects(self) -> Shown:
        names = [predictor.name for predictor in self.analysis.problem.predictors]
        first = (
            names.index(self.settings.effects_from) if self.settings.effects_from in names else 0
        )
        return [effects.plot(self.analysis, self.settings.level, first)], [], Layout.GRID

    def _compare(self) -> Shown:
        assert self.compared is not None
        return [plots.compared(self.analysis, self.compared)], [self.compared], Layout.TABLES_BELOW

    def _diagnostics(self) -> Shown:
        return diagnostics.all_of(self.analysis), [], Layout.GRID

    def _rows(self) -> Shown:
        analysis, problem, level = self.analysis, self.analysis.problem, self.settings.level
        listed, is_scored = [tables.rows(analysis, problem.train, analysis.train, level)], False
        if problem.test and analysis.test:
            listed.insert(0, tables.rows(analysis, problem.test, analysis.test, level))
            is_scored = not np.isnan(problem.test.y).all()
        return [plots.against_actual(analysis, on_test=is_scored)], listed, Layout.TABLES_BELOW
