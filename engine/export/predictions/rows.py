"""Which model predicts which rows for an export."""

from dataclasses import dataclass, replace

import numpy as np

from learnscope.engine.core.arrays import Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.imputation import Imputer
from learnscope.engine.data.matching import match_test_table
from learnscope.engine.data.problem import Problem, RawRows, unsplit_problem
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.project.project import Project
from learnscope.engine.runtime.progress import Task
from learnscope.engine.studies.common.table_fit import FitsTables, TableFit
from learnscope.engine.studies.formula import check_formula, formula_warnings


class NoTestRows(InputError):
    """There is neither a test table nor a holdout."""


@dataclass(frozen=True, eq=False)
class PredictedRows:
    """The `predictions` for the rows at `numbers` of `table`, which is as it was read.

    That is the test table, or else the training table, some of whose rows were held out.
    With `has_rivals`, the tab shows other models too, which may well be better.
    """

    data: TableSource
    fit: TableFit
    table: DataTable
    numbers: Ints
    predictions: Predictions
    has_rivals: bool

    def description(self) -> str:
        """The model and the rows, in a sentence or two."""
        model, test = self.fit.model, self.data.test
        text = (
            _("{model}, fitted to {trained:,} rows, predicts all {count:,} rows of {table}.")
            if test
            else _("{model}, fitted to {trained:,} rows, predicts the {count:,} held-out rows.")
        )
        return text.format(
            model=model.at(self.fit.step).full_name if model.path.field else model.full_name,
            trained=len(self.fit.problem.train),
            count=len(self.numbers),
            table=test.title if test else "",
        )

    def notes(self) -> list[str]:
        """What the user might not expect of the model or the rows."""
        notes, test = [], self.data.test_set
        if self.has_rivals:
            text = _(
                "This is the tab’s own model, {model}, which need not be the best. "
                "For another, choose “Use this model” first."
            )
            notes.append(text.format(model=self.fit.model.full_name))
        if self.data.test and test and not test.rows.all():
            text = _(
                "Rows outside the filter: {count:,}. They are predicted too, "
                "though the model was not fitted to their like."
            )
            notes.append(text.format(count=np.count_nonzero(~test.rows)))
        return notes


def predicted_rows(project: Project) -> Task[PredictedRows]:
    """Of the current tab's model, or of the one that it measures."""
    tab = project.tab.with_upstream[-1]
    study, data = tab.study, tab.data
    if not isinstance(study, FitsTables):
        raise InputError(_("This tab has no model to predict with."))
    if warning := project.data_warning:
        raise InputError(warning.refusal)
    if not isinstance(data, TableSource):
        raise InputError(_("Predictions are exported for a table. Open or pick one first."))
    check_formula(tab.study, data)
    formula_warnings(tab.study, data)
    fit = yield from study.table_fit(data)
    if fit.model.has(Capability.CONTINGENCY_TABLE):
        raise InputError(_("A log-linear model describes its own cells, and predicts no rows."))
    if (rows := fit.problem.test) is None:
        message = _("There are no rows to predict. Open a test table, or hold some rows out.")
        raise NoTestRows(message, "data.test")
    table = data.test.table if data.test else data.table
    if data.test and len(rows) < len(table):
        rows = _unfiltered(data, fit.problem)
    predictions = yield from fit.predict(rows)
    has_rivals = tab.id == "resampling" and tab.study.view in {"compare", "tune"}
    return PredictedRows(data, fit, table, rows.numbers, predictions, has_rivals)


def _unfiltered(data: TableSource, problem: Problem) -> RawRows:
    """Every row of the test table, imputed as those that the filter keeps are."""
    assert data.test_set
    table, training = data.test_set.table, unsplit_problem(data, bool(problem.classes)).train
    # Rows that the filter drops may well be of other classes.
    actual = table.find(problem.response)
    table = replace(table, variables=tuple(v for v in table.variables if v is not actual))
    raw, y, _classes = match_test_table(
        table, problem.predictors, Variable(problem.response, training.y)
    )
    exposure = table.find(data.exposure) if data.exposure else None
    filled = Imputer.of(problem.predictors, training.raw).filled(raw)
    return RawRows(np.arange(len(table)), filled, y, exposure.values if exposure else None)
