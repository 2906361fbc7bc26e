"""Spreadsheets: XLSX, XLS and ODS."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import python_calamine as calamine

from engine.data.reading.assembly import assemble
from engine.data.reading.cells import BLOCK, Cell, Cells, add_rows
from engine.data.reading.header import LOOK_AHEAD, find_start, is_filled, rows_needed
from engine.data.reading.limits import check_shape, check_unpacked
from engine.data.reading.options import ReadOptions
from engine.data.reading.outcome import Reading, no_data, sheet_notes
from engine.errors import InputError
from engine.i18n import _
from engine.progress import Progress, Stage

_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d{1,9})"[^>/]*>')


def read_workbook(content: bytes, options: ReadOptions, most_rows: int | None) -> Stage[Reading]:
    try:
        if content.startswith(b"PK"):
            yield from _check_archive(content)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        sheet = yield from _first_table(
            book, [options.sheet_among(names)] if options.sheet else visible
        )
    except calamine.PasswordError:
        raise InputError(_("The workbook is protected by a password.")) from None
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
    ):
        raise InputError(_("The file is not a spreadsheet, or is damaged or cut off.")) from None
    check_shape(sheet.height, sheet.width, LOOK_AHEAD)

    rows: Iterator[list[Cell]] = (
        [cell if isinstance(cell, (float, str)) else _plain(cell) for cell in row]
        for row in sheet.iter_rows(preserve_errors=True)
    )
    head: list[list[Cell]] = []
    wanted = rows_needed(options.header) + (most_rows or 0)
    for row in rows:
        head.append(row)
        wanted -= is_filled(row)
        if wanted < 0:
            break
        yield Progress(0, 1)
    start = find_start(head, options.header)
    body = chain(head[start.body :], rows if most_rows is None else ())
    columns = [Cells() for _index in range(sheet.width)]
    done = 0
    while block := list(islice(body, max(BLOCK // sheet.width, 10))):
        add_rows(columns, block)
        done += len(block)
        yield Progress(min(done, sheet.height), sheet.height)
    notes = [*sheet_notes(sheet.name, names), *start.notes]
    made = yield from assemble(columns, start.names, notes, options.numbers, "", most_rows)
    used = replace(options, header=start.option, numbers=made.numbers, sheet=sheet.name)
    return Reading(made.table, used, ("sheet", "header", "numbers"), names)


def _first_table(
    book: calamine.CalamineWorkbook, names: list[str]
) -> Stage[calamine.CalamineSheet]:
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


def _check_archive(content: bytes) -> Stage[None]:
    """Refuse what would exhaust memory in calamine, which lays out a sheet's whole rectangle."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        total = sum(part.file_size for part in archive.infolist())
        check_unpacked(total, len(content))
        done = 0
        for part in archive.infolist():
            rows = columns = 0
            tail = b""
            # Reading to the end also checks that the part is no larger than it claims.
            with archive.open(part) as stream:
                while chunk := stream.read(2**19):
                    if "worksheets/" in part.filename and (
                        cells := _FILLED_CELL.findall(tail + chunk)
                    ):
                        letters, numbers = zip(*cells, strict=True)
                        rows = max(rows, *map(int, set(numbers)))
                        columns = max(columns, *map(_column_number, set(letters)))
                        check_shape(rows, columns, LOOK_AHEAD)
                    tail = chunk[-200:]
                    done += len(chunk)
                    yield Progress(done, total)


def _column_number(letters: bytes) -> int:
    return sum(
        (letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1][:4])
    )


def _plain(cell: Any) -> Cell:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int):
        return float(cell)
    if isinstance(cell, calamine.CellError):
        return cell.value
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)
