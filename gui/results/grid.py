"""The editable grid of a table's cells."""

import csv
import io
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QActionGroup, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QInputDialog, QMenu

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data import edits
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import Variable, level_names
from learnscope.engine.results.result import Column, Table
from learnscope.engine.settings.base import Changes
from learnscope.gui.results.grid_model import ROLES, GridModel
from learnscope.gui.results.spreadsheet import SpreadsheetView
from learnscope.gui.results.table import TableCard
from learnscope.gui.results.table_model import RIGHT
from learnscope.gui.style.theme import scaled

Edit = Callable[[TableSource], Changes]


def _as_table(data: TableSource) -> Table:
    def cells(variable: Variable) -> Any:
        if variable.levels is None:
            return variable.values
        return level_names(variable.levels, variable.values)

    columns = [Column(each.name, each.name, cells(each)) for each in data.typed.variables]
    return Table("table", _(data.title), columns)


class GridView(SpreadsheetView):
    """Edits a table of data. Each edit leaves as `edited`, with the settings that it changes."""

    edited = Signal(object)
    edit_rejected = Signal(str)
    command_requested = Signal(str)

    cells: GridModel
    _font_sizes = (13,)

    def __init__(self) -> None:
        super().__init__(GridModel())
        self.setShowGrid(True)
        self.setAccessibleName(_("Cells"))
        self.verticalHeader().show()
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultAlignment(RIGHT)
        self.horizontalHeader().setFixedHeight(scaled(38))
        self.horizontalHeader().sectionPressed.disconnect()
        self.horizontalHeader().sectionClicked.connect(self._show_heading_menu)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_cell_menu)
        self.cells.edit_requested.connect(self._apply)
        self.menu = QMenu(self)

    def show_data(self, data: TableSource) -> None:
        before, current = self.cells.source, self.currentIndex()
        if data is before:
            return
        row, column = current.row(), current.column()
        self.cells.show_data(data)
        if before and before.id == data.id and row >= 0 and not self.currentIndex().isValid():
            self.go_to(row, column)
        self.fit_columns()

    def whole_table(self) -> Table:
        assert self.cells.source is not None
        return _as_table(self.cells.source)

    def event(self, event: QEvent) -> bool:
        # In the grid, Paste fills cells. Elsewhere the menu's shortcut makes a new table.
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if (
            is_override
            and isinstance(event, QKeyEvent)
            and event.matches(QKeySequence.StandardKey.Paste)
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._paste()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._apply(partial(edits.clear_cells, areas=self.selected_ranges()))
        else:
            super().keyPressEvent(event)

    def fill_menu(self, column: int) -> None:
        """Fill `menu` with the commands for a column, and for the selected rows."""
        data, menu = self.cells.source, self.menu
        menu.clear()
        if data is None or not 0 <= column < len(data.typed.variables):
            return
        variable = data.typed.variables[column]
        name, role = variable.name, edits.roles_of(data)[variable.name]
        is_category = variable.levels is not None
        kinds = {False: _("Numeric"), True: _("Categorical")}
        groups = (
            [
                (t, k == is_category, partial(edits.set_kind, name=name, categorical=k))
                for k, t in kinds.items()
            ],
            [
                (_(t), r == role, partial(edits.set_role, name=name, role=r))
                for r, t in ROLES.items()
            ],
        )
        for choices in groups:
            group = QActionGroup(menu)
            for title, ticked, edit in choices:
                action = group.addAction(menu.addAction(title, partial(self._apply, edit)))
                action.setCheckable(True)
                action.setChecked(ticked)
            menu.addSeparator()
        menu.addAction(_("Plot This Column"), lambda: self.edited.emit({"x": name}))
        menu.addAction(_("Rename Column…"), partial(self._rename, name))
        menu.addAction(
            _("Delete Column"), partial(self._apply, partial(edits.delete_column, name=name))
        )
        if rows := self.selected()[0].tolist():
            menu.addAction(
                _("Delete Selected Rows"),
                partial(self._apply, partial(edits.delete_rows, rows=rows)),
            )

    def _show_heading_menu(self, column: int) -> None:
        header = self.horizontalHeader()
        self.fill_menu(column)
        self.menu.popup(
            header.mapToGlobal(QPoint(header.sectionViewportPosition(column), header.height()))
        )

    def _show_cell_menu(self, at: QPoint) -> None:
        self.fill_menu(self.currentIndex().column())
        self.menu.popup(self.viewport().mapToGlobal(at))

    def _rename(self, name: str) -> None:
        new_name, confirmed = QInputDialog.getText(
            self, _("Rename the column"), _("Name"), text=name
        )
        if confirmed:
            self._apply(partial(edits.rename_column, name=name, new_name=new_name))

    def _paste(self) -> None:
        current = self.currentIndex()
        if self.cells.shape[0] == 1 or not current.isValid():
            self.command_requested.emit("paste")
            return
        text = io.StringIO(QGuiApplication.clipboard().text(), newline="")
        try:
            block = list(csv.reader(text, delimiter="\t"))
        except csv.Error as error:
            self.edit_rejected.emit(
                _("The clipboard holds no cells: {reason}.").format(reason=error)
            )
            return
        if block:
            self._apply(
                partial(edits.set_cells, row=current.row(), column=current.column(), block=block)
            )

    def _apply(self, edit: Edit) -> None:
        assert self.cells.source is not None
        try:
            self.edited.emit(edit(self.cells.source))
        except InputError as error:
            self.edit_rejected.emit(error.message)


class GridCard(TableCard):
    """The grid in a card, with the table's title and export button."""

    view: GridView
    shows_result = False

    def __init__(self) -> None:
        super().__init__(GridView())
        self.tabs.hide()

    def show_data(self, data: TableSource) -> None:
        self.title.setText(_(data.title))
        self.view.show_data(data)
