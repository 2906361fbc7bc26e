"""Whether a column holds dates, and in which order their day, month and year stand."""

import re

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.dates import date_text
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.cells import BLOCK, Cells
from learnscope.engine.data.reading.messages import Remarks, quoted, rows_named
from learnscope.engine.data.tables.dates import ORDERS, ParsedDates, looks_like_date, parse_dates
from learnscope.engine.data.tables.numbers import are_strays, is_missing_number, is_number
from learnscope.engine.runtime.progress import Progress, Task, blocks

_SAMPLE = 40
_NO_DATE = re.compile(r"NaT|0+([-/.])0+\1?0*( [0:]+)?")
_DOTTED_MONTH = re.compile(r"(19|20)\d\d\.(0[1-9]|1[0-2])")
_YEAR_FIRST = ORDERS.index("year-first")


def date_column(name: str, cells: Cells, counts: Ints) -> Task["DateColumn | None"]:
    """The cells read as dates, or None if a sample of them shows that they are something else."""
    present = np.flatnonzero(counts)
    sample = [cells.words[code] for code in present[:: len(present) // _SAMPLE + 1]]
    sample = [word for word in sample if not _is_gap(word)]
    if cells.clock is None:
        shaped = list(filter(looks_like_date, sample))
        if not shaped or 4 * len(shaped) < len(sample):
            return None
        if any(map(is_number, shaped)) and not _are_dotted_months(cells, present):
            return None
    parsed = ParsedDates.empty(len(cells.words))
    for block in blocks(len(cells.words), 4 * BLOCK):
        parsed.put(block, parse_dates(cells.words[block]))
        yield Progress(block.stop, len(cells.words))
    filled = counts > 0
    others = np.flatnonzero(filled & np.isnan(parsed.days).all(axis=0))
    for block in blocks(len(others), BLOCK):
        filled[others[block]] = [not _is_gap(cells.words[code]) for code in others[block]]
        yield Progress(block.stop, len(others))
    return DateColumn(name, cells, counts * filled, parsed)


def _is_gap(word: str) -> bool:
    return is_missing_number(word) or bool(_NO_DATE.fullmatch(word))


def _are_dotted_months(cells: Cells, present: Ints) -> bool:
    """2024.01 is a month only if every cell is one: it is a good number too."""
    words = [cells.words[code] for code in present if not _is_gap(cells.words[code])]
    all_are = all(map(_DOTTED_MONTH.fullmatch, words)) and np.isnan(cells.numbers).all()
    return len(words) > 2 and bool(all_are)


class DateColumn:
    """A column that may hold dates: call `settle`, and then `values` if it does.

    `counts` says how often each word occurs, with 0 for those that mean a missing cell.
    """

    def __init__(self, name: str, cells: Cells, counts: Ints, parsed: ParsedDates) -> None:
        self._name, self._cells, self._counts, self._parsed = name, cells, counts, parsed
        self._numbered = ~np.isnan(cells.numbers)
        self._ordered = parsed.ordered & (counts > 0)
        self._conflict: list[int] = []  # two words that prove different orders
        self._orders: list[int] = []  # those that the cells allow, as indices of ORDERS
        self._is_assumed = False

    @property
    def is_settled(self) -> bool:
        return len(self._orders) == 1 and not self._conflict

    @property
    def gaps(self) -> Bools:
        """Which words mean a missing cell."""
        return (self._counts == 0) & (self._cells.counts() > 0)

    @property
    def order(self) -> str:
        """The order that was used, or "" if no cell needed one."""
        return ORDERS[self._orders[0]] if self._ordered.any() else ""

    @property
    def is_plain(self) -> bool:
        """Whether each cell is a date by itself, whatever the other cells are."""
        first = self._cells.words[int(np.argmax(self._counts))]
        return not (self._ordered.any() or self._numbered.any() or is_number(first))

    @property
    def clock(self) -> float:
        """The first cell's offset from UTC, or NaN."""
        return float(self._parsed.offset[np.argmax(self._counts * self._parsed.shaped > 0)])

    def settle(self, option: str, remarks: Remarks, usual: str = "") -> bool:
        """Whether these are dates. `option` is "auto" or one of `ORDERS`.

        Where the cells allow several orders, the `usual` one is taken if it is among them.
        """
        counts, parsed = self._counts, self._parsed
        numbers = np.count_nonzero(self._numbered)
        filled = counts.sum() + numbers
        strays = numbers if self._cells.clock is None else 0
        unread = np.isnan(parsed.days) @ counts + strays
        if option == "auto":
            self._orders = self._possible_orders(unread)
            misfits = np.isnan(parsed.days).all(axis=0) @ counts + strays
            self._conflict = self._proofs() if unread.min() > misfits else []
            if len(self._orders) > 1 and usual in (ORDERS[k] for k in self._orders):
                self._orders, self._is_assumed = [ORDERS.index(usual)], True
        else:
            self._orders = [ORDERS.index(option)]
        lost = misfits if self._conflict else unread[self._orders[0]]
        if 2 * lost > filled or not filled:
            return False
        if option == "auto" and 2 * (counts @ parsed.doubtful) > filled:
            message = _(
                "{name} is kept as text. If {words} is a date, choose an order under Dates."
            )
            remarks.notes.append(self._about(message, parsed.doubtful & (counts > 0), most=1))
            return False
        if not are_strays(int(lost), int(filled)):
            message = _("{name} is kept as text: too many cells are not dates ({words}, {rows}).")
            remarks.notes.append(self._about_unread(message))
            return False
        return True

    def _possible_orders(self, unread: Ints) -> list[int]:
        days = self._parsed.days[:, self._counts > 0]
        orders: list[int] = []
        for order in np.flatnonzero(unread == unread.min()).tolist():
            if not any(np.array_equal(days[order], days[k], equal_nan=True) for k in orders):
                orders.append(order)
        if _YEAR_FIRST in orders[1:] and self._year_first_is_far_fetched(orders[0]):
            orders.remove(_YEAR_FIRST)
        return orders

    def _year_first_is_far_fetched(self, rival: int) -> bool:
        """Nearly any dd/mm/yy reads as yy/mm/dd too, but then scatters over the decades."""
        days = self._parsed.days[[_YEAR_FIRST, rival]][:, self._cells.codes]
        days = days[:, ~np.isnan(days).any(axis=0)]
        if not days.size:
            return False
        steps = np.diff(days)
        in_order = [(row >= 0).all() or (row <= 0).all() for row in steps]
        spread = np.ptp(days, axis=1)
        return bool(spread[0] > spread[1] and in_order[0] <= in_order[1])

    def _proofs(self) -> list[int]:
        """The codes of two words that no one order reads."""
        readable: Bools = ~np.isnan(self._parsed.days) & self._ordered
        best = readable[self._orders[0], :]
        other = int(np.argmax(readable.any(axis=0) & ~best))
        rival = readable[int(np.argmax(readable[:, other])), :]
        return [int(np.argmax(best & ~rival)), other]

    def values(self, remarks: Remarks) -> Floats:
        """Days since 1970. Refuses a column whose cells do not settle their order."""
        if not self.is_settled:
            raise InputError(self._question(), "dates")
        cells, parsed = self._cells, self._parsed
        days = parsed.days[self._orders[0]]
        values = days.take(cells.codes)
        offsets = set(np.unique(parsed.offset[self._counts > 0]).tolist())
        if cells.clock is not None:
            np.copyto(values, cells.numbers, where=self._numbered)
            offsets.add(cells.clock)
        if len({offset for offset in offsets if not np.isnan(offset)}) > 1:
            ahead = np.where(self._numbered, cells.clock or 0, parsed.offset.take(cells.codes))
            values -= np.nan_to_num(ahead)
            message = _("{name} mixes time zones, so its times are given in UTC.")
            remarks.notes.append(message.format(name=self._name))
        message = _("In {name}, what is not a date counts as missing: {words} in {rows}.")
        remarks.notes += filter(None, [self._about_unread(message)])
        self._remark_on_spelling(days, remarks)
        return values

    def _remark_on_spelling(self, days: Floats, remarks: Remarks) -> None:
        read = (self._counts > 0) & ~np.isnan(days)
        short = read & self._parsed.short_year
        if read.any():
            # The latest date shows best which century a short year got.
            code = int(np.nanargmax(np.where(short if short.any() else read, days, np.nan)))
            word, date = self._cells.words[code], date_text(days[code])
            message = _("{name} holds dates: “{cell}” is read as {date}.")
            is_guess = short.any() or is_number(word) or self._parsed.doubtful[code]
            if word != date:
                among = remarks.notes if is_guess or self._is_assumed else remarks.details
                among.append(message.format(name=self._name, cell=word, date=date))
        if self._ordered.any() and (read & ~self._ordered).any():
            message = _(
                "{name} spells its dates in two ways. Check that a spreadsheet has not swapped "
                "day and month in some."
            )
            remarks.notes.append(message.format(name=self._name))

    def _question(self) -> str:
        if self._conflict:
            message = _(
                "{name} has dates in different orders: {cells}. Correct the file, or set dates "
                "to day-first, month-first, year-first or text."
            )
            words = [self._cells.words[code] for code in self._conflict]
            return message.format(name=self._name, cells=quoted(words))
        days = self._parsed.days[self._orders]
        differs = np.fmin.reduce(days) < np.fmax.reduce(days)
        row = int(differs[self._cells.codes].argmax())
        message = _(
            "“{cell}” in row {row} of {name} is ambiguous, and no other cell decides. "
            "Set dates to one of these: {readings}."
        )
        readings = ", ".join(
            f"{ORDERS[order]} ({date_text(day)})"
            for order, day in zip(self._orders, days[:, self._cells.codes[row]], strict=True)
        )
        cell = self._cells.text(row)
        return message.format(cell=cell, row=row + 1, name=self._name, readings=readings)

    def _about_unread(self, message: str) -> str:
        unread = np.isnan(self._parsed.days[self._orders[0]]) & (self._counts > 0)
        return self._about(message, unread, self._cells.clock is None)

    def _about(self, message: str, words: Bools, numbers: bool = False, most: int = 3) -> str:
        """The message about the cells with these words, and any numbers. It is "" without any."""
        rows = words[self._cells.codes] | (self._numbered & numbers)
        texts = list(dict.fromkeys(map(self._cells.text, np.flatnonzero(rows)[:_SAMPLE])))
        if not texts:
            return ""
        return message.format(name=self._name, words=quoted(texts[:most]), rows=rows_named(rows))
