"""From the cells below a header to a table, for text files and spreadsheets alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.cells import Cells
from learnscope.engine.data.reading.header import distinct_names
from learnscope.engine.data.reading.messages import no_data, quoted
from learnscope.engine.data.reading.variables import ColumnParser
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
    """`columns` made the table's variables, and `kept` marks the rows that went into them."""

    table: DataTable
    columns: list[ColumnParser]
    kept: Bools
    numbers: str


def assemble(
    columns: list[Cells],
    header: Sequence[str],
    notes: Sequence[str],
    numbers: str,
    usual_mark: str,
    most_rows: int | None,
) -> Task[Assembly]:
    """Drop empty columns and rows that are not data, and make a variable of each column.

    `numbers` is the option, and `usual_mark` the decimal mark if no cell proves one.
    """
    notes = list(notes)
    given = [*header, *[""] * len(columns)][: len(columns)]
    used = []
    for index, (name, cells) in enumerate(zip(given, columns, strict=True)):
        cells.join()
        if name or not cells.blank().all():
            used.append((name, cells))
        yield Progress(index, len(columns))
    if not used:
        raise no_data()
    given, columns = [name for name, _cells in used], [cells for _name, cells in used]
    kept = yield from _data_rows(columns, given, notes)
    if most_rows is not None:
        kept &= np.cumsum(kept) <= most_rows
    if not kept.any():
        raise no_data()
    check_shape(int(kept.sum()), len(columns))

    names, unnamed = distinct_names(given, notes)
    parsers = []
    for name, cells in zip(names, columns, strict=True):
        if not kept.all():
            cells.keep(kept)
        parsers.append(ColumnParser(name, cells))
        yield from parsers[-1].infer_type(numbers)
    marks = {column.mark for column in parsers} - {""} or {usual_mark}
    shared = marks.pop() if len(marks) == 1 else ""
    variables = []
    for column in parsers:
        variables.append((yield from column.variable(column.mark or shared)))
        notes += column.notes
        yield Progress(len(variables), len(parsers))
    # Without a header nothing is an unnamed index: the first column is like any other.
    table = DataTable(tuple(variables), tuple(notes), unnamed if header else frozenset())
    return Assembly(table, parsers, kept, shared or numbers)


def _data_rows(columns: list[Cells], header: list[str], notes: list[str]) -> Task[Bools]:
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
        notes.append(_("Rows that repeat the header were left out."))
    top = np.flatnonzero(kept)[:3]
    if any(header) and len(top) == 3 and _are_units(columns, *top):
        kept[top[0]] = False
        units = quoted([text for cells in columns if (text := cells.text(top[0]))])
        notes.append(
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
        notes.append(message.format(rows=quoted(left_out)))
    return kept


def _are_units(columns: list[Cells], row: int, *below: int) -> bool:
    """Whether a row has no number, and words such as kg or (cm) above the numbers."""
    texts = [cells.text(row) for cells in columns]
    if any(map(is_number, texts)):
        return False
    if not any(text.strip("-") for text in texts):  # “no unit” throughout, or a ruled line
        return True
    numeric = [cells for cells in columns if all(is_number(cells.text(r)) for r in below)]
    words = [cells.text(row) for cells in numeric if not is_missing_number(cells.text(row))]
    return len(words) > 1 or any(word[0] in "([" for word in words)


def _footer_label(columns: list[Cells], row: int, top: int, below_gap: bool) -> str:
    """The first text of a row at the foot, if that row is no data."""
    (cells, label), *rest = [(cells, text) for cells in columns if (text := cells.text(row))]
    if is_number(label) or is_missing_number(label) or cells.equal_to(label).sum() > 1:
        return ""
    out_of_place = below_gap or is_number(cells.text(top))
    if _REMARK.match(label) and 2 * len(rest) < len(columns):
        return label
    if not rest and cells is columns[0] and out_of_place:
        return label
    summary = _TOTAL.fullmatch(label) or (_MEAN.fullmatch(label) and out_of_place)
    return label if summary and all(not text.isalpha() for _cells, text in rest) else ""
