"""Spreadsheets: XLSX, XLS and ODS."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import Any

import python_calamine as calamine

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.archives import check_archive
from learnscope.engine.data.reading.assembly import LONGEST_GAP, assemble
from learnscope.engine.data.reading.cells import Cell, Cells, Row, add_rows, datetime_text
from learnscope.engine.data.reading.header import LOOK_AHEAD, TableStart, find_start, first_rows
from learnscope.engine.data.reading.messages import no_data, sheet_notes
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.reading.parsed import ParsedFile
from learnscope.engine.data.tables.limits import check_shape
from learnscope.engine.runtime.progress import Progress, Task

_DURATION = re.compile(r"PT(\d{2,})H(\d\d)M(\d\d)S")
_DAMAGE = (
    *(calamine.CalamineError, zipfile.BadZipFile, zlib.error),
    *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
)


def read_workbook(content: bytes, options: ReadOptions, most_rows: int | None) -> Task[ParsedFile]:
    """Read the chosen sheet, or else the first that holds a table."""
    try:
        if content.startswith(b"PK"):
            yield from check_archive(content)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        sheet = yield from _first_table(
            book, [options.sheet_among(names)] if options.sheet else visible
        )
        check_shape(sheet.height, sheet.width, LOOK_AHEAD)
        start, columns = yield from _cells(sheet, options.header, most_rows)
    except InputError:
        raise
    except calamine.PasswordError:
        raise InputError(_("The workbook is protected by a password.")) from None
    except _DAMAGE:
        raise InputError(_("The file is not a spreadsheet, or is damaged or cut off.")) from None
    notes = [*sheet_notes(sheet.name, names), *start.notes]
    assembly = yield from assemble(columns, start.names, notes, options.numbers, "", most_rows)
    used = replace(options, header=start.option, numbers=assembly.numbers, sheet=sheet.name)
    return ParsedFile(assembly.table, used, ("sheet", "header", "numbers"), names)


def _cells(
    sheet: calamine.CalamineSheet, header: str, most_rows: int | None
) -> Task[tuple[TableStart, list[Cells]]]:
    rows = _rows(sheet)
    head, _whole = yield from first_rows(rows, header, most_rows)
    start = find_start(head, header)
    body = chain(head[start.body :], rows if most_rows is None else ())
    columns = [Cells() for _index in range(sheet.width)]
    for done in add_rows(columns, _without_long_gaps(body)):
        yield Progress(min(done, sheet.height), sheet.height)
    return start, columns


def _first_table(book: calamine.CalamineWorkbook, names: list[str]) -> Task[calamine.CalamineSheet]:
    """The first sheet with two rows and two columns, or else the longest, to pass over a cover."""
    filled = []
    for name in names:
        yield Progress(0, 1)
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height > 1 and sheet.width > 1:
            return sheet
        if sheet.height:
            filled.append(sheet)
    if not filled:
        raise InputError(no_data().message, "sheet")
    return max(filled, key=lambda sheet: sheet.height)


def _rows(sheet: calamine.CalamineSheet) -> Iterator[Row]:
    for row in sheet.iter_rows(preserve_errors=True):
        empty = row.count("") == len(row)
        yield [] if empty else [cell if type(cell) is float else _plain(cell) for cell in row]


def _without_long_gaps(rows: Iterator[Row]) -> Iterator[Row]:
    """A few empty rows say as much as the thousands above a stray cell."""
    for filled, run in groupby(rows, bool):
        yield from islice(run, None if filled else LONGEST_GAP)


def _plain(cell: Any) -> Cell:
    if isinstance(cell, str):
        # calamine leaves an ODS duration of a day or more as it is stored.
        return ":".join(parts.groups()) if (parts := _DURATION.fullmatch(cell)) else cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int):
        return float(cell)
    if isinstance(cell, calamine.CellError):
        return cell.value
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return datetime_text(str(cell))
