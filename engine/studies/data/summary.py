"""A summary of each column."""

from typing import NamedTuple

import numpy as np

from learnscope.engine.core.formatting import Cell, listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.edits import roles_of
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.results.result import Column, Table
from learnscope.engine.runtime.cache import cached


class ColumnSummary(NamedTuple):
    """A cell is empty where it does not apply to the column's kind."""

    minimum: Cell = ""
    mean: Cell = ""
    maximum: Cell = ""
    sd: Cell = ""
    levels: Cell = ""


@cached
def summarise(variable: Variable) -> ColumnSummary:
    """The range, mean and SD of a number, or the levels of a category."""
    if variable.levels is not None:
        return ColumnSummary(levels=f"{variable.distinct:,}: {listing(variable.levels, 5)}")
    values = variable.values[~np.isnan(variable.values)]
    if not len(values):
        return ColumnSummary(None, None, None, None)
    low, high = (
        int(end) if variable.is_whole and abs(end) < 1e15 else end for end in variable.span
    )
    with np.errstate(over="ignore", invalid="ignore"):
        return ColumnSummary(
            low, float(values.mean()), high, float(values.std(ddof=1)) if len(values) > 1 else None
        )


def table(data: TableSource) -> Table:
    """One row for each column of the data."""
    variables = data.typed.variables
    parts = dict(
        zip(ColumnSummary._fields, zip(*map(summarise, variables), strict=True), strict=True)
    )
    labels = {
        "minimum": _("Min"),
        "mean": _("Mean"),
        "maximum": _("Max"),
        "sd": _("SD"),
        "levels": _("Levels"),
    }
    kinds = [_("numeric") if each.levels is None else _("categorical") for each in variables]
    roles = roles_of(data)
    return Table(
        "columns",
        _("Columns"),
        [
            Column("name", _("Name"), [each.name for each in variables]),
            Column("kind", _("Kind"), kinds),
            Column("role", _("Role"), [_(roles[each.name]) for each in variables]),
            Column("missing", _("Missing"), [each.missing for each in variables]),
            *(Column(key, label, parts[key]) for key, label in labels.items()),
        ],
    )
