"""A result's tables on screen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QHeaderView,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTabBar,
    QTableView,
    QToolButton,
)

from engine.formatting import column_format, is_text
from engine.i18n import _
from engine.results import Table
from gui.theme import GAP, scaled
from gui.widgets import ElidedLabel, column, icon_button, row

ROW_HEIGHT = 22
_WIDEST = 280
_LONG = 1_000
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_DISPLAY, _ALIGNMENT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.TextAlignmentRole
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class TableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table("", "", ())
        self.shape = (0, 0)
        self._formats: list[Callable[[Any], str]] = []
        self.alignments: list[Qt.AlignmentFlag] = []

    def show_table(self, table: Table) -> None:
        shape = (len(table), len(table.columns))
        labels_before = [each.label for each in self.table.columns]
        reshaped = shape != self.shape or labels_before != [each.label for each in table.columns]
        if reshaped:
            self.beginResetModel()
        self.table, self.shape = table, shape
        self._formats = [column_format(each) for each in table.columns]
        self.alignments = []
        for each in table.columns:
            # Short words after a column of numbers would run into them.
            is_short = RIGHT in self.alignments and all(
                len(str(cell)) < 16 for cell in each.cells[:20]
            )
            self.alignments.append(LEFT if is_text(each) and not is_short else RIGHT)
        if reshaped:
            self.endResetModel()
        else:
            self.dataChanged.emit(self.index(0, 0), self.index(shape[0] - 1, shape[1] - 1))

    def text(self, row: int, column: int) -> str:
        return self._formats[column](self.table.columns[column].cells[row])

    def heading(self, column: int) -> str:
        return self.table.columns[column].label

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.shape[0]

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self.shape[1]

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.text(index.row(), index.column())
        return self.alignments[index.column()] if role == _ALIGNMENT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= self.shape[1]:
            return None
        if role == _DISPLAY:
            return self.heading(section)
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
    copy_requested = Signal()
    """For all of a long table, which is copied away from the GUI thread."""

    def __init__(self, cells: TableModel) -> None:
        super().__init__()
        self.cells = cells
        self.setModel(self.cells)
        self.setItemDelegate(_CellPainter(self.cells))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(scaled(ROW_HEIGHT))
        self.verticalHeader().setDefaultSectionSize(scaled(ROW_HEIGHT))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setHighlightSections(False)
        # A header that shares the selection asks about every row of a selected column as it paints.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self.cells, self))
        self.horizontalHeader().setFixedHeight(scaled(ROW_HEIGHT + 2))

    def show_table(self, table: Table) -> None:
        self.cells.show_table(table)
        self.setAccessibleName(table.title)
        self.fit_columns()

    def whole(self) -> Table:
        return self.cells.table

    def areas(self) -> list[tuple[range, range]]:
        """The selected rectangles. Listing their cells would take long on a large table."""
        selection = self.selectionModel().selection()
        areas = map(selection.at, range(selection.size()))
        return [(range(a.top(), a.bottom() + 1), range(a.left(), a.right() + 1)) for a in areas]

    def selected(self) -> tuple[list[int], list[int]]:
        """The rows and the columns that the selection touches."""
        rows = {row for down, _across in self.areas() for row in down}
        columns = {column for _down, across in self.areas() for column in across}
        return sorted(rows), sorted(columns)

    def selection(self) -> Table:
        """The selected rows and columns, or the whole table if nothing is selected."""
        table, (rows, columns) = self.whole(), self.selected()
        if not rows:
            return table
        rows = [row for row in rows if row < len(table)]
        parts = [table.columns[number] for number in columns if number < len(table.columns)]
        return replace(table, columns=[replace(c, cells=[c.cells[r] for r in rows]) for c in parts])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
        elif self.cells.shape[0] > _LONG and self._selects_all_or_nothing():
            self.copy_requested.emit()
        else:
            from gui.export.clipboard import copy_table

            copy_table(self.selection())

    def _selects_all_or_nothing(self) -> bool:
        return self.areas() in ([], [tuple(map(range, self.cells.shape))])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns()

    def fit_columns(self) -> None:
        cells, measure = self.cells, self.fontMetrics().horizontalAdvance
        rows, columns = cells.shape
        sampled = (
            [*range(min(rows, 8)), *range(8, rows, max(rows // 8, 1))] if columns < 100 else []
        )
        needed = []
        for number in range(columns):
            texts = [
                *cells.heading(number).split("\n"),
                *(cells.text(row, number) for row in sampled),
            ]
            needed.append(min(scaled(14) + max(map(measure, texts)), scaled(_WIDEST)))
        spare = max(self.viewport().width() - sum(needed), 0) // max(columns, 1)
        for number, width in enumerate(needed):
            self.setColumnWidth(number, width + spare)


class TableCard(QFrame):
    """Shows one table at a time, with tabs where there are several."""

    export_requested = Signal(str)
    turned = Signal()

    def __init__(self, view: TableView) -> None:
        super().__init__()
        self.setObjectName("card")
        self._tables: Sequence[Table] = ()
        self.view = view
        view.copy_requested.connect(lambda: self.export_requested.emit("copy"))
        self.title = ElidedLabel(role="title")
        self.switch = QCheckBox()
        self.switch.hide()
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName(_("Tables"))
        self.tabs.currentChanged.connect(self._show_current)

        self.menu = QMenu(self)
        self.menu.addAction(_("Export Table…"), lambda: self.export_requested.emit("table"))
        self.menu.addAction(_("Copy Table"), lambda: self.export_requested.emit("copy"))
        export_button = icon_button("export", _("Export the table"))
        export_button.setMenu(self.menu)
        export_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

        heading = row(self.title, self.switch, export_button)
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
        return scaled(ROW_HEIGHT) * (rows + 2) + 2 * GAP + 2 + tabs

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
            self.title.setText(table.title)
            self.view.show_table(table)
            self.turned.emit()
