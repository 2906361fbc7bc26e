"""The item model and the delegate of a result's table."""

import textwrap
from collections.abc import Callable, Collection
from enum import Flag, auto
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QLineF,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    Qt,
)
from PySide6.QtGui import QFont, QPainter, QPalette
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from learnscope.engine.core.arrays import Ints
from learnscope.engine.core.formatting import shortened
from learnscope.engine.results.display import column_format, is_text
from learnscope.engine.results.result import Table
from learnscope.gui.style.static_text import elided_text, static_text
from learnscope.gui.style.theme import font
from learnscope.gui.style.widgets import plain_tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_NEVER_CUT, _LONGEST_TIP = 20, 500
_DISPLAY, _ALIGNMENT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.TextAlignmentRole
_TOOLTIP = Qt.ItemDataRole.ToolTipRole
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class CellStyle(Flag):
    """What sets a cell apart."""

    PLAIN = 0
    COMPUTED = auto()
    GREYED = auto()
    STRUCK_OUT = auto()
    BEST = auto()
    REMARK = auto()


class TableModel(QAbstractTableModel):
    """A read-only model over a `Table`, which formats cells as they are asked for."""

    def __init__(self) -> None:
        super().__init__()
        self.table = Table("", "", ())
        self.shape = (0, 0)
        self._formats: list[Callable[[Any], str]] = []
        self.alignments: list[Qt.AlignmentFlag] = []
        self.indents: list[str] = []
        self.cell_font = font(13)
        self.term_column: int | None = None
        """The place of a model's terms, whose long names differ at both ends."""
        self.right_edge = 0
        """Where the view ends. A cell that it cuts is elided, or 138 would read as 13."""

    def show_table(self, table: Table) -> None:
        shape = (len(table), len(table.columns))
        labels_before = [each.label for each in self.table.columns]
        reshaped = shape != self.shape or labels_before != [each.label for each in table.columns]
        if reshaped:
            self.beginResetModel()
        self.table, self.shape = table, shape
        keys = [each.key for each in table.columns]
        self.term_column = keys.index("term") if "term" in keys else None
        # Each resize measures the same cells again.
        self._formats = [lru_cache(typed=True)(column_format(each)) for each in table.columns]
        alignments: list[Qt.AlignmentFlag] = []
        for each in table.columns:
            # Short text among columns of numbers is right-aligned like them.
            is_short = RIGHT in alignments and all(len(str(cell)) < 16 for cell in each.cells[:20])
            alignments.append(LEFT if is_text(each) and not is_short else RIGHT)
        self.align(alignments)
        if reshaped:
            self.endResetModel()
        elif all(shape):
            self.dataChanged.emit(self.index(0, 0), self.index(shape[0] - 1, shape[1] - 1))

    def align(self, alignments: list[Qt.AlignmentFlag]) -> None:
        """Text that follows numbers is indented, or the two would read as one."""
        self.alignments = alignments
        pairs = pairwise([LEFT, *alignments])
        self.indents = ["\u2003" * (pair == (RIGHT, LEFT)) for pair in pairs]

    def text(self, row: int, column: int) -> str:
        if column and (remark := self.remark(row)):
            return remark if column == 1 else ""
        return self._formats[column](self.table.columns[column].cells[row])

    def remark(self, row: int) -> str:
        return self.table.remarks[row] if self.table.remarks else ""

    def best_rows(self, column: int) -> Collection[int]:
        """The rows whose cells are in bold, and so wider."""
        columns = self.table.columns
        return columns[column].best if column < len(columns) else ()

    def style(self, row: int, column: int) -> CellStyle:
        if column and self.remark(row):
            return CellStyle.REMARK
        return CellStyle.BEST if row in self.table.columns[column].best else CellStyle.PLAIN

    def table_rows(self, lines: range | Ints) -> Ints:
        """The table's row on each of these lines of the view."""
        return np.arange(lines.start, lines.stop) if isinstance(lines, range) else lines.copy()

    def heading(self, column: int) -> str:
        shown, order = self.table.columns[column], self.table.sorted_by
        if order and order[0] == shown.key:
            return f"{shown.label} {'↓' if order[1] else '↑'}"
        return shown.label

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.shape[0]

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self.shape[1]

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.text(index.row(), index.column())
        if role == _TOOLTIP and self.table.row_actions:
            return plain_tooltip(f"{self.text(index.row(), 0)}\n{self.remark(index.row())}".strip())
        if role == _TOOLTIP and index.column() in (0, self.term_column):
            name = self.text(index.row(), index.column())
            return plain_tooltip(shortened(name, _LONGEST_TIP)) if len(name) > _NEVER_CUT else None
        return self.alignments[index.column()] if role == _ALIGNMENT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= self.shape[1]:
            return None
        if role == Qt.ItemDataRole.FontRole:
            return self.cell_font
        if role == _TOOLTIP and section < len(self.table.columns):
            return plain_tooltip(self.table.columns[section].help)
        if role == _DISPLAY:
            return textwrap.indent(self.heading(section), self.indents[section])
        return self.alignments[section] if role == _ALIGNMENT else None


def bold(font: QFont) -> QFont:
    heavier = QFont(font)
    heavier.setBold(True)
    return heavier


class CellDelegate(QStyledItemDelegate):
    """Draws a cell in one call, where Qt would ask the model for eight roles."""

    def __init__(self, cells: TableModel) -> None:
        super().__init__(cells)
        self._cells = cells

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = option.rect
        state = option.state.value
        column = index.column()
        palette = option.palette
        style, ink = self._cells.style(index.row(), column), palette.text()
        cell_font, is_left = self._cells.cell_font, self._cells.alignments[column] == LEFT
        if CellStyle.BEST in style:
            cell_font, ink = bold(cell_font), palette.link()
        if CellStyle.REMARK in style:
            ink, is_left = palette.placeholderText(), True
        if CellStyle.COMPUTED in style:
            painter.fillRect(cell, palette.alternateBase())
            ink = palette.link()
        if CellStyle.GREYED in style:
            ink = palette.brush(QPalette.ColorGroup.Disabled, QPalette.ColorRole.Text)
        if state & QStyle.StateFlag.State_Selected.value:
            painter.fillRect(cell, palette.highlight())
        if state & QStyle.StateFlag.State_HasFocus.value:
            painter.setPen(palette.link().color())
            painter.drawRect(cell.adjusted(0, 0, -1, -1))
        left, top, height = max(cell.x(), 0), cell.y(), cell.height()
        width = min(cell.right() + 1, self._cells.right_edge) - left
        text = self._cells.indents[column] + self._cells.text(index.row(), column)
        laid_out = elided_text(
            text, cell_font, max(width - 8, 0), column == self._cells.term_column
        )
        if laid_out.width > width:  # a sliver of a cell, whose text would cover its neighbour's
            return
        painter.setFont(cell_font)
        inset = 4 if is_left else width - 4 - laid_out.width
        painter.setPen(ink.color())
        painter.drawStaticText(
            QPointF(left + inset, top + (height - laid_out.height) / 2), laid_out.text
        )
        if CellStyle.STRUCK_OUT in style:
            indent = static_text(self._cells.indents[column], self._cells.cell_font).width
            start, middle = left + inset, top + height / 2
            painter.drawLine(QLineF(start + indent, middle, start + laid_out.width, middle))
