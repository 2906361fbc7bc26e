"""A table as CSV, XLSX, Markdown or LaTeX. Text stays text in each of them.

Formats for programs keep every digit; those for pages are rounded as on screen.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.dates import FIRST_DAY, LAST_DAY, SECONDS_IN_A_DAY
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import Cell, plain
from learnscope.engine.core.i18n import _
from learnscope.engine.results.dates import DateCell
from learnscope.engine.results.display import column_format, is_text
from learnscope.engine.results.result import Table
from learnscope.engine.runtime.progress import Progress, Task, blocks

if TYPE_CHECKING:
    import pandas as pd

_SHEET_ROWS = 1_048_575
_SHEET_COLUMNS = 16_384
_CELL_LENGTH = 32_767
_WIDEST_COLUMN = 60
_SHEET_EPOCH = 25_569  # Excel's number for 1970-01-01
_FIRST_SHEET_DAY = -25_508  # 1900-03-01. Before it, spreadsheets disagree or have no dates.
_DATE_FORMATS = {10: "yyyy-mm-dd", 19: "yyyy-mm-dd hh:mm:ss", 23: "yyyy-mm-dd hh:mm:ss.000"}
"""By the length of a date's text."""
_ROWS_ON_A_PAGE = 35
_CELLS_AT_ONCE = 10_000
_MARKDOWN = str.maketrans({char: f"\\{char}" for char in "\\`*_[]<>|&~$"})


def data_frame(table: Table) -> "pd.DataFrame":
    """A copy whose columns are named by their keys, with NaN for what is undefined."""
    import pandas as pd

    def series(cells: Sequence[Cell] | Floats | Ints) -> pd.Series:
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf":
            return pd.Series(cells, copy=True)
        # In a column of numbers, an empty text is a cell that does not apply.
        return pd.Series([np.nan if cell is None or cell == "" else dated(cell) for cell in cells])

    def dated(cell: Cell) -> object:
        if isinstance(cell, DateCell) and FIRST_DAY <= cell.days < LAST_DAY + 1:
            return pd.Timestamp(np.datetime64(round(cell.days * SECONDS_IN_A_DAY * 1000), "ms"))
        return cell

    return pd.DataFrame({column.key: series(column.exported()) for column in table.columns})


def delimited(table: Table, separator: str, decimal_point: str = ".") -> Task[str]:
    """The table as CSV or TSV text, in which a spreadsheet runs no cell as a formula."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow([_escape_formula(column.label) for column in table.columns])

    def write(block: slice) -> None:
        columns = [
            _spreadsheet_cells(column.exported(block), decimal_point) for column in table.columns
        ]
        writer.writerows(zip(*columns, strict=True))

    yield from _in_blocks(table, write)
    return text.getvalue()


def _in_blocks(table: Table, write: Callable[[slice], object]) -> Task[None]:
    for block in blocks(len(table), _CELLS_AT_ONCE // max(len(table.columns), 1)):
        yield Progress(block.start, len(table))
        write(block)


def _spreadsheet_cells(cells: Sequence[Cell] | Floats | Ints, decimal_point: str) -> Sequence[Cell]:
    """Cells as a spreadsheet should read them."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "iu":
        return cells.tolist()
    if not (isinstance(cells, np.ndarray) and cells.dtype.kind == "f"):
        mixed = list(map(plain, cells))
        numbers = iter(
            _spreadsheet_cells(
                np.array([c for c in mixed if type(c) is float], float), decimal_point
            )
        )
        return [
            next(numbers)
            if type(cell) is float
            else _escape_formula(cell)
            if type(cell) is str
            else cell
            for cell in mixed
        ]
    # One pass over the joined text is several times quicker than a call for each number.
    joined = "\n".join(map(repr, np.where(np.isfinite(cells), cells + 0.0, np.nan).tolist())) + "\n"
    tidy = joined.replace(".0\n", "\n").replace("nan", "").replace(".", decimal_point)
    return tidy.split("\n")[:-1]


@lru_cache(maxsize=4096)
def _escape_formula(text: str) -> str:
    runs_as_formula = re.match(r"\s*[=+\-@]", text) and not re.fullmatch(r"[+-]?[\d.]*", text)
    return f"'{text}" if runs_as_formula else text


def _csv(table: Table) -> Task[bytes]:
    # Excel reads UTF-8 only with the byte-order mark.
    return (yield from delimited(table, ",")).encode("utf-8-sig")


class _Exact(float):
    """XlsxWriter formats a number with 16 digits, and some need 17 to be read back the same."""

    def __format__(self, _specification: str) -> str:
        return repr(self).removesuffix(".0")


