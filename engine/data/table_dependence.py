"""How a table's rows depend on one another: by group, by time, or as copies."""

from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data import copies
from learnscope.engine.data.rows import Rows
from learnscope.engine.data.table_roles import TableRoles
from learnscope.engine.data.tables.table import Variable


class TableDependence(TableRoles):
    """Each array here has an entry for each of the usable rows."""

    @property
    def has_times(self) -> bool:
        return bool(self.time)

    @cached_property
    def dependent_rows(self) -> Rows | None:
        groups, times = self._groups(), self._times()
        if groups is None and times is None:
            return None
        count = np.count_nonzero(self.usable_rows)
        return Rows(np.empty((count, 0)), np.zeros(count), groups=groups, times=times)

    @cached_property
    def copies_apart(self) -> int:
        """How many rows have a copy that a split could part them from, if that is no chance."""
        if self.group_copies or not any(each.levels is None for each in self.predictors):
            return 0
        keys, rows = self._row_keys(*self._unused_measurements()), np.flatnonzero(self.usable_rows)
        apart = np.arange(len(rows))
        if name := self.group or self.time:
            # Copies within one group, or at one time, stay together as it is.
            sides = copies.row_keys([self.typed.by_name[name].values[rows]])
            apart = np.unique(keys ^ sides, return_index=True)[1]
        if not copies.are_beyond_chance(self.predictors, self.response, rows[apart], keys[apart]):
            return 0
        if not name:
            return int(np.count_nonzero(copies.is_repeated(keys)))
        return int(np.count_nonzero(np.isin(keys, keys[apart][copies.is_repeated(keys[apart])])))

    def _unused_measurements(self) -> list[Variable]:
        """Two cars with one engine are no copies if their weights differ, predictor or not."""
        taken = {*self.unusable, *self.ignored, *self.side_columns, self.response.name}
        taken |= {each.name for each in self.predictors}
        others = (each for each in self._typed_as_read.variables if each.name not in taken)
        return [each for each in others if not each.is_date and copies.is_continuous(each)]

    def _row_keys(self, *others: Variable) -> copies.Keys:
        columns = (self.response, *self.predictors, *others)
        return copies.row_keys([self._usable(each) for each in columns])

    def _usable(self, variable: Variable) -> Floats:
        return variable.values if self.usable_rows.all() else variable.values[self.usable_rows]

    def _groups(self) -> Ints | None:
        groups = None
        if self.group == self.response.name:
            raise InputError(_("The response cannot be the group too."), "data.group")
        if self.group:
            values = self._usable(self.typed.by_name[self.group])
            groups = np.unique(values, return_inverse=True)[1]
        if not self.group_copies:
            return groups
        _keys, first, codes = np.unique(self._row_keys(), return_index=True, return_inverse=True)
        if len(first) == len(codes):
            return groups
        # Numbered in the table's order, so that the splits do not depend on the hash.
        alike = np.argsort(np.argsort(first))[codes]
        return alike if groups is None else copies.joined_groups(groups, alike)

    def _times(self) -> Floats | None:
        if not self.time:
            return None
        if self.time == self.response.name:
            raise InputError(_("The response cannot be the time too."), "data.time")
        times = self._usable(self.time_column)
        if np.isnan(times).any():
            message = _("A time must be a date or a number, and “{name}” holds text.")
            raise InputError(message.format(name=self.time), "data.time")
        return times

    @property
    def time_column(self) -> Variable:
        """The time as dates or numbers, even if models take it as categories."""
        return self.preparation.extended(self.made_numeric).by_name[self.time].as_numbers
