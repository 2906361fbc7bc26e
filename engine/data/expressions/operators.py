"""Arithmetic, comparisons and logic, with missing values as in R."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.operands import (
    Operand,
    ValueType,
    alike,
    days,
    in_levels,
    items_of,
    level_code,
    numbers,
    truth,
    truths,
)
from learnscope.engine.data.tables.levels import level_order

_ARITHMETIC = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%": np.mod,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}


def operate(sign: str, left: Operand, right: Operand | None = None) -> Operand:
    if right is None:
        if sign == "not":
            values = truths(left)
            return truth(values == 0, np.isnan(values))
        return Operand(-numbers(left) if sign == "-" else numbers(left))
    if sign == "in":
        return _is_in(left, right)
    if sign in ("and", "or"):
        return _logic(sign == "or", truths(left), truths(right))
    return _arithmetic(sign, left, right)


def compare(signs: Sequence[str], terms: Sequence[Operand]) -> Operand:
    """A chain such as 2 < x < 5 holds where all its links do."""
    links = map(_compared, signs, terms, terms[1:])
    return reduce(lambda left, right: operate("and", left, right), links)


def if_else(test: Operand, yes: Operand, no: Operand) -> Operand:
    holds, (yes, no) = truths(test), alike(yes, no)
    levels = _joined_levels(yes, no)
    values = np.where(holds == 1, in_levels(yes, levels), in_levels(no, levels))
    if holds.dtype != bool:
        values = np.where(np.isnan(holds), np.nan, values)
    return Operand(values, yes.type, levels, len(levels) - len({*_seen(yes), *_seen(no)}))


def _seen(category: Operand) -> tuple[str, ...]:
    return category.levels[: len(category.levels) - category.unseen]


def _joined_levels(left: Operand, right: Operand) -> tuple[str, ...]:
    """Sorted, unless either has an order of its own."""
    seen = [*_seen(left), *_seen(right)]
    if all([*_seen(each)] == sorted(_seen(each), key=level_order) for each in (left, right)):
        seen.sort(key=level_order)
    return tuple(dict.fromkeys([*seen, *left.levels, *right.levels]))


def _arithmetic(sign: str, left: Operand, right: Operand) -> Operand:
    has_date = ValueType.DATE in (left.type, right.type)
    are_dates = [
        each.type is ValueType.DATE or (has_date and each.is_text) for each in (left, right)
    ]
    a, b = (
        days(e) if is_date else numbers(e)
        for e, is_date in zip((left, right), are_dates, strict=True)
    )
    is_shift = are_dates[0] != are_dates[1] and (sign == "+" or (sign == "-" and are_dates[0]))
    is_square = sign == "^" and right.is_single and b == 2
    values = np.square(a) if is_square else _ARITHMETIC[sign](a, b)
    return Operand(values, ValueType.DATE if is_shift else ValueType.NUMBER)


def _logic(decisive: bool, a: Any, b: Any) -> Operand:
    """One decisive side settles it, even if the other is missing: FALSE for and, TRUE for or."""
    if a.dtype == b.dtype == bool:
        return truth(a | b if decisive else a & b)
    is_settled = (a == decisive) | (b == decisive)
    return truth(is_settled == decisive, (np.isnan(a) | np.isnan(b)) & ~is_settled)


def _compared(sign: str, left: Operand, right: Operand) -> Operand:
    a, b = _comparable(left, right, is_ordered=sign not in ("==", "!="))
    missing = [mask for mask in (np.isnan(a), np.isnan(b)) if mask.any()]
    return truth(_COMPARISONS[sign](a, b), reduce(np.logical_or, missing) if missing else False)


def _comparable(left: Operand, right: Operand, is_ordered: bool) -> tuple[Any, Any]:
    left, right = alike(left, right)
    if left.type is not ValueType.CATEGORY:
        return left.values, right.values
    if left.is_text and not right.is_text:
        b, a = _comparable(right, left, is_ordered)
        return a, b
    if right.is_text and not left.is_text:
        a, b = left.values, right.values + level_code(left, right)
    elif is_ordered and _seen(left) != _seen(right):
        raise right.error(_("Only categories with the same levels can be compared by their order."))
    else:
        a, b = left.values, in_levels(right, tuple(dict.fromkeys(left.levels + right.levels)))
    if is_ordered and (left.unseen or right.unseen):
        a, b = (np.where(codes < len(_seen(left)), codes, np.nan) for codes in (a, b))
    return a, b


def _is_in(value: Operand, among: Operand) -> Operand:
    """As R's %in%, it is never missing."""
    found = np.zeros(np.shape(value.values), dtype=bool)
    for item in items_of(among):
        a, b = _comparable(value, item, is_ordered=False)
        found |= np.isnan(a) if np.isnan(b).all() else a == b
    return truth(found)
