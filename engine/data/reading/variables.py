"""Whether a column holds numbers, dates or levels, and which."""

import math
import re

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.categories import categorical
from learnscope.engine.data.reading.cells import BLOCK, Cells
from learnscope.engine.data.reading.date_columns import DateColumn, date_column
from learnscope.engine.data.reading.messages import (
    NOT_NUMBERS,
    Remarks,
    dates_note,
    quoted,
    rows_named,
)
from learnscope.engine.data.reading.orange import Declaration
from learnscope.engine.data.tables.numbers import (
    FORMULA_ERROR,
    MISSING,
    MOST_DIGITS,
    QUOTED_NA,
    STRAY_SHARE,
    are_strays,
    is_code,
    is_missing_number,
    parse_number,
)
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.runtime.progress import Progress, Task, blocks

_TIME = re.compile(r"\d{1,2}:\d\d")
_DATE_NAME = re.compile(
    r"(?i:(^|[\W_])(date|day|datum|(time)?stamp))$|[a-z]Date$|(날짜|일자|일시)$"
)
_SERIAL_DAYS = (18_264, 55_153)  # 1950 to 2050, as spreadsheets count
_UNDECLARED = Declaration()


class ColumnParser:
    """Turns a column's cells into a variable: call `infer_type`, and then `variable`.

    In between, `numeric` and `dates` give its type, and `mark` is the decimal mark that its own
    cells prove, if they do. A column without proof takes the mark of the others.
    """

    def __init__(self, name: str, cells: Cells, declared: Declaration = _UNDECLARED) -> None:
        cells.join()
        self.name = name
        self.cells = cells
        self.mark = ""
        self.numeric = False
        self.dates: DateColumn | None = None
        self.may_hold_dates = False
        self.remarks = Remarks()
        self._declared = declared
        size = len(cells.words)
        self._counts = cells.counts()
        self._values = {mark: np.full(size, np.nan) for mark in ("point", "comma")}
        self._missing_words = np.zeros(size, bool)
        self._units: set[str] = set()
        self._code = ""

    def infer_type(
        self, numbers: str, dates: str | None = None, usual_dates: str = ""
    ) -> Task[None]:
        """Set the type and `mark` under the options of these names.

        Without the option `dates` nobody can be asked, so ambiguous dates are text.
        """
        if self._declared.levels or self._declared.kind == "string":
            return
        if dates != "text" and self._declared.kind in ("", "time"):
            column = yield from date_column(self.name, self.cells, self._counts)
            self.may_hold_dates = column is not None
            if column and column.settle(dates or "auto", self.remarks, usual_dates):
                self.dates = column if dates or column.is_settled else None
                return
        if self.cells.clock is None and (yield from self._read_words()):
            self._infer_numbers(numbers)

    def _infer_numbers(self, numbers: str) -> None:
        unread = {mark: self._counts @ self._non_numbers(mark) for mark in self._values}
        best = min(unread, key=lambda mark: unread[mark]) if numbers == "auto" else numbers
        non_numbers = unread[best]
        filled = self._counts @ ~self._missing_words + np.count_nonzero(
            ~np.isnan(self.cells.numbers)
        )
        if filled == 0:  # nothing but gaps, of which “-” or “None” is a level after all
            self.numeric = bool(self.cells.where(_may_be_missing).all())
        elif non_numbers >= filled - non_numbers:
            return
        elif self._code:
            self._note(
                _("{name} holds codes such as {code}, and is kept as text."), code=self._code
            )
        elif len(self._units) > 1:
            units = quoted(sorted(self._units))
            self._note(_("{name} mixes the units {units}, and is kept as text."), units=units)
        elif not are_strays(int(non_numbers), int(filled)):
            self._note_words(_(NOT_NUMBERS), self._non_numbers(best))
        else:
            self.numeric = True
            self.mark = best if numbers != "auto" or unread["point"] != unread["comma"] else ""

    def _read_words(self) -> Task[bool]:
        """Read each word as a number. Give up, with False, once most cells are seen to be text."""
        present = np.flatnonzero(self._counts)
        point, comma = self._values.values()
        text_cells = 0
        for block in blocks(len(present), BLOCK):
            codes = present[block]
            for code in codes.tolist():
                word = self.cells.words[code]
                point[code], comma[code], unit = parse_number(word)
                if math.isnan(point[code]) and math.isnan(comma[code]):
                    self._missing_words[code] = is_missing_number(word)
                elif unit:
                    self._units.add(unit)
                elif is_code(word):
                    self._code = word
            text = np.isnan(point[codes]) & np.isnan(comma[codes]) & ~self._missing_words[codes]
            text_cells += self._counts[codes] @ text
            yield Progress(block.stop, len(present))
            if text_cells > max(BLOCK - 1, STRAY_SHARE * len(self.cells.codes)):
                return False
        return True

    @property
    def needs_original_text(self) -> bool:
        """Whether cells that came as numbers are text, or are so large that they may be codes."""
        numbers = self.cells.numbers
        if self.dates:
            return False
        return not self.numeric or bool(np.isfinite(numbers[numbers >= 10.0**MOST_DIGITS]).any())

    def _non_numbers(self, mark: str) -> Bools:
        return np.isnan(self._values[mark]) & ~self._missing_words & (self._counts > 0)

    @property
    def quotes_its_gaps(self) -> bool:
        """Whether "NA" is in quotes where it cannot be a level."""
        is_among_values = self.numeric or self.dates is not None
        return is_among_values and self.cells.has(QUOTED_NA)

    def variable(self, mark: str, quotes_matter: bool = True) -> Task[Variable]:
        """The finished variable. With no decimal `mark`, a number that depends on it is refused.

        If `quotes_matter`, a quoted "NA" among levels is one too.
        """
        if self.dates:
            variable = Variable(self.name, self.dates.values(self.remarks), is_date=True)
            self._missing_words = self.dates.gaps
        elif self.numeric:
            variable = Variable(self.name, self._numbers(mark or self._either_mark()))
            if self._declared.kind == "discrete":
                variable = variable.as_categories
            elif _DATE_NAME.search(self.name):
                self._note_serial_days(variable)
        else:
            variable = yield from self._categorical(quotes_matter)
        errors = self._missing_words.copy()
        for code in np.flatnonzero(errors):
            errors[code] = bool(FORMULA_ERROR.fullmatch(self.cells.words[code]))
        self._note_words(_("In {name}, errors count as missing: {words} in {rows}."), errors)
        return variable

    def _categorical(self, quotes_matter: bool) -> Task[Variable]:
        cells, declared = self.cells, self._declared.levels
        kept = set(declared)
        if cells.has(QUOTED_NA):
            if "NA" not in kept:
                cells.rename("NA", "")
            cells.rename(QUOTED_NA, "NA")
            if quotes_matter:
                kept.add("NA")
                self._note(_("In {name}, “NA” is in quotation marks, so it is a level."))
        variable = yield from categorical(
            self.name,
            cells,
            lambda word: word not in kept and _is_missing(word),
            self.remarks.notes,
        )
        levels = variable.levels or ()
        if levels and all(_TIME.match(level) for level in levels[:BLOCK]):
            self.remarks.notes.append(dates_note(self.name))
        if declared:
            return variable.in_levels(tuple(dict.fromkeys([*declared, *levels]))).pruned()
        return variable

    def _either_mark(self) -> str:
        point, comma = self._values.values()
        differs = (point != comma) & ~(np.isnan(point) & np.isnan(comma))
        if differs.any():
            row = int(differs[self.cells.codes].argmax())
            message = _(
                "“{cell}” in row {row} of {name} is ambiguous: its mark may start decimals or "
                "group thousands. Say whether the decimal mark is a point or a comma."
            )
            cell = self.cells.text(row)
            raise InputError(message.format(cell=cell, row=row + 1, name=self.name), "numbers")
        return "point"

    def _numbers(self, mark: str) -> Floats:
        values = self.cells.numbers  # filled in place: the cells have served their purpose
        worded = np.flatnonzero(self.cells.codes != 0)
        values[worded] = self._values[mark][self.cells.codes[worded]]
        message = _("In {name}, what is not a number counts as missing: {words} in {rows}.")
        self._note_words(message, self._non_numbers(mark))
        if "%" in self._units:
            self._note(_("{name} holds percentages, read as fractions: 12% is 0.12."))
        elif self._units:
            message = _("{name} holds amounts in {unit}.")
            self.remarks.details.append(message.format(name=self.name, unit=min(self._units)))
        return finite(self.name, values, self.remarks.notes)

    def _note_serial_days(self, variable: Variable) -> None:
        low, high = variable.span
        if _SERIAL_DAYS[0] <= low and high <= _SERIAL_DAYS[1]:
            message = _(
                "{name} is read as numbers. If {number} is a spreadsheet’s count of days, "
                "format the column as dates there."
            )
            self._note(message, number=variable.cell_text(low))

    def _note(self, message: str, **parts: str) -> None:
        self.remarks.notes.append(message.format(name=self.name, **parts))

    def _note_words(self, message: str, chosen: Bools) -> None:
        if chosen.any():
            words = quoted([self.cells.words[code] for code in np.flatnonzero(chosen)[:3]])
            self._note(message, words=words, rows=rows_named(chosen[self.cells.codes]))


def _is_missing(word: str) -> bool:
    return word in MISSING or (word[0] == "#" and bool(FORMULA_ERROR.fullmatch(word)))


def _may_be_missing(word: str) -> bool:
    return word == QUOTED_NA or _is_missing(word)


def finite(name: str, values: Floats, notes: list[str]) -> Floats:
    """The values, with infinite ones as missing, since no model can use them."""
    infinite = np.isinf(values)
    if not infinite.any():
        return values
    message = _("In {name}, infinite values count as missing: {rows}.")
    notes.append(message.format(name=name, rows=rows_named(infinite)))
    return np.where(infinite, np.nan, values)
