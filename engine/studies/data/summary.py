"""A summary of each column."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.dates import SECONDS_IN_A_DAY
from learnscope.engine.core.formatting import Cell, listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.edits import shown_roles
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.results.dates import date_cells, rounded_date
from learnscope.engine.results.marks import quartiles
from learnscope.engine.results.result import Column, Table
from learnscope.engine.runtime.cache import cached


class ColumnSummary(NamedTuple):
    """A cell is empty where it does not apply to the column's kind."""

    minimum: Cell = ""
    q1: Cell = ""
    median: Cell = ""
    mean: Cell = ""
    q3: Cell = ""
    maximum: Cell = ""
    sd: Cell = ""
    levels: Cell = ""


@cached
def summarise(variable: Variable) -> ColumnSummary:
    """The levels of a category, or what R's `summary` gives for a number, and its SD."""
    if variable.levels is not None:
        return ColumnSummary(levels=f"{variable.distinct:,}: {listing(variable.levels, 5)}")
    values = variable.values[~np.isnan(variable.values)]
    if not len(values):
        return ColumnSummary(*[None] * 7)
    with np.errstate(over="ignore", invalid="ignore"):
        mean, sd = float(values.mean()), float(values.std(ddof=1)) if len(values) > 1 else None
        q1, median, q3 = quartiles(values[None])[0].tolist()
    low, high = variable.span
    if variable.is_date:
        # As in R, the mean of some days is the day that it falls in.
        middle = [
            math.floor(days) if variable.is_whole else rounded_date(days, 2 / SECONDS_IN_A_DAY)
            for days in (q1, median, mean, q3)
        ]
        return ColumnSummary(*date_cells([low, *middle, high]))._replace(sd=sd)
    if variable.is_whole and max(-low, high) < 1e15:
        low, high = int(low), int(high)
    return ColumnSummary(low, q1, median, mean, q3, high, sd)


def _kind(variable: Variable) -> str:
    if variable.levels is not None:
        return _("categorical")
    return _("date") if variable.is_date else _("numeric")


def table(data: TableSource, variables: Sequence[Variable]) -> Table:
    """One row for each of these columns of the data."""
    parts = dict(
        zip(ColumnSummary._fields, zip(*map(summarise, variables), strict=True), strict=True)
    )
    labels = {
        "minimum": _("Min"),
        "q1": _("Q1"),
        "median": _("Median"),
        "mean": _("Mean"),
        "q3": _("Q3"),
        "maximum": _("Max"),
        "sd": _("SD"),
        "levels": _("Levels"),
    }
    roles = shown_roles(data)
    return Table(
        "columns",
        _("Columns"),
        [
            Column("name", _("Name"), [each.name for each in variables]),
            Column("kind", _("Kind"), list(map(_kind, variables))),
            Column("role", _("Role"), [roles[each.name] for each in variables]),
            Column("missing", _("Missing"), [each.missing for each in variables]),
            *(Column(key, label, parts[key]) for key, label in labels.items()),
        ],
        _("Columns"),
    )
