"""What can be done with a result's table: its buttons, its rows' menu and keys, and sorting."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QPushButton, QTableView, QWidget

from learnscope.engine.core.formatting import plain
from learnscope.engine.results.display import is_text
from learnscope.engine.results.result import Table
from learnscope.engine.settings.base import Changes
from learnscope.gui.results.table_model import TableModel
from learnscope.gui.style.theme import GAP
from learnscope.gui.style.widgets import ElidedLabel, delete_widget, row


class TableActions(QWidget):
    """A bar under the table. It acts on the selected row, or else on the table's default one."""

    edited = Signal(object)

    def __init__(self, view: QTableView, cells: TableModel, show: Callable[[Table], None]) -> None:
        """`show` puts a table into the `view`, whose model is `cells`."""
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        self.subject = ElidedLabel()
        self.menu = QMenu(self)
        self._view, self._cells, self._show, self._given = view, cells, show, cells.table
        self._order: tuple[str, bool] | None = None
        self._of_row, self._of_table = row(), row()
        line = row(self._of_row, self.subject, self._of_table)
        line.setStretch(1, 1)
        line.setContentsMargins(0, GAP // 2, 0, 2)
        self.setLayout(line)

        view.selectionModel().selectionChanged.connect(self._show_row)
        view.horizontalHeader().sectionClicked.connect(self._sort)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(self._show_menu)
        view.doubleClicked.connect(self._take_first_action)
        enter = QShortcut(view)
        enter.setKeys([QKeySequence(Qt.Key.Key_Return), QKeySequence(Qt.Key.Key_Enter)])
        enter.setContext(Qt.ShortcutContext.WidgetShortcut)
        enter.activated.connect(self._take_first_action)

    def show_table(self, table: Table) -> None:
        """Show it in the view. A selected row stays selected wherever it moves."""
        view, behaviours = self._view, QTableView.SelectionBehavior
        if (table.key, table.sorted_by) != (self._given.key, self._given.sorted_by):
            self._order = None
        selected = _first(self.row_actions) if view.selectionModel().hasSelection() else None
        self._given = table
        # Where a click on a heading is a setting, the study has put the rows in order itself.
        is_in_order = any(column.sort for column in table.columns)
        order = self._order or (None if is_in_order else table.sorted_by)
        self._show(_sorted(table, *order) if order else table)
        view.setSelectionBehavior(
            behaviours.SelectRows if table.row_actions else behaviours.SelectItems
        )
        if selected and selected != _first(self.row_actions):
            firsts = list(map(_first, self._cells.table.row_actions))
            view.clearSelection()
            if selected in firsts:
                view.selectRow(firsts.index(selected))
        self._build_buttons()
        self._show_row()
        self.setVisible(bool(self.buttons))

    @property
    def _row(self) -> int:
        selection = self._view.selectionModel().selection()
        return selection.at(0).top() if selection.size() else self._cells.table.default_row

    @property
    def row_actions(self) -> Mapping[str, Changes]:
        """Those of the row that the bar names."""
        of_rows = self._cells.table.row_actions
        return of_rows[self._row] if self._row < len(of_rows) else {}

    def _build_buttons(self) -> None:
        places = {title: self._of_row for actions in self._given.row_actions for title in actions}
        places |= dict.fromkeys(self._given.actions, self._of_table)
        if places.keys() == self.buttons.keys():
            return
        for old in self.buttons.values():
            delete_widget(old)
        self.buttons = {title: QPushButton(title.replace("&", "&&")) for title in places}
        for title, button in self.buttons.items():
            button.clicked.connect(lambda _on=False, title=title: self._take(title))
            places[title].addWidget(button)
            button.show()

    def _show_row(self) -> None:
        cells, actions = self._cells, self.row_actions
        for title, button in self.buttons.items():
            button.setEnabled(title in actions or title in self._given.actions)
        is_named = bool(actions) and is_text(cells.table.columns[0])
        self.subject.setText(cells.text(self._row, 0) if is_named else "")

    def _take(self, title: str) -> None:
        if changes := {**self._given.actions, **self.row_actions}.get(title):
            self.edited.emit(changes)

    def _take_first_action(self) -> None:
        self._take(next(iter(self.row_actions), ""))

    def _show_menu(self, place: QPoint) -> None:
        self.menu.clear()
        for title in self.row_actions:
            self.menu.addAction(title.replace("&", "&&"), partial(self._take, title))
        if self.row_actions:
            self.menu.popup(self._view.viewport().mapToGlobal(place))

    def _sort(self, section: int) -> None:
        if not self._given.sorted_by:
            return
        column = self._given.columns[section]
        self._view.clearSelection()
        is_rising = self._cells.table.sorted_by == (column.key, False)
        self._order = None if column.sort else (column.key, is_rising)
        self.show_table(self._given)
        if column.sort and column.key != self._given.sorted_by[0]:
            self.edited.emit(column.sort)


def _first(actions: Mapping[str, Changes]) -> Changes | None:
    return next(iter(actions.values()), None)


def _sorted(table: Table, key: str, descending: bool) -> Table:
    """Blank and undefined cells come last either way."""
    column = next((each for each in table.columns if each.key == key), None)
    if column is None:
        return table
    cells = {n: cell for n, cell in enumerate(map(plain, column.cells)) if cell not in (None, "")}
    rows = sorted(cells, key=lambda n: (isinstance(cells[n], str), cells[n]), reverse=descending)
    rows += [n for n in range(len(table)) if n not in cells]
    return replace(table.take(np.array(rows, dtype=int)), sorted_by=(key, descending))
