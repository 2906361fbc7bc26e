"""The numbers that a text may quote, and claims about them."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import Cell, format_number, plain
from learnscope.engine.core.i18n import _
from learnscope.engine.project.project import Project
from learnscope.engine.results.result import Result


class UnknownFact(InputError):
    """The result has nothing of that name."""


class Fact(NamedTuple):
    """A quantity that a text may quote: its value, and how it is written."""

    value: Cell
    text: str


@dataclass(frozen=True, eq=False)
class Facts:
    """A result's facts by name.

    `test_mse` is a value, `set.model.k` a setting, `at_x0.variance.2` a table's column and row,
    and `before.test_mse` a fact of the result before.
    """

    project: Project
    result: Result
    before: "Facts | None" = None

    def __getitem__(self, name: str) -> Fact:
        first, _dot, rest = name.partition(".")
        if first == "before" and self.before:
            return self.before[rest]
        if first == "set" and rest in self._settings:
            return self._settings[rest]
        for each in self.result.values:
            if each.key == name:
                return Fact(plain(each.value), each.text)
        key, _dot, row = rest.partition(".")
        for table in self.result.tables:
            for column in table.columns if table.key == first else ():
                if column.key == key and row.isdecimal() and 0 < int(row[:9]) <= len(table):
                    cell = column.cells[int(row) - 1]
                    return Fact(plain(cell), format_number(cell))
        raise UnknownFact(_("The result has nothing called “{name}”.").format(name=name))

    @cached_property
    def _settings(self) -> dict[str, Fact]:
        shown = self.project.shown_settings()
        return {
            key: Fact(value if type(value) in (int, float) else kind.text(value), shown[key])
            for key, kind, value in self.project.walk()
        }


NAME = r"[A-Za-z][\w.\-]{0,99}"
_NUMBER = r"-?\d{1,20}(?:\.\d{1,20})?(?:e-?\d{1,2})?"
_SIDE = rf"(?:({_NUMBER}) ?\* ?)?({_NUMBER}|{NAME}|'[^']*')"
_CLAIM = re.compile(rf"{_SIDE} ?(<=|>=|!=|<|>|=) ?{_SIDE}")
_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


class Claim:
    """One comparison, such as `variance > 2 * before.variance` or `set.model = 'ridge|lasso'`."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        if not (match := _CLAIM.fullmatch(self.text)):
            message = _("“{text}” is not a comparison such as “variance > 2 * before.variance”.")
            raise InputError(message.format(text=self.text[:80]))
        self._left, self._relation, self._right = match.group(1, 2), match[3], match.group(4, 5)

    def holds(self, facts: Facts) -> bool:
        """Whether the comparison is true. Any comparison with an undefined value is false."""
        left, right = _side(facts, *self._left), _side(facts, *self._right)
        if left is None or right is None:
            return False
        if isinstance(left, str) or isinstance(right, str):
            is_among = str(left) in str(right).split("|")
            return self._relation == ("=" if is_among else "!=")
        return _RELATIONS[self._relation](left, right)


def _side(facts: Facts, factor: str | None, term: str) -> Cell:
    if term.startswith("'"):
        return term.strip("'")
    value = facts[term].value if term[0].isalpha() else float(term)
    return value * float(factor) if factor and isinstance(value, int | float) else value
