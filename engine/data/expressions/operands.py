"""The values that an expression works with, and how one type passes for another."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.syntax import Node
from learnscope.engine.data.tables.dates import date_in
from learnscope.engine.data.tables.numbers import number_in
from learnscope.engine.data.tables.table import Variable

TRUTH_LEVELS = ("FALSE", "TRUE")


class ValueType(Enum):
    NUMBER = auto()
    DATE = auto()
    TRUTH = auto()
    CATEGORY = auto()
    LIST = auto()


@dataclass(frozen=True, eq=False)
class Operand:
    """One value, or one for each row, with NaN where it is missing.

    Truths are booleans while none is missing. A text is a category of one level. The last `unseen`
    levels occur in a test table alone, and have no place in the order. A list has only `items`.
    `node` is where it was written.
    """

    values: NDArray[Any]
    type: ValueType = ValueType.NUMBER
    levels: tuple[str, ...] = ()
    unseen: int = 0
    items: tuple["Operand", ...] = ()
    node: Node | None = None

    @property
    def is_single(self) -> bool:
        return np.ndim(self.values) == 0

    @property
    def is_text(self) -> bool:
        return self.type is ValueType.CATEGORY and self.is_single and len(self.levels) == 1

    @property
    def is_blank(self) -> bool:
        """Whether it is a number with no value at all, as NA is. That passes for any type."""
        if self.type is not ValueType.NUMBER:
            return False
        values = np.ravel(self.values)
        return bool(np.isnan(values[:1]).all() and np.isnan(values).all())

    def error(self, message: str) -> InputError:
        return self.node.error(message) if self.node else InputError(message)

    def within(self, rows: Bools | None) -> "Operand":
        return self if rows is None or self.is_single else replace(self, values=self.values[rows])

    def recoded(self, by_level: list[float | None]) -> Floats:
        return Variable("", np.asarray(self.values)).recoded(by_level)


def operand_of(variable: Variable) -> Operand:
    if variable.levels is not None:
        return Operand(variable.values, ValueType.CATEGORY, variable.levels)
    return Operand(variable.values, ValueType.DATE if variable.is_date else ValueType.NUMBER)


def single(value: float, value_type: ValueType = ValueType.NUMBER) -> Operand:
    return Operand(np.array(value, dtype=float), value_type)


def text_of(text: str) -> Operand:
    return Operand(np.array(0.0), ValueType.CATEGORY, (text,))


def list_of(items: list[Operand]) -> Operand:
    flat = [each for item in items for each in items_of(item)]
    return Operand(np.array(np.nan), ValueType.LIST, items=tuple(flat))


def items_of(operand: Operand) -> tuple[Operand, ...]:
    """The single values of a list, which may be given as its only one."""
    if not operand.is_single:
        raise operand.error(_("Give fixed values here, and not a column."))
    return operand.items if operand.type is ValueType.LIST else (operand,)


def truth(holds: Any, missing: Any = False) -> Operand:
    return Operand(np.where(missing, np.nan, holds) if np.any(missing) else holds, ValueType.TRUTH)


def numbers(operand: Operand) -> Floats:
    """A truth is 1 or 0. A category will do if all its levels read as numbers or as truths."""
    if operand.type is ValueType.LIST:
        raise operand.error(_("A list cannot stand here."))
    if operand.type is not ValueType.CATEGORY:
        return np.asarray(operand.values, dtype=float)
    seen = operand.levels[: len(operand.levels) - operand.unseen]
    if any(_number_for(level) is None for level in seen):
        message = _("A number is needed here, and this is text: {levels}.")
        raise operand.error(message.format(levels=listing(seen, 6)))
    return operand.recoded(list(map(_number_for, operand.levels)))


def _number_for(level: str) -> float | None:
    return TRUTH_LEVELS.index(word) if (word := level.upper()) in TRUTH_LEVELS else number_in(level)


def one_number(operand: Operand) -> float:
    if not operand.is_single or np.isnan(value := float(numbers(operand))):
        raise operand.error(_("Give one number here."))
    return value


def truths(operand: Operand) -> NDArray[Any]:
    """Booleans, or 1, 0 and NaN. A column of 0 and 1, or of TRUE and FALSE, will do."""
    if operand.type is ValueType.TRUTH:
        return operand.values
    if all(_number_for(level) is not None for level in operand.levels):
        values = numbers(operand)
        if ((values == 0) | (values == 1) | np.isnan(values)).all():
            return values
    raise operand.error(_("A condition is needed here, such as age >= 30."))


def flag(option: Operand | None, default: bool) -> bool:
    """An argument that is TRUE or FALSE, if it was given."""
    if option is None:
        return default
    return bool(one_number(Operand(truths(option), node=option.node)))


def days(operand: Operand) -> Floats:
    if operand.type is ValueType.DATE or operand.is_blank:
        return operand.values
    if operand.is_text and (day := date_in(operand.levels[0])) is not None:
        return np.array(day)
    raise operand.error(_('A date is needed here. Write one in quotes, as in "2024-03-01".'))


def alike(left: Operand, right: Operand) -> tuple[Operand, Operand]:
    """Both as one type, so that they can be compared or stand in one column."""
    pair, types = (left, right), {left.type, right.type}
    if len(types) == 1 and left.type is not ValueType.LIST:
        return pair
    if ValueType.LIST not in types:
        if left.is_blank:
            return replace(right, values=left.values, node=left.node), right
        if right.is_blank:
            return left, replace(left, values=right.values, node=right.node)
    left, right = (_as_type_for(each, types) for each in pair)
    return left, right


def _as_type_for(operand: Operand, types: set[ValueType]) -> Operand:
    if ValueType.DATE in types:
        return Operand(days(operand), ValueType.DATE)
    return Operand(numbers(operand))


def level_code(category: Operand, text: Operand) -> int:
    """The number of the level that a text names, in any letter case if that leaves no doubt."""
    wanted, levels = text.levels[0], category.levels
    if wanted in levels:
        return levels.index(wanted)
    codes = [code for code, level in enumerate(levels) if level.casefold() == wanted.casefold()]
    if len(codes) != 1 and not (codes and category.unseen):
        message = _("There is no level “{text}”. There are: {levels}.")
        raise text.error(message.format(text=wanted, levels=listing(levels)))
    return codes[0]


def in_levels(category: Operand, levels: tuple[str, ...]) -> Floats:
    """Its codes among other levels, which include its own."""
    if levels[: len(category.levels)] == category.levels:
        return category.values
    codes = {level: code for code, level in enumerate(levels)}
    return category.recoded([codes[level] for level in category.levels])
