"""A table of data, as plain arrays."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.dates import date_text
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.tables.dates import date_in
from learnscope.engine.data.tables.numbers import number_in


@dataclass(frozen=True, eq=False)
class Variable:
    """One column, with NaN for a missing cell.

    A categorical variable has `levels`, and its values are their numbers. They are in the order
    that the file declares, or else sorted. A date is a number of days that shows as a date.
    """

    name: str
    values: Floats
    levels: tuple[str, ...] | None = None
    is_date: bool = False

    @cached_property
    def missing(self) -> int:
        """The number of missing cells."""
        return int(np.count_nonzero(np.isnan(self.values)))

    @cached_property
    def distinct(self) -> int:
        """The number of levels, or of different numbers."""
        if self.levels is not None:
            return len(self.levels)
        return len(np.unique(self.values)) - bool(self.missing)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The least and the greatest value, or NaN if there is none."""
        low, high = (float(end.reduce(self.values, initial=np.nan)) for end in (np.fmin, np.fmax))
        return low, high

    @cached_property
    def is_whole(self) -> bool:
        return self.levels is None and not (np.floor(self.values) < self.values).any()

    @cached_property
    def as_categories(self) -> "Variable":
        """Numbers become levels in their numeric order."""
        if self.levels is not None:
            return self
        present = np.unique(self.values[~np.isnan(self.values)])
        codes = np.where(np.isnan(self.values), np.nan, np.searchsorted(present, self.values))
        return Variable(self.name, codes, tuple(map(self.cell_text, present.tolist())))

    @cached_property
    def as_numbers(self) -> "Variable":
        """Levels that do not read as numbers become missing."""
        if self.levels is None:
            return self
        return Variable(self.name, self.recoded(list(map(number_in, self.levels))))

    def variant(self, key: Hashable, make: Callable[[], "Variable"]) -> "Variable":
        """A variable made from this one. The last few are kept, and with them their summaries."""
        variants = vars(self).get("_variants", {})
        if key not in variants:
            made = make()
            # None stands for this variable, which must not refer to itself.
            variants = {**dict([*variants.items()][-3:]), key: None if made is self else made}
            vars(self)["_variants"] = variants
        return variants[key] or self

    def with_summaries(self) -> "Variable":
        """This variable, with its summaries cached now so that the GUI thread need not wait."""
        _facts = self.missing, self.distinct, self.is_whole, self.span
        return self

    def in_levels(self, levels: tuple[str, ...]) -> "Variable":
        """Coded by other levels. A cell whose level is not among them goes missing."""
        own, codes = self.as_categories, {level: code for code, level in enumerate(levels)}
        return Variable(self.name, own.recoded([codes.get(k) for k in own.levels or ()]), levels)

    def pruned(self) -> "Variable":
        """Without the levels that no cell has."""
        if self.levels is None:
            return self
        present = self.values[~np.isnan(self.values)] if self.missing else self.values
        is_used = np.zeros(len(self.levels), dtype=bool)
        is_used[present.astype(int)] = True
        if is_used.all():
            return self
        used, codes = np.flatnonzero(is_used), self.recoded((np.cumsum(is_used) - 1).tolist())
        return Variable(self.name, codes, tuple(self.levels[code] for code in used))

    def spread(self, rows: Ints, length: int) -> "Variable":
        """A column of this length that has these values in `rows`, and is otherwise missing."""
        values = np.full(length, np.nan)
        values[rows] = self.values
        longer = replace(self, values=values)
        vars(longer)["missing"] = length - len(rows) + self.missing  # saves a pass to count them
        return longer

    def recoded(self, by_level: Sequence[float | None]) -> Floats:
        """Each cell as the entry for its level, with NaN for None and for a missing cell."""
        entries = np.array([*by_level, None], dtype=float)
        return entries.take(np.fmax(self.values, -1).astype(int))

    def accepts(self, text: str) -> bool:
        """Whether a typed text is a number, a date or one of the levels, as this variable needs."""
        if self.levels is None:
            return (date_in if self.is_date else number_in)(text) is not None
        return text.casefold() in map(str.casefold, self.levels)

    def cell_text(self, value: float) -> str:
        """A value as its cell shows it."""
        if np.isnan(value):
            return ""
        if self.levels is not None:
            return self.levels[int(value)]
        return date_text(value) if self.is_date else number_text(value)


def level_names(levels: Sequence[str], codes: Floats | Ints) -> NDArray[np.object_]:
    """An array of each code's level, and None where it is missing."""
    names = np.array([*levels, None], dtype=object)
    return names[np.nan_to_num(codes, nan=-1).astype(int)]


def number_text(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value) + 0.0).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class DataTable:
    """Variables of one length, with different names.

    `notes` say what was done in reading that can change an answer, and show on every tab.
    `details`, such as the encoding, show on the Data tab alone.
    `unnamed` holds the names that were made up for empty cells of a header.
    `date_order` is the one order, such as "day-first", of all the dates that needed one.
    """

    variables: tuple[Variable, ...]
    notes: tuple[str, ...] = ()
    unnamed: frozenset[str] = frozenset()
    is_edited: bool = False
    details: tuple[str, ...] = ()
    declared_response: str = ""
    declared_ignored: frozenset[str] = frozenset()
    date_order: str = ""

    def __len__(self) -> int:
        return len(self.variables[0].values) if self.variables else 0

    @cached_property
    def by_name(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.variables}

    def mapped(self, change: Callable[[Variable], Variable]) -> "DataTable":
        return replace(self, variables=tuple(map(change, self.variables)))

    def find(self, name: str) -> Variable | None:
        """The column of this name, in any letter case if that leaves no doubt."""
        if name in self.by_name:
            return self.by_name[name]
        alike = [each for each in self.variables if each.name.casefold() == name.casefold()]
        return alike[0] if len(alike) == 1 else None

    def column(self, name: str, field: str) -> Variable:
        """As `find`, but a missing column is an InputError in the setting `field`."""
        if variable := self.find(name):
            return variable
        message = _("There is no column “{name}”. There are: {names}.")
        raise InputError(message.format(name=name, names=listing(list(self.by_name))), field)
