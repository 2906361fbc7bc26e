"""Variables as a typed file declares them: the order of levels, value labels and missing codes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.dates import FIRST_DAY, LAST_DAY
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.cells import BLOCK, Cell, Cells, cell_text
from learnscope.engine.data.reading.date_columns import date_column
from learnscope.engine.data.reading.messages import Remarks, rows_named
from learnscope.engine.data.tables.dates import looks_like_date
from learnscope.engine.data.tables.levels import level_order
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.runtime.progress import Progress, Task, blocks


def factor(name: str, codes: Ints | Floats, texts: Sequence[str], order: Sequence[str]) -> Variable:
    """`codes` index `texts`, and the levels that occur follow `order`.

    A negative code, NaN and an empty text are missing, and equal texts are merged.
    """
    coded = Variable(name, np.where(codes < 0, np.nan, codes), tuple(texts))
    return coded.in_levels(tuple(dict.fromkeys(filter(None, order)))).pruned()


def date_variable(name: str, days: Floats, notes: list[str]) -> Variable:
    """Days since 1970 as dates. One that the calendar lacks is missing."""
    outside = (days < FIRST_DAY) | (days >= LAST_DAY + 1)
    if outside.any():
        message = _("In {name}, dates outside the years 1 to 9999 count as missing: {rows}.")
        notes.append(message.format(name=name, rows=rows_named(outside)))
    return Variable(name, np.where(outside, np.nan, days), is_date=True)


def with_dates_read(text: Variable, notes: list[str]) -> Task[Variable]:
    """A column of text as dates, if it spells them beyond doubt, as after R's `read.csv`."""
    levels = text.levels or ()
    if not any(map(looks_like_date, levels[:: len(levels) // 10 + 1])):
        return text
    cells, codes = Cells(), np.zeros(len(levels), np.int32)
    for block in blocks(len(levels), BLOCK):
        codes[block] = cells.coded(levels[block])
        yield Progress(block.stop, len(levels))
    cells.add_block(None, np.nan_to_num(text.recoded(codes.tolist())).astype(np.int32))
    cells.join()
    remarks = Remarks()
    dates = yield from date_column(text.name, cells, cells.counts())
    if not dates or not dates.settle("auto", remarks):
        return text
    if not dates.is_settled:
        message = _("{name} is kept as text: its dates do not show whether day or month is first.")
        notes.append(message.format(name=text.name))
        return text
    days = dates.values(remarks)
    notes += remarks.notes
    return Variable(text.name, days, is_date=True)


def seconds_note(name: str) -> str:
    return _("{name} holds times or durations, read as seconds.").format(name=name)


@dataclass(frozen=True)
class Coding:
    """What SPSS, Stata or R's haven says of a column's codes, which are numbers or text.

    `missing` holds ranges with both ends included. A single code is both ends of one.
    """

    labels: Mapping[Cell, str] = field(default_factory=dict)
    missing: Sequence[tuple[Cell, Cell]] = ()


class Decoder:
    """Applies the codings of a file's columns. A survey has hundreds, so their notes are joined."""

    def __init__(self) -> None:
        self._missing: list[str] = []
        self._scales: list[str] = []

    def without_missing(self, variable: Variable, coding: Coding, tags: Sequence[str]) -> Variable:
        """With the declared codes as NaN. `tags`, such as .a, are codes that are NaN already."""
        values, found = variable.values, list(tags)
        for low, high in coding.missing:
            if variable.levels is not None:
                declared = variable.recoded([level == low for level in variable.levels]) == 1
            else:
                declared = (values >= float(low)) & (values <= float(high))
            found += map(variable.cell_text, np.unique(values[declared]))
            values = np.where(declared, np.nan, values)
        if found:
            self._missing.append(f"{variable.name} ({listing(found, 4)})")
        return Variable(variable.name, values, variable.levels).pruned()

    def labelled(self, variable: Variable, coding: Coding) -> Variable:
        """Categories in the order of their codes, unless the labels only mark points of a scale."""
        labels = {code: text for code, raw in coding.labels.items() if (text := cell_text(raw))}
        if not labels:
            return variable
        codes: Sequence[Cell] | None = variable.levels
        if codes is None:
            present = np.unique(variable.values[~np.isnan(variable.values)])
            named = present[np.isin(present, list(labels))]
            if not len(named):
                return variable
            if _is_scale(present, named):
                marks = [f"{cell_text(code)} = {labels[code]}" for code in named.tolist()]
                self._scales.append(f"{variable.name} ({listing(marks, 3)})")
                return variable
            codes = present.tolist()
        texts = [labels.get(code) or cell_text(code) for code in codes]
        counts = Counter(texts)
        levels = [
            text if counts[text] == 1 else f"{text} ({cell_text(code)})"
            for code, text in zip(codes, texts, strict=True)
        ]
        return factor(variable.name, variable.as_categories.values, levels, levels)

    def notes(self) -> list[str]:
        missing = _("Codes that the file declares missing count as missing: {columns}.")
        scales = _("Only some values have labels, so all stay numbers: {columns}.")
        return [
            message.format(columns=listing(columns, 6))
            for message, columns in ((missing, self._missing), (scales, self._scales))
            if columns
        ]


def _is_scale(present: Floats, named: Floats) -> bool:
    """Whether the codes without a label are points of a scale, and not a few strays."""
    unnamed = np.setdiff1d(present, named)
    if 3 * len(unnamed) <= len(named):
        return False
    between = (unnamed > named[0]) & (unnamed < named[-1])
    return len(unnamed) >= len(named) or bool(between.any())


def text_variable(name: str, codes: Ints, texts: Sequence[str]) -> Variable:
    """A column of text, which declares no order. `codes` index `texts`."""
    return factor(name, codes, texts, sorted(texts, key=level_order))
