"""A table of data as the grid's cells, which can be typed into."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal

from learnscope.engine.core.arrays import Ints
from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.data import edits
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import Variable
from learnscope.gui.results.row_order import RowOrder
from learnscope.gui.results.table_model import LEFT, RIGHT, CellStyle, Index, TableModel
from learnscope.gui.style.widgets import plain_tooltip

_DISPLAY, _EDIT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole
_DESCRIPTIONS = (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleDescriptionRole)
_LONGEST_EXPRESSION = 20
_LARGEST_ROUNDED = 1e7


_EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


class GridModel(TableModel):
    """An editable model over a `TableSource`, with a spare row and column for new cells."""

    edit_requested = Signal(object)
    """With a function from the data to the settings that the edit changes."""
    expression_typed = Signal(str, str)
    """With a derived column's name, empty for the spare column, and the text after “=”."""
    sorted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.source: TableSource | None = None
        self._variables: tuple[Variable, ...] = ()
        self._roles: dict[str, str] = {}
        self.order: RowOrder | None = None
        self.is_typing = False
        """Whether the data that is about to be shown comes of an edit in the grid."""

    def show_data(self, data: TableSource) -> None:
        rows, columns = len(data.table) + 1, len(data.typed.variables) + 1
        is_same_table = self.source is not None and self.source.id == data.id
        order = self.order if is_same_table else None
        self.order = order and order.following(data.typed.variables, self.is_typing)
        # A reset would close the cell's editor and lose the user's place.
        if is_same_table and rows >= self.shape[0] and columns >= self.shape[1]:
            self._set_source(data)
            self._grow(rows, columns)
        else:
            self.beginResetModel()
            self._set_source(data)
            self.shape = rows, columns
            self.endResetModel()
        self._repaint()

    def sort_by(self, variable: Variable | None, descending: bool = False) -> None:
        """Show the rows in a column's order, or with None in the table's."""
        self.order = RowOrder.by(variable, descending) if variable else None
        self._repaint()
        self.sorted.emit()

    def table_row(self, line: int) -> int:
        """The table's row on a line of the grid. Lines past the end stand for new rows."""
        return int(self.order.rows[line]) if self.order and line < len(self.order.rows) else line

    def table_rows(self, lines: range | Ints) -> Ints:
        rows = super().table_rows(lines)
        if self.order:
            within = rows < len(self.order.rows)
            rows[within] = self.order.rows[rows[within]]
        return rows

    def text(self, row: int, column: int) -> str:
        if not self._holds(row, column):
            return ""
        variable = self._variables[column]
        value = variable.values[self.table_row(row)]
        if self._expression(column) and not variable.is_date and abs(value) < _LARGEST_ROUNDED:
            value = float(f"{value:.7g}")  # as R prints it; a copy has every digit
        return variable.cell_text(value) or self._code(row, column)

    def style(self, row: int, column: int) -> CellStyle:
        style = CellStyle.PLAIN
        if self.source is None or not self._holds(row, column):
            return style
        if self._variables[column].name in self.source.expressions:
            style |= CellStyle.COMPUTED
        if not self.source.kept_rows[self.table_row(row)]:
            style |= CellStyle.GREYED
        if self._code(row, column):
            style |= CellStyle.GREYED | CellStyle.STRUCK_OUT
        return style

    def heading(self, column: int) -> str:
        if column >= len(self._variables):
            return "+"
        variable = self._variables[column]
        kind = _("date") if variable.is_date else _("number")
        kind = kind if variable.levels is None else _("category")
        name = variable.name
        if expression := self._expression(column):
            name += f" = {shortened(expression, _LONGEST_EXPRESSION)}"
        if self.order and self.order.name == variable.name:
            name += " ↓" if self.order.descending else " ↑"
        return f"{name}\n{kind}, {self._roles[variable.name]}"

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _EDIT and (expression := self._expression(index.column())):
            return f"={expression}"
        if role in _DESCRIPTIONS:
            return self._description(index.row(), index.column())
        return super().data(index, _DISPLAY if role == _EDIT else role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical and role == _DISPLAY:
            return self._row_heading(section)
        if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(self._column_description(section))
        return super().headerData(section, orientation, role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if value == self.data(index, _EDIT):
            return True
        row, column = self.table_row(index.row()), index.column()
        takes_expression = column == len(self._variables) or self._expression(column)
        if takes_expression and value.lstrip().startswith("="):
            name = self._variables[column].name if self._expression(column) else ""
            self.expression_typed.emit(name, value.lstrip()[1:])
        else:
            self.edit_requested.emit(
                partial(edits.set_cells, row=row, column=column, block=[[value]])
            )
        return True

    def _holds(self, line: int, column: int) -> bool:
        """Whether a cell is in the table, rather than in the spare row or column."""
        return column < len(self._variables) and line < len(self._variables[column].values)

    def _code(self, line: int, column: int) -> str:
        """What the table holds in a cell that counts as missing, such as −999."""
        variable, row = self._variables[column], self.table_row(line)
        if self.source is None or not np.isnan(variable.values[row]):
            return ""
        stored = self.source.table.by_name.get(variable.name)
        return stored.cell_text(stored.values[row]) if stored else ""

    def _description(self, line: int, column: int) -> str:
        style = self.style(line, column)
        if CellStyle.STRUCK_OUT in style:
            return _("This value counts as missing.")
        return _("The filter leaves this row out.") if CellStyle.GREYED in style else ""

    def _expression(self, column: int) -> str:
        """That of a derived column, and empty for any other."""
        if self.source is None or column >= len(self._variables):
            return ""
        return self.source.expressions.get(self._variables[column].name, "")

    def _column_description(self, column: int) -> str:
        if column == len(self._variables):
            return _("Type values here for a new column, or “=” and an expression to derive one.")
        return self._expression(column)

    def _row_heading(self, line: int) -> str:
        if self.source is None or not self._holds(line, 0):
            return "+"
        row = self.table_row(line)
        is_test = self.source.kept_rows[row] and not self.source.training_rows[row]
        return _("test {row}").format(row=row + 1) if is_test else str(row + 1)

    def _set_source(self, data: TableSource) -> None:
        self.source, self._variables = data, data.typed.variables
        self._roles = edits.shown_roles(data)
        self.align([RIGHT if v.levels is None else LEFT for v in self._variables] + [LEFT])

    def _repaint(self) -> None:
        rows, columns = self.shape
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, columns - 1)
        self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, rows - 1)
        self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, columns - 1))

    def _grow(self, rows: int, columns: int) -> None:
        if rows > self.shape[0]:
            self.beginInsertRows(QModelIndex(), self.shape[0], rows - 1)
            self.shape = rows, self.shape[1]
            self.endInsertRows()
        if columns > self.shape[1]:
            self.beginInsertColumns(QModelIndex(), self.shape[1], columns - 1)
            self.shape = rows, columns
            self.endInsertColumns()
