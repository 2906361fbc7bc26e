"""Where a table starts among the first rows of a file, and what its columns are called."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median_high
from typing import TypeVar

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.cells import Cell, Row, cell_text
from learnscope.engine.data.reading.header_rows import (
    YEARS,
    find_header_rows,
    is_amount,
    joined_names,
)
from learnscope.engine.data.reading.merged import MergedRange
from learnscope.engine.data.reading.messages import Remarks, no_data, quoted
from learnscope.engine.data.reading.options import header_option, header_rows
from learnscope.engine.data.reading.orange import Declaration, find_declarations
from learnscope.engine.data.tables.dates import looks_like_date
from learnscope.engine.data.tables.limits import check_shape
from learnscope.engine.data.tables.numbers import QUOTED_NA, is_missing_number, is_number
from learnscope.engine.runtime.progress import Progress, Task

LOOK_AHEAD = 100
"""How many filled rows are looked at to find the start."""
_MOST_SAMPLED_CELLS = 60

T = TypeVar("T", bound=Cell)


@dataclass(frozen=True)
class TableStart:
    """Where the data begin: index `body` of the file's rows. `names` is empty with no header."""

    body: int
    names: tuple[str, ...]
    remarks: Remarks
    header: range
    declarations: tuple[Declaration, ...] = ()

    @property
    def option(self) -> str:
        return header_option(self.header)


def is_filled(row: Row) -> bool:
    return any(map(cell_text, row))


def first_rows(
    rows: Iterator[Sequence[T]], header: str, most_rows: int | None, least_cells: int = 0
) -> Task[tuple[list[Sequence[T]], bool]]:
    """Enough rows to find the start and to show `most_rows`, and whether they are all."""
    wanted = LOOK_AHEAD + header_rows(header).stop + (most_rows or 0)
    head: list[Sequence[T]] = []
    for row in rows:
        filled = is_filled(row)
        head.append(row if filled else ())
        if filled:
            check_shape(len(head), len(row) - 1)
            wanted, least_cells = wanted - 1, least_cells - len(row)
            if wanted < 0 and least_cells < 0:
                return head, False
        if len(head) % 20 == 0:
            check_shape(len(head), 0)
            yield Progress(0, 1)
    return head, True


def find_start(rows: Sequence[Row], option: str, merged: Sequence[MergedRange] = ()) -> TableStart:
    """Find the header and the first row of data. `option` is the option `header`."""
    filled = [index for index, row in enumerate(rows) if is_filled(row)]
    if not filled:
        raise no_data()
    if header := header_rows(option):
        if header[-1] not in filled[:-1]:
            message = _("Row {row} cannot be the header: it is empty, or no data follow it.")
            raise InputError(message.format(row=header.stop), "header")
    else:
        header = _find_header(rows, filled[:LOOK_AHEAD], option == "auto", merged)
    remarks = Remarks()
    if titles := [next(filter(None, map(cell_text, rows[i]))) for i in filled if i < header.start]:
        remarks.details.append(_("Left out above the table: {rows}.").format(rows=quoted(titles)))
    if not header:
        if option == "auto":
            message = _("The first row looks like data, so the columns are named V1, V2 and so on.")
            remarks.notes.append(message)
        return TableStart(header.stop, (), remarks, header)
    names = tuple(name.replace(QUOTED_NA, "NA") for name in joined_names(rows, header, merged))
    if len(header) > 1:
        message = _("Rows {first} to {last} of the file were joined into the header.")
        remarks.details.append(message.format(first=header.start + 1, last=header.stop))
    elif declarations := find_declarations(rows[header.stop :]):
        remarks.details.append(_("The two rows below the header declare types and roles."))
        return TableStart(header.stop + 2, names, remarks, header, declarations)
    return TableStart(header.stop, names, remarks, header)


def _find_header(
    rows: Sequence[Row], filled: list[int], is_wanted: bool, merged: Sequence[MergedRange]
) -> range:
    """The header's rows. With no header, an empty range at the table's first row."""
    if is_wanted and find_declarations(rows[filled[0] + 1 :]):
        return range(filled[0], filled[0] + 1)
    first, is_header = _first_row({index: _sampled_texts(rows[index]) for index in filled})
    if not is_wanted:
        return range(first, first)
    return find_header_rows(rows, first, merged) or range(first, first + is_header)


def _sampled_texts(row: Row) -> list[str]:
    """A row as text. Of a wide row, both ends are enough."""
    half = _MOST_SAMPLED_CELLS // 2
    return list(
        map(cell_text, row if len(row) <= _MOST_SAMPLED_CELLS else [*row[:half], *row[-half:]])
    )


