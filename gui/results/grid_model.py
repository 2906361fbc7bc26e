"""A table of data as the grid's cells, which can be typed into."""

from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, Qt, Signal

from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data import edits
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import Variable
from learnscope.gui.results.table_model import LEFT, RIGHT, Index, TableModel

_DISPLAY, _EDIT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole


ROLES = {"response": N_("Response"), "predictor": N_("Predictor"), "ignored": N_("Ignored")}


_EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


class GridModel(TableModel):
    """An editable model over a `TableSource`, with a spare row and column for new cells."""

    edit_requested = Signal(object)
    """With a function from the data to the settings that the edit changes."""

    def __init__(self) -> None:
        super().__init__()
        self.source: TableSource | None = None
        self._variables: tuple[Variable, ...] = ()
        self._roles: dict[str, str] = {}

    def show_data(self, data: TableSource) -> None:
        rows, columns = len(data.table) + 1, len(data.table.variables) + 1
        is_same_table = self.source is not None and self.source.id == data.id
        # A reset would close the cell's editor and lose the user's place.
        if is_same_table and rows >= self.shape[0] and columns >= self.shape[1]:
            self._set_source(data)
            self._grow(rows, columns)
        else:
            self.beginResetModel()
            self._set_source(data)
            self.shape = rows, columns
            self.endResetModel()
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, columns - 1)
        self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, columns - 1))

    def text(self, row: int, column: int) -> str:
        if row + 1 >= self.shape[0] or column >= len(self._variables):
            return ""
        return self._variables[column].cell_text(self._variables[column].values[row])

    def heading(self, column: int) -> str:
        if column >= len(self._variables):
            return "+"
        variable = self._variables[column]
        kind = _("number") if variable.levels is None else _("category")
        return f"{variable.name}\n{kind}, {_(ROLES[self._roles[variable.name]]).lower()}"

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        return super().data(index, _DISPLAY if role == _EDIT else role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical and role == _DISPLAY:
            return str(section + 1) if section + 1 < self.shape[0] else "+"
        return super().headerData(section, orientation, role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if value != self.text(index.row(), index.column()):
            self.edit_requested.emit(
                partial(edits.set_cells, row=index.row(), column=index.column(), block=[[value]])
            )
        return True

    def _set_source(self, data: TableSource) -> None:
        self.source, self._variables, self._roles = data, data.typed.variables, edits.roles_of(data)
        self.align([RIGHT if v.levels is None else LEFT for v in self._variables] + [LEFT])

    def _grow(self, rows: int, columns: int) -> None:
        if rows > self.shape[0]:
            self.beginInsertRows(QModelIndex(), self.shape[0], rows - 1)
            self.shape = rows, self.shape[1]
            self.endInsertRows()
        if columns > self.shape[1]:
            self.beginInsertColumns(QModelIndex(), self.shape[1], columns - 1)
            self.shape = rows, columns
            self.endInsertColumns()