def _xlsx(table: Table) -> Task[bytes]:
    import xlsxwriter

    if len(table) > _SHEET_ROWS:
        message = _("A worksheet holds {most:,} rows, and this table has {rows:,}. Use CSV.")
        raise InputError(message.format(most=_SHEET_ROWS, rows=len(table)))
    if len(table.columns) > _SHEET_COLUMNS:
        message = _("A worksheet holds {most:,} columns, and this table has {columns:,}. Use CSV.")
        raise InputError(message.format(most=_SHEET_COLUMNS, columns=len(table.columns)))
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True})
    book.set_properties({"title": table.title})
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    styles = {size: book.add_format({"num_format": code}) for size, code in _DATE_FORMATS.items()}
    widths = [max(len(column.label), 10) for column in table.columns]
    for number, column in enumerate(table.columns):
        _write_text(sheet, 0, number, column.label, bold)

    def write(block: slice) -> None:
        for number, column in enumerate(table.columns):
            for row, cell in enumerate(map(plain, column.exported(block)), block.start + 1):
                # A worksheet has only floats, so a whole number that none equals goes as text.
                if isinstance(cell, float) or (isinstance(cell, int) and float(cell) == cell):
                    sheet.write_number(row, number, _Exact(cell))
                elif isinstance(cell, DateCell) and _is_sheet_date(cell):
                    sheet.write_number(row, number, cell.days + _SHEET_EPOCH, styles[len(cell)])
                    # A date that is wider than its column would show as ####.
                    widths[number] = max(widths[number], len(cell))
                elif cell:
                    _write_text(sheet, row, number, str(cell))

    yield from _in_blocks(table, write)
    for number, width in enumerate(widths):
        sheet.set_column(number, number, min(width + 2, _WIDEST_COLUMN))
    book.close()
    return content.getvalue()


def _is_sheet_date(cell: DateCell) -> bool:
    return _FIRST_SHEET_DAY <= cell.days < LAST_DAY + 1 and len(cell) in _DATE_FORMATS


def _write_text(sheet: Any, row: int, column: int, text: str, *style: object) -> None:
    # Excel counts in UTF-16, where an emoji takes two places.
    if (length := len(text.encode("utf-16-le")) // 2) > _CELL_LENGTH:
        message = _(
            "A worksheet’s cell holds {most:,} characters, "
            "and row {row:,} of column {column:,} has {length:,}. Use CSV."
        )
        raise InputError(
            message.format(most=_CELL_LENGTH, row=row + 1, column=column + 1, length=length)
        )
    sheet.write_string(row, column, text, *style)


def _rounded_lines(table: Table, line: Callable[[Iterable[str]], str]) -> Task[list[str]]:
    formats, lines = list(map(column_format, table.columns)), list[str]()

    def write(block: slice) -> None:
        columns = [map(f, c.cells[block]) for f, c in zip(formats, table.columns, strict=True)]
        lines.extend(map(line, zip(*columns, strict=True)))

    yield from _in_blocks(table, write)
    return lines


def _markdown(table: Table) -> Task[bytes]:
    def escaped(text: str) -> str:
        return " ".join(text.splitlines()).translate(_MARKDOWN)

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(escaped, cells))} |"

    lines = [
        f"**{escaped(table.title)}**",
        "",
        line(column.label for column in table.columns),
        line(":--" if is_text(column) else "--:" for column in table.columns),
        *(yield from _rounded_lines(table, line)),
    ]
    return "\n".join([*lines, ""]).encode()


def _latex(table: Table) -> Task[bytes]:
    from learnscope.engine.export.latex import column_type, escaped, narrowing, requirements

    widths = [1] * len(table.columns)

    def line(cells: Iterable[str]) -> str:
        texts = list(cells)
        widths[:] = map(max, widths, map(len, texts))
        return f"    {' & '.join(map(escaped, texts))} \\\\"

    caption = rf"  \caption{{{escaped(table.title)}}}"
    head = [r"    \toprule", line(column.label for column in table.columns), r"    \midrule"]
    body = [*(yield from _rounded_lines(table, line)), r"    \bottomrule"]
    alignment = "".join(map(column_type, map(is_text, table.columns), widths))
    if len(table) <= _ROWS_ON_A_PAGE:
        tabular = [rf"  \begin{{tabular}}{{{alignment}}}", *head, *body, r"  \end{tabular}"]
        inside = [r"  \centering", caption, *narrowing(widths), *tabular]
        lines = [r"\begin{table}", *inside, r"\end{table}"]
    else:
        # The rows of a floating table would run off the foot of the page.
        heads = [rf"{caption} \\", *head, r"  \endfirsthead", *head, r"  \endhead"]
        lines = [rf"\begin{{longtable}}{{{alignment}}}", *heads, *body, r"\end{longtable}"]
        lines = [r"\begingroup", *narrowing(widths), *lines, r"\endgroup"]
    source = "\n".join([*lines, ""])
    return "\n".join([*requirements(source), source]).encode()


WRITERS: dict[str, Callable[[Table], Task[bytes]]] = {
    "csv": _csv,
    "xlsx": _xlsx,
    "md": _markdown,
    "tex": _latex,
}