def _first_row(rows: dict[int, list[str]]) -> tuple[int, bool]:
    """The index of the table's first row, and whether it is a header."""
    indices, texts = list(rows), list(rows.values())
    sizes = [sum(map(bool, row)) for row in texts]
    lower = len(texts) // 2
    usual = median_high(sizes[lower:])
    numeric = [_mostly_numbers(cells) for cells in zip_longest(*texts[lower:], fillvalue="")]
    for place, row in enumerate(texts[:-1]):
        following = texts[place + 1]
        replaceable = _is_header(following, texts[place + 2 :], numeric)
        apart = indices[place + 1] > indices[place] + 1
        if row[0].startswith(("# ", "##")):
            title = replaceable or sizes[place] != usual
        elif all(is_number(cell) or is_missing_number(cell) for cell in row):
            title = sizes[place] == 1 and replaceable and sizes[place + 1] > 1
        elif sizes[place] == 1 and usual > 1:
            # “,x”, or R's bare “x”, is the header of an index and one column.
            if row[0]:
                title = usual > 2 or len(row) > 1 or apart or replaceable
            else:
                title = usual > 2 or _names_numbers(following, numeric)
        elif 2 * sizes[place] <= usual:
            title = replaceable or apart or 2 * sizes[place + 1] <= usual
        else:
            fuller = sizes[place + 1] > sizes[place] + (not row[0])
            fuller &= not any(map(is_amount, following))
            outdone = apart or fuller or row[0].startswith("#") or row[0].endswith(":")
            title = outdone and replaceable and _names_numbers(following, numeric)
        if not title:
            return indices[place], _is_header(row, texts[place + 1 :], numeric)
    return indices[-1], not any(map(is_number, texts[-1]))


def _mostly_numbers(cells: Sequence[str]) -> bool:
    return 2 * sum(map(is_number, cells)) > sum(not is_missing_number(cell) for cell in cells)


def _is_word(cell: str) -> bool:
    return not (is_missing_number(cell) or is_number(cell))


def _names_numbers(row: list[str], numeric: list[bool]) -> bool:
    return any(_is_word(cell) for cell, kind in zip(row, numeric, strict=False) if kind)


def _is_header(row: list[str], below: list[list[str]], numeric: list[bool]) -> bool:
    if _continues_dates(row, below):
        return False
    numbers = {index: cell for index, cell in enumerate(row) if is_number(cell)}
    if not numbers:
        return any(map(_is_word, row))
    if not all(cell.isdecimal() for cell in numbers.values()):  # but 2024.01 may name a month
        under = [
            other for cell, other in _pairs(row, below) if is_number(cell) and is_number(other)
        ]
        are_months = len(set(numbers.values())) > 1 and not any(map(is_amount, numbers.values()))
        return are_months and 2 * sum(map(is_amount, under)) > len(under)
    if any(cell == other for cell, other in _pairs(row, below) if _is_word(cell)):
        return False
    if _names_numbers(row, numeric):
        return True
    # Years, or the 0, 1, 2 that pandas writes, name columns that hold other things.
    names = [int(cell) for cell in numbers.values()]
    under = [other for cell, other in _pairs(row, below) if cell.isdecimal() and is_number(other)]
    if all(name in YEARS for name in names) and all(a != b for a, b in pairwise(names)):
        years = [cell for cell in under if cell.isdecimal() and int(cell) in YEARS]
        return len(names) > 1 and 2 * len(years) < len(under)
    counted = len(names) > 1 and names == list(range(len(names)))
    return counted and (not row[0] or 2 * sum(map(str.isdecimal, under)) < len(under))


def _continues_dates(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row has a date above dates."""
    pairs = _pairs([cell if looks_like_date(cell) else "" for cell in row], below[:3])
    return any(cell and not is_number(other) and looks_like_date(other) for cell, other in pairs)


def _pairs(row: list[str], below: list[list[str]]) -> list[tuple[str, str]]:
    return [pair for other in below for pair in zip(row, other, strict=False)]


def distinct_names(given: Sequence[str], details: list[str]) -> tuple[list[str], frozenset[str]]:
    """A different name for each column, and those of them that were made up."""
    given = [" ".join(name.split()) for name in given]
    taken = set(given)
    names: dict[str, str] = {}
    copies: dict[str, int] = {}
    for position, original in enumerate(given, 1):
        name = stem = original or f"V{position}"
        while name in names or (name != original and name in taken):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        names[name] = original
    if renamed := [name for name, original in names.items() if original and name != original]:
        details.append(_("Repeated column names became {names}.").format(names=quoted(renamed)))
    return list(names), frozenset(name for name, original in names.items() if not original)
