"""What each view of the Data study shows."""

from dataclasses import dataclass, replace

from learnscope.engine.core.i18n import _
from learnscope.engine.data.table_notes import data_tab_notes
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.results.result import Layout, Plot, Result, Table, Value
from learnscope.engine.studies.data import matrices, plots, summary
from learnscope.engine.studies.data.correlations import Correlations
from learnscope.engine.studies.data.counts import cross_table
from learnscope.engine.studies.data.sample import Sample

MOST_IN_A_MATRIX = {"correlations": 24, "pairs": 6}
"""The most columns of each view that is a matrix."""
_FEW_ROWS = 10


@dataclass(frozen=True, eq=False)
class DataViews:
    """`x`, `y` and `matrix` are the sample's columns to plot. `numeric` counts the numeric ones."""

    data: TableSource
    sample: Sample
    x: Variable
    y: Variable
    matrix: tuple[Variable, ...]
    numeric: int
    correlations: Correlations | None

    def result(self, view: str) -> Result:
        show = {
            "table": self._table,
            "plots": self._plots,
            "correlations": self._correlations,
            "pairs": self._pairs,
        }[view]
        shown, listed, layout = show()
        if view in MOST_IN_A_MATRIX and len(self.matrix) < self.numeric:
            text = _("{shown} of the {count:,} numeric columns are shown (at most {most}).")
            limit = text.format(
                shown=len(self.matrix), count=self.numeric, most=MOST_IN_A_MATRIX[view]
            )
            shown[0] = replace(shown[0], caption=f"{limit} {shown[0].caption}".strip())
        listed.append(summary.table(self.data, self.sample.table.variables))
        return Result(self._values(), shown, listed, data_tab_notes(self.data), layout)

    def _values(self) -> list[Value]:
        data, table = self.data, self.sample.table
        left_out = len(data.typed) - len(table)
        tested = len(table) - int(data.training_rows.sum())
        return [
            Value("rows", _("Rows"), len(table)),
            # The notes give these two, with their conditions.
            Value("filtered_rows", _("Filtered out"), left_out, headline=False),
            Value("test_rows", _("Test rows"), tested, headline=False),
            Value("columns", _("Columns"), len(table.variables)),
            Value("missing", _("Missing cells"), sum(each.missing for each in table.variables)),
            Value("predictors", _("Predictors"), len(data.predictors)),
            Value("response", _("Response"), data.response.name),
            Value("numeric_columns", _("Numeric columns"), self.numeric, headline=False),
        ]

    def _table(self) -> tuple[list[Plot], list[Table], Layout]:
        return [plots.distribution(self.x, self.sample.response)], [], Layout.CELLS

    def _plots(self) -> tuple[list[Plot], list[Table], Layout]:
        x, y = self.x, self.y
        if _is_categorical(x) and _is_categorical(y):
            counts = cross_table(x, y)
            # A mosaic takes the classes' colours for the levels of y, so the bars must too.
            beside = plots.distribution(x, y if counts.is_mosaic else self.sample.response)
            return [counts.plot(), beside], [counts.table()], Layout.TABLES_ACROSS
        shown = [plots.scatter(self.sample, x, y), plots.distribution(x, self.sample.response)]
        return shown, [], Layout.TABLES_ACROSS

    def _correlations(self) -> tuple[list[Plot], list[Table], Layout]:
        assert self.correlations is not None
        matrix = matrices.correlation_matrix(self.correlations, (self.x.name, self.y.name))
        pair, *_others = self._plots()[0]
        return [matrix, pair], [matrices.correlation_table(self.correlations)], Layout.TABLES_BESIDE

    def _pairs(self) -> tuple[list[Plot], list[Table], Layout]:
        matrix = matrices.scatter_matrix(self.matrix, self.sample.response, self.sample.numbers)
        return [matrix], [], Layout.GRID


def _is_categorical(variable: Variable) -> bool:
    """Many rows of two whole numbers, such as 0 and 1, would hide one another as levels do."""
    if variable.levels is not None:
        return True
    return len(variable.values) > _FEW_ROWS and variable.is_whole and variable.distinct == 2
