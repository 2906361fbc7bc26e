"""Headers of two or three rows, in which the upper ones name groups of columns."""

from collections.abc import Sequence
from itertools import groupby

from learnscope.engine.data.reading.cells import Row, cell_text
from learnscope.engine.data.reading.merged import MergedRange
from learnscope.engine.data.tables.dates import is_value, looks_like_date
from learnscope.engine.data.tables.numbers import is_missing_number, is_number

MOST_HEADER_ROWS = 3
YEARS = range(1800, 2101)
_ROWS_BELOW = 20
_MOST_COLUMNS = 60


def find_header_rows(rows: Sequence[Row], near: int, merged: Sequence[MergedRange]) -> range | None:
    """The rows of such a header, if there is one at or just above the row with index `near`."""
    for bottom in range(min(near + MOST_HEADER_ROWS, len(rows) - 1) - 1, max(near - 2, 0), -1):
        top = bottom
        while top and bottom - top + 1 < MOST_HEADER_ROWS:
            if not _belongs(rows, range(top - 1, bottom + 1), merged):
                break
            top -= 1
        if top < bottom and top <= near and _holds_labels(rows, range(top, bottom + 1), merged):
            return range(top, bottom + 1 + _names_the_index(rows[bottom : bottom + 3]))
    return None


def joined_names(rows: Sequence[Row], header: range, merged: Sequence[MergedRange]) -> list[str]:
    """Each column's labels from the top down, as in “Autumn yield”."""
    columns = zip(*_spread(rows, header, merged), strict=True)
    return [" ".join(label for label, _same in groupby(filter(None, c))) for c in columns]


def _names_the_index(rows: Sequence[Row]) -> bool:
    """Whether the middle row of three holds only the first column's name, as pandas writes it."""
    if len(rows) < 3:
        return False
    (above, *_labels), (name, *others), (below, *_cells) = _texts(rows, range(3))
    is_word = not (above or is_missing_number(name) or is_value(name))
    return is_word and not any(others) and is_value(below)


def _texts(rows: Sequence[Row], chosen: range) -> list[list[str]]:
    width = max(len(rows[index]) for index in chosen)
    return [[*map(cell_text, rows[i]), *[""] * (width - len(rows[i]))] for i in chosen]


def _spread(rows: Sequence[Row], header: range, merged: Sequence[MergedRange]) -> list[list[str]]:
    """The header's texts, with each group's label above all its columns."""
    texts = _texts(rows, header)
    across = [area for area in merged if area.top in header and area.right > area.left]
    for area in across:
        row = texts[area.top - header.start]
        for column in range(area.left + 1, min(area.right + 1, len(row))):
            row[column] = row[area.left]
    for level, row in enumerate(texts[:-1]):
        if any(area.top == header[level] for area in across):
            continue
        for column in range(1, len(row)):
            same_group = all(above[column] == above[column - 1] for above in texts[:level])
            divided = all(any(r[c] for r in texts[level + 1 :]) for c in (column - 1, column))
            if not row[column] and same_group and divided:
                row[column] = row[column - 1]
    return texts


def _belongs(rows: Sequence[Row], header: range, merged: Sequence[MergedRange]) -> bool:
    """Whether the first of these rows is part of one header with the rest, and not a title."""
    upper, *others = _texts(rows, header)
    labels = [label for label in upper if label]
    if not labels or not any(others[0]) or upper == others[0] or labels[0].startswith("# "):
        return False
    if labels[0].endswith(":") or (upper[0] and len(labels) == 1):
        return False
    if any(map(is_amount, labels)):
        return False
    if upper[0] and upper[0] == others[0][0]:  # the stub, said again in each row
        return True
    lower = joined_names(rows, header[1:], merged)
    lower += [""] * (len(upper) - len(lower))
    spread = _spread(rows, header, merged)[0]
    groups = [
        [below for _label, below in columns]
        for label, columns in groupby(zip(spread, lower, strict=True), lambda pair: pair[0])
        if label
    ]
    divided = [group for group in groups if len(group) > 1 and len(set(group)) == len(group)]
    if not divided:
        return False
    if any(area.top == header.start and area.right > area.left > 0 for area in merged):
        return len(labels) > 1 or len(divided[0]) < len(upper) - 1 or _are_periods(divided[0])
    # Below a title stands a header that needs no help: every column has a name of its own.
    needs_help = len(set(zip(spread, lower, strict=True))) > len(set(lower))
    lends_a_name = any(label and not below for label, below in zip(upper, lower, strict=True))
    repeats = len(set(labels)) < len(labels)
    over_columns = not upper[0] and (len(divided) > 1 or _are_periods(divided[0]))
    return needs_help or lends_a_name or repeats or over_columns


def _holds_labels(rows: Sequence[Row], header: range, merged: Sequence[MergedRange]) -> bool:
    """Whether the last of these rows cannot be data, to judge by the rows below it."""
    below = range(header.stop, min(header.stop + _ROWS_BELOW, len(rows)))
    texts = _texts(
        [row[:_MOST_COLUMNS] for row in rows[: below.stop]], range(header[-2], below.stop)
    )
    labels, periods, is_named = 0, 0, False
    for above, label, *cells in zip(*texts, strict=True):
        cells = [cell for cell in cells if not is_missing_number(cell)]
        if is_missing_number(label) or label == above:
            continue
        values = sum(map(is_value, cells))
        if _is_period(label):
            if 2 * sum(map(_is_period, cells)) >= len(cells):
                return False
            periods += 1
        elif is_number(label) or 2 * cells.count(label) > 1 + (values > 0):
            return False
        elif 2 * values > len(cells):
            labels += 1
        else:
            is_named |= bool(above) and texts[1][0] == label
    if periods and is_named:  # a name of its own beside numbers that happen to be like years
        return False
    reaches_down = any(area.top < area.bottom == header[-1] for area in merged)
    return labels + periods > 1 or reaches_down


def is_amount(text: str) -> bool:
    """Whether a cell is a number that is no year or month, and so hardly a label."""
    return is_number(text) and not _is_period(text)


def _is_period(text: str) -> bool:
    return (len(text) == 4 and text.isdecimal() and int(text) in YEARS) or looks_like_date(text)


def _are_periods(texts: Sequence[str]) -> bool:
    return all(map(_is_period, texts))
