"""A result's tables on screen."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QMenu,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTabBar,
    QTableView,
    QToolButton,
)

from engine.formatting import column_format, is_text
from engine.i18n import _
from engine.results import Column, Table
from gui.theme import GAP
from gui.widgets import column, icon_button, label, row

ROW_HEIGHT = 22
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_DISPLAY, _ALIGNMENT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.TextAlignmentRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class TableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table("", "", ())
        self._shape = (0, 0)
        self._formats: list[Callable[[Any], str]] = []
        self.alignments: list[Qt.AlignmentFlag] = []

    def show_table(self, table: Table) -> None:
        shape = (len(table), len(table.columns))
        labels_before = [each.label for each in self.table.columns]
        reshaped = shape != self._shape or labels_before != [each.label for each in table.columns]
        if reshaped:
            self.beginResetModel()
        self.table, self._shape = table, shape
        self._formats = [column_format(each) for each in table.columns]
        self.alignments = [_LEFT if is_text(each) else _RIGHT for each in table.columns]
        if reshaped:
            self.endResetModel()
        else:
            self.dataChanged.emit(self.index(0, 0), self.index(shape[0] - 1, shape[1] - 1))

    def text(self, row: int, column: int) -> str:
        return self._formats[column](self.table.columns[column].cells[row])

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._shape[0]

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self._shape[1]

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.text(index.row(), index.column())
        return self.alignments[index.column()] if role == _ALIGNMENT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= self._shape[1]:
            return None
        if role == _DISPLAY:
            return self.table.columns[section].label
        return self.alignments[section] if role == _ALIGNMENT else None


class _CellPainter(QStyledItemDelegate):
    """Draws a cell in one call, where Qt would ask the model for eight roles."""

    def __init__(self, cells: TableModel) -> None:
        super().__init__(cells)
        self._cells = cells

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            super().paint(painter, option, index)
            return
        area, column = option.rect.adjusted(4, 0, -4, 0), index.column()
        text = self._cells.text(index.row(), column)
        painter.setPen(option.palette.text().color())
        fitting = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, self._cells.alignments[column] | Qt.TextFlag.TextSingleLine, fitting)


class TableView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.cells = TableModel()
        self.setModel(self.cells)
        self.setItemDelegate(_CellPainter(self.cells))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setFixedHeight(ROW_HEIGHT + 2)

    def show_table(self, table: Table) -> None:
        self.cells.show_table(table)
        self.setAccessibleName(table.title)
        self._fit_columns()

    def selection(self) -> Table:
        """The selected rows and columns, or the whole table if nothing is selected."""
        table, chosen = self.cells.table, self.selectedIndexes()
        if not chosen:
            return table
        rows = sorted({index.row() for index in chosen})
        columns = [table.columns[number] for number in sorted({index.column() for index in chosen})]
        parts = [Column(c.key, c.label, [c.cells[row] for row in rows], c.digits) for c in columns]
        return Table(table.key, table.title, parts)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            from gui.export.clipboard import copy_table

            copy_table(self.selection())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        table, measure = self.cells.table, self.fontMetrics().horizontalAdvance
        sampled = range(min(len(table), 12))
        needed = [
            14 + max(map(measure, [each.label, *(self.cells.text(row, number) for row in sampled)]))
            for number, each in enumerate(table.columns)
        ]
        spare = max(self.viewport().width() - sum(needed), 0) // max(len(needed), 1)
        for number, width in enumerate(needed):
            self.setColumnWidth(number, width + spare)


class TableCard(QFrame):
    """Shows one table at a time, with tabs where there are several."""

    export_requested = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self._tables: Sequence[Table] = ()
        self.view = TableView()
        self._title = label(role="title")
        self._title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName(_("Tables"))
        self.tabs.currentChanged.connect(self._show_current)

        self.menu = QMenu(self)
        self.menu.addAction(_("Export Table…"), lambda: self.export_requested.emit("table"))
        self.menu.addAction(_("Copy Table"), lambda: self.export_requested.emit("copy"))
        export_button = icon_button("export", _("Export the table"))
        export_button.setMenu(self.menu)
        export_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

        heading = row(self._title, export_button)
        heading.setStretch(0, 1)
        heading.setContentsMargins(GAP // 2, 0, 0, 0)
        layout = column(heading, self.view, row(self.tabs, None), gap=0)
        layout.setContentsMargins(GAP + 1, GAP - 2, GAP - 2, GAP // 2)
        self.setLayout(layout)

    @property
    def table(self) -> Table:
        return self.view.cells.table

    def height_for(self, rows: int) -> int:
        tabs = self.tabs.sizeHint().height() if len(self._tables) > 1 else 0
        return ROW_HEIGHT * (rows + 2) + 2 * GAP + 2 + tabs

    def show_tables(self, tables: Sequence[Table]) -> None:
        renamed = [table.name for table in tables] != [table.name for table in self._tables]
        self._tables = tables
        if renamed:
            self.tabs.blockSignals(True)
            while self.tabs.count():
                self.tabs.removeTab(0)
            for table in tables:
                self.tabs.addTab(table.name)
            self.tabs.blockSignals(False)
            self.tabs.setVisible(len(tables) > 1)
        self._show_current()

    def _show_current(self) -> None:
        if self._tables:
            table = self._tables[self.tabs.currentIndex()]
            self._title.setText(table.title)
            self.view.show_table(table)
