"""Splitting lines into cells, and finding what to split them at."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.options import SEPARATORS
from learnscope.engine.data.tables.dates import is_value, looks_like_date
from learnscope.engine.data.tables.numbers import QUOTED_NA, is_missing_number, is_number

DELIMITERS = SEPARATORS | {"none": "\x1f"}
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_FENCE = re.compile(r"```\w*\s*")  # around a table copied from Markdown


def open_quote() -> InputError:
    return InputError(_("A quotation mark is never closed. The file may be cut off."))


def with_quoted_na(text: str, separator: str) -> str:
    """The text with each cell "NA" quoted again, so that it is still in quotes once it is read."""
    if '"' not in text or QUOTED_NA not in text:
        return text
    sign = re.escape(DELIMITERS[separator])
    cell = rf'"NA"(?:(?<![^{sign}\n]....)|(?<={sign} ....))(?![^{sign}\n])'
    return re.sub(cell, '"""NA"""', text)


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Each row's cells, with quotes read as in CSV. `separator` is a name such as "comma"."""
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        for line in lines:
            if _DECLARED.fullmatch(line) or _FENCE.fullmatch(line):
                yield "\n"
            elif separator == "space":
                yield with_quoted_na(line.replace("\t", " ").strip(" \n") + "\n", separator)
            else:
                yield with_quoted_na(line, separator)
        ended = True

    try:
        for row in csv.reader(watched(), delimiter=DELIMITERS[separator], skipinitialspace=True):
            if ended:  # only an open quote makes the reader look past a row's last line
                raise open_quote()
            yield row
    except csv.Error:
        message = _(
            "A cell is longer than {most:,} characters, or a quotation mark is never closed."
        )
        raise InputError(message.format(most=csv.field_size_limit())) from None


def find_separator(lines: list[str], suffix: str) -> str:
    """The separator that splits the first lines most evenly. Ties go to the rarer sign in text."""
    if lines and (declared := _DECLARED.fullmatch(lines[0])):
        for name, sign in SEPARATORS.items():
            if sign == declared[1]:
                return name
    lines = [line for line in lines if line.strip() and not line.startswith("# ")]
    scores = {name: _evenness(lines, name) for name in SEPARATORS if name != "space"}
    best = max(scores, key=lambda name: scores[name])
    if scores[best] and not (best == "comma" and _commas_are_in_cells(lines, suffix)):
        return best
    return "space" if _is_spaced(lines) else "none"


def _rows(lines: list[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(split(lines, separator))
    except InputError:  # the sample ends inside quotes, or this is not the separator
        return rows
    return rows


def _evenness(lines: list[str], separator: str) -> int:
    widths = [len(row) for row in _rows(lines, separator)]
    divided = [width for width in widths if width > 1]
    if not divided:
        return 0
    # Titles above and notes below may be undivided, but most of what lies between may not.
    first = widths.index(divided[0])
    if 2 * len(divided) < len(widths) - first - 2 * (len(set(divided)) == 1 < len(divided)):
        return 0
    if len(divided) == 1 and first > 0:
        return 0
    return len(divided) + max(Counter(divided).values())


def _commas_are_in_cells(lines: list[str], suffix: str) -> bool:
    """Whether this is one column, such as x above 1,5 and 2,25."""
    cells = [line.strip() for line in lines]
    numbers = all(is_value(cell) or is_missing_number(cell) for cell in cells[1:])
    if suffix == ".tsv":
        return "," not in cells[0] or (numbers and is_number(cells[0]))
    return numbers and "," not in cells[0]


def _is_spaced(lines: list[str]) -> bool:
    """Whether spaces divide every line alike, with a number among the parts."""
    rows = _rows(lines, "space")
    if len(rows) < 2 or is_number(lines[-1].strip()):
        return False
    header, *body = rows
    width = len(body[-1])
    if all(looks_like_date(line.strip()) for line in lines[1:]):
        return False
    row_names = len(header) == width - 1 and (width > 2 or lines[0].startswith('"'))
    even = width > 1 and all(len(row) == width for row in body)
    return even and (len(header) == width or row_names) and any(map(is_number, body[-1]))
