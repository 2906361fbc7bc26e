"""The order in which the grid shows a table's rows. The table itself keeps its own."""

from dataclasses import dataclass, replace

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.data.tables.table import Variable


@dataclass(frozen=True, eq=False)
class RowOrder:
    """`rows` holds the table's row for each line of the grid, sorted by the column `name`."""

    name: str
    descending: bool
    rows: Ints
    _sorted_values: Floats

    @classmethod
    def by(cls, variable: Variable, descending: bool) -> "RowOrder":
        """Missing cells come last either way, and ties keep the table's order."""
        keys = -variable.values if descending else variable.values
        return cls(variable.name, descending, np.argsort(keys, kind="stable"), variable.values)

    def following(self, variables: tuple[Variable, ...], is_typing: bool) -> "RowOrder | None":
        """The order once the table has changed. No row moves from under the one who is typing."""
        named = (each for each in variables if each.name == self.name)
        renamed = (each for each in variables if each.values is self._sorted_values)
        if (variable := next(named, None) or next(renamed, None)) is None:
            return None
        length = len(variable.values)
        if variable.values is self._sorted_values or (is_typing and length >= len(self.rows)):
            rows = np.concatenate([self.rows, np.arange(len(self.rows), length)])
            return replace(self, name=variable.name, rows=rows, _sorted_values=variable.values)
        return self.by(variable, self.descending)
