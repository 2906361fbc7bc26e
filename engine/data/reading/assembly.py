"""From the cells below a header to a table, for text files and spreadsheets alike."""

import re
from dataclasses import dataclass, replace
from itertools import chain, repeat

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.cells import Cells
from learnscope.engine.data.reading.header import TableStart, distinct_names
from learnscope.engine.data.reading.messages import Remarks, no_data, quoted
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.reading.orange import Declaration
from learnscope.engine.data.reading.variables import ColumnParser
from learnscope.engine.data.tables.dates import is_value
from learnscope.engine.data.tables.limits import LONGEST_FOOTER, check_shape
from learnscope.engine.data.tables.numbers import is_missing_number, is_number
from learnscope.engine.data.tables.table import DataTable
from learnscope.engine.runtime.progress import Progress, Task

LONGEST_GAP = 4
"""How far above a footer an empty row is looked for."""
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|합계|총계|총합|계) ?:?", re.IGNORECASE)
_MEAN = re.compile(r"(mean|average|avg|평균) ?:?", re.IGNORECASE)
_REMARK = re.compile(
    r"[#*©※]\W|\(?\d+ (rows?|records?)\b|(sources?|notes?|quelle|출처|자료|주) ?[:)]", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Assembly:
    """`columns` made the table's variables, and `kept` marks the rows that went into them.

    `used` has the options with the header, decimal mark and order of dates that were found, and
    `applicable` names those of the three that matter to this table.
    """

    table: DataTable
    columns: list[ColumnParser]
    kept: Bools
    used: ReadOptions
    applicable: tuple[str, ...]


def assemble(
    columns: list[Cells],
    start: TableStart,
    remarks: Remarks,
    options: ReadOptions,
    usual_mark: str,
    most_rows: int | None,
) -> Task[Assembly]:
    """Drop empty columns and rows that are not data, and make a variable of each column.

    `usual_mark` is the decimal mark if no cell proves one.
    """
    remarks += start.remarks
    headings = zip(
        chain(start.names, repeat("")),
        chain(start.declarations, repeat(Declaration())),
        strict=True,
    )
    used = []
    for index, (cells, (name, declared)) in enumerate(zip(columns, headings, strict=False)):
        cells.join()
        if name or not cells.blank().all():
            used.append((name, cells, declared))
        yield Progress(index, len(columns))
    if not used:
        raise no_data()
    given, columns, declarations = map(list, zip(*used, strict=True))
    kept = yield from _data_rows(columns, given, remarks)
    if most_rows is not None:
        kept &= np.cumsum(kept) <= most_rows
    if not kept.any():
        raise no_data()
    check_shape(int(kept.sum()), len(columns))

    names, unnamed = distinct_names(given, remarks.details)
    parsers = []
    for name, cells, declared in zip(names, columns, declarations, strict=True):
        if not kept.all():
            cells.keep(kept)
        parsers.append(ColumnParser(name, cells, declared))
        yield from parsers[-1].infer_type(options.numbers, options.dates, options.usual_dates)
    marks = {column.mark for column in parsers} - {""} or {usual_mark}
    shared = marks.pop() if len(marks) == 1 else ""
    quotes_matter = not any(column.quotes_its_gaps for column in parsers)
    variables = []
    for column in parsers:
        variables.append((yield from column.variable(column.mark or shared, quotes_matter)))
        remarks += column.remarks
        yield Progress(len(variables), len(parsers))
    roles = {name: each.role for name, each in zip(names, declarations, strict=True) if each.role}
    response = next((name for name, role in roles.items() if role == "class"), "")
    orders = {column.dates.order for column in parsers if column.dates} - {""}
    table = DataTable(
        tuple(variables),
        tuple(remarks.notes),
        # Without a header nothing is an unnamed index: the first column is like any other.
        unnamed if start.names else frozenset(),
        details=tuple(remarks.details),
        declared_response=response,
        declared_ignored=frozenset(roles) - {response},
        date_order=orders.pop() if len(orders) == 1 else "",
    )
    found = replace(
        options,
        header=start.option,
        numbers=shared or options.numbers,
        dates=_shared_order(parsers) or options.dates,
    )
    has_dates = options.dates != "auto" or any(column.may_hold_dates for column in parsers)
    return Assembly(table, parsers, kept, found, ("header", "numbers", *["dates"] * has_dates))


def _shared_order(columns: list[ColumnParser]) -> str:
    """The one order of all the dates that needed one, if giving it would change no column."""
    orders = {
        column.dates.order if column.dates else "auto"
        for column in columns
        if column.may_hold_dates
    } - {""}
    return orders.pop() if len(orders) == 1 and orders != {"auto"} else ""


def _data_rows(columns: list[Cells], header: list[str], remarks: Remarks) -> Task[Bools]:
    """Mark what is not an empty row, a comment, the header again or a footer."""
    first = columns[0]
    empty = np.ones(len(first.codes), bool)
    repeated = np.full(len(first.codes), any(header))
    for index, (name, cells) in enumerate(zip(header, columns, strict=True)):
        if empty.any():
            empty &= cells.blank()
        if repeated.any():
            repeated &= cells.equal_to(name)
        yield Progress(index, len(columns))
    kept = ~empty
    if len(columns) == 1:
        return kept
    if repeated.any() and any(is_number(c.text(int(np.argmax(kept)))) for c in columns):
        kept &= ~repeated
        remarks.details.append(_("Rows that repeat the header were left out."))
    top = np.flatnonzero(kept)[:3]
    if any(header) and len(top) == 3 and _are_units(columns, *top):
        kept[top[0]] = False
        units = quoted([text for cells in columns if (text := cells.text(top[0]))])
        remarks.notes.append(
            _("The row of units below the header was left out: {units}.").format(units=units)
        )
    comments = first.where(lambda word: word.startswith("# "))
    if comments.any():
        comments &= columns[-1].blank()
    kept &= ~comments
    left_out = [first.text(row) for row in np.flatnonzero(comments)[:100]]
    rows = np.flatnonzero(kept)
    for row in rows[:0:-1][:LONGEST_FOOTER]:
        gap = empty[rows[0] : row]
        below_gap = gap[-LONGEST_GAP:].any() and gap.sum() < 3
        if not (label := _footer_label(columns, row, rows[0], bool(below_gap))):
            break
        kept[row] = False
        left_out.append(label)
        yield Progress(0, 1)
    if left_out:
        message = _("Left out as comments, totals or footnotes: {rows}.")
        remarks.notes.append(message.format(rows=quoted(left_out)))
    return kept


def _are_units(columns: list[Cells], row: int, *below: int) -> bool:
    """Whether a row has no number, and words such as kg or (cm) above the numbers."""
    texts = [cells.text(row) for cells in columns]
    if any(map(is_value, texts)):
        return False
    if not any(text.strip("-") for text in texts):  # “no unit” throughout, or a ruled line
        return True
    numeric = [cells for cells in columns if all(is_number(cells.text(r)) for r in below)]
    words = [cells.text(row) for cells in numeric if not is_missing_number(cells.text(row))]
    return len(words) > 1 or any(word[0] in "([" for word in words)


def _footer_label(columns: list[Cells], row: int, top: int, below_gap: bool) -> str:
    """The first text of a row at the foot, if that row is no data."""
    (cells, label), *rest = [(cells, text) for cells in columns if (text := cells.text(row))]
    rest = [(other, text) for other, text in rest if text != label]  # as when merged across
    if is_value(label) or is_missing_number(label) or cells.equal_to(label).sum() > 1:
        return ""
    out_of_place = below_gap or is_value(cells.text(top))
    if _REMARK.match(label) and 2 * len(rest) < len(columns):
        return label
    if not rest and cells is columns[0] and out_of_place:
        return label
    summary = _TOTAL.fullmatch(label) or (_MEAN.fullmatch(label) and out_of_place)
    return label if summary and all(not text.isalpha() for _cells, text in rest) else ""
