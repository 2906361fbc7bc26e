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
from xml.etree import ElementTree

import python_calamine as calamine

from learnscope.engine.core.dates import SECONDS_IN_A_DAY
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.archives import check_archive
from learnscope.engine.data.reading.assembly import LONGEST_GAP, assemble
from learnscope.engine.data.reading.cells import Cell, Cells, Row, add_rows, datetime_text
from learnscope.engine.data.reading.header import LOOK_AHEAD, TableStart, find_start, first_rows
from learnscope.engine.data.reading.merged import MergedRange, filled_rows, ods_ranges
from learnscope.engine.data.reading.messages import Remarks, no_data, sheet_notes
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.reading.parsed import ParsedFile
from learnscope.engine.data.tables.limits import check_shape
from learnscope.engine.runtime.progress import Progress, Task

_DURATION = re.compile(r"PT(\d{2,})H(\d\d)M(\d\d)S")
_FROM_1904 = re.compile(rb'date1904="(1|true)"')
_DAMAGE = (
    *(calamine.CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError),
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
        is_ods = "content.xml" in _parts(content)
        wanted = [options.sheet_among(names)] if options.sheet else visible
        sheet = yield from _first_table(book, wanted, with_merged=not is_ods)
        check_shape(sheet.height, sheet.width, LOOK_AHEAD)
        merged = yield from _merged(content, sheet, is_ods)
        rows = _rows(content, sheet)
        start, columns = yield from _cells(sheet, rows, merged, options.header, most_rows)
    except InputError:
        raise
    except calamine.PasswordError:
        raise InputError(_("The workbook is protected by a password.")) from None
    except _DAMAGE:
        raise InputError(_("The file is not a spreadsheet, or is damaged or cut off.")) from None
    remarks = Remarks(sheet_notes(sheet.name, names))
    assembly = yield from assemble(columns, start, remarks, options, "", most_rows)
    used = replace(assembly.used, sheet=sheet.name)
    return ParsedFile(assembly.table, used, ("sheet", *assembly.applicable), names)


def _parts(content: bytes) -> list[str]:
    return zipfile.ZipFile(io.BytesIO(content)).namelist() if content.startswith(b"PK") else []


def _merged(content: bytes, sheet: calamine.CalamineSheet, is_ods: bool) -> Task[list[MergedRange]]:
    """The merged ranges, with columns counted from the first filled one, as the rows have them."""
    if is_ods:
        ranges = yield from ods_ranges(content, sheet.name)
    else:
        ranges = [MergedRange(*first, *last) for first, last in sheet.merged_cell_ranges]
    _top, left = sheet.start or (0, 0)
    return [
        area._replace(left=area.left - left, right=area.right - left)
        for area in ranges
        if area.left >= left
    ]


def _cells(
    sheet: calamine.CalamineSheet,
    rows: Iterator[Row],
    merged: list[MergedRange],
    header: str,
    most_rows: int | None,
) -> Task[tuple[TableStart, list[Cells]]]:
    head, _whole = yield from first_rows(rows, header, most_rows)
    start = find_start(head, header, merged)
    body = chain(head[start.body :], rows if most_rows is None else ())
    columns = [Cells() for _index in range(sheet.width)]
    for done in add_rows(columns, _without_long_gaps(filled_rows(body, start.body, merged))):
        yield Progress(min(done, sheet.height), sheet.height)
    return start, columns


def _first_table(
    book: calamine.CalamineWorkbook, names: list[str], with_merged: bool
) -> Task[calamine.CalamineSheet]:
    """The first sheet with two rows and two columns, or else the longest, to pass over a cover."""
    filled = []
    for name in names:
        yield Progress(0, 1)
        sheet = book.get_sheet_by_name(name, load_merged_cells=with_merged)
        if sheet.height > 1 and sheet.width > 1:
            return sheet
        if sheet.height:
            filled.append(sheet)
    if not filled:
        raise InputError(no_data().message, "sheet")
    return max(filled, key=lambda sheet: sheet.height)


def _rows(content: bytes, sheet: calamine.CalamineSheet) -> Iterator[Row]:
    early: dict[tuple[int, int], datetime.datetime] | None = None
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for index, row in enumerate(rows):
        if datetime.time in map(type, row):
            early = _early_dates(content, sheet.name) if early is None else early
            row = [
                early.get((index, column), cell) if type(cell) is datetime.time else cell
                for column, cell in enumerate(row)
            ]
        empty = row.count("") == len(row)
        yield [] if empty else [cell if type(cell) is float else _plain(cell) for cell in row]


def _early_dates(content: bytes, name: str) -> dict[tuple[int, int], datetime.datetime]:
    """What an XLSX sheet's negative numbers are as dates, by row and column.

    calamine makes a time of day of a date before 1900. Without the styles it gives the number.
    """
    parts = _parts(content)
    if "xl/workbook.xml" not in parts:
        return {}
    source, bare = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(bare, "w") as copy:
        for part in set(parts) - {"xl/styles.xml"}:
            copy.writestr(part, source.read(part))
    bare.seek(0)
    book = calamine.CalamineWorkbook.from_filelike(bare)
    is_1904 = _FROM_1904.search(source.read("xl/workbook.xml"))
    epoch = datetime.datetime(1904, 1, 1) if is_1904 else datetime.datetime(1899, 12, 30)
    earliest = (datetime.datetime.min - epoch).days
    return {
        (index, column): epoch + datetime.timedelta(seconds=round(cell * SECONDS_IN_A_DAY))
        for index, row in enumerate(
            book.get_sheet_by_name(name, load_merged_cells=False).iter_rows()
        )
        for column, cell in enumerate(row)
        if isinstance(cell, float) and earliest < cell <= -1
    }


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
