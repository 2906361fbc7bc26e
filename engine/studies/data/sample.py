"""The rows that the Data tab describes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.arrays import Ints
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.runtime.cache import cached


class Sample(NamedTuple):
    """The `table` of the rows that the filter keeps, and their `numbers` in the grid, from 1."""

    table: DataTable
    response: Variable
    numbers: Ints


def sample_of(data: TableSource) -> Sample:
    table = data.typed if data.kept_rows.all() else _filtered(data)
    return Sample(table, table.by_name[data.response.name], np.flatnonzero(data.kept_rows) + 1)


@cached
def _filtered(data: TableSource) -> DataTable:
    rows = np.flatnonzero(data.kept_rows)
    return data.typed.mapped(lambda each: replace(each, values=each.values[rows]).pruned())
