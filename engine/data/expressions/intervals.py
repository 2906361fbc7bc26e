"""R's `cut`: the interval that each number falls in."""

from itertools import pairwise

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.dates import date_text
from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.operands import (
    Operand,
    ValueType,
    days,
    flag,
    items_of,
    list_of,
    numbers,
    one_number,
    single,
)
from learnscope.engine.data.tables.table import number_text

MOST_INTERVALS = 1_000


def learn_breaks(x: Operand, breaks: Operand, **_options: Operand) -> Operand:
    """The given breaks in order, or those of so many equal intervals over the range of `x`."""
    if len(items := items_of(breaks)) == 1:
        edges = _equal_intervals(numbers(x), items[0])
    else:
        edges = np.sort([_break(item, x.type is ValueType.DATE) for item in items])
    if len(edges) < 2 or not (edges[1:] > edges[:-1]).all():
        raise breaks.error(_("The breaks must be two or more different numbers."))
    return list_of(list(map(single, edges)))


def cut(
    learnt: Operand,
    x: Operand,
    breaks: Operand,
    labels: Operand | None = None,
    include_lowest: Operand | None = None,
    right: Operand | None = None,
) -> Operand:
    edges, values = np.array([item.values for item in learnt.items]), numbers(x)
    is_right, is_closed = flag(right, True), flag(include_lowest, False)
    codes = np.searchsorted(edges[1:-1], values, "left" if is_right else "right")
    if len(items_of(breaks)) == 1:  # a test row beyond the learnt range joins the nearest interval
        is_inside = ~np.isnan(values)
    else:
        is_inside = (edges[0] <= values) & (values <= edges[-1])
        is_inside &= is_closed | (values != edges[0 if is_right else -1])
    codes = np.where(is_inside, codes, np.nan)
    if labels is None:
        levels = _intervals(_shown(edges, x.type is ValueType.DATE), is_right, is_closed)
        return Operand(codes, ValueType.CATEGORY, levels)
    if labels.type is ValueType.TRUTH and not flag(labels, True):
        return Operand(codes + 1)
    levels = tuple(
        item.levels[0] if item.is_text else number_text(one_number(item))
        for item in items_of(labels)
    )
    if not len(levels) == len({*levels} - {""}) == len(edges) - 1:
        message = _("Give {count} different labels, one for each interval.")
        raise labels.error(message.format(count=len(edges) - 1))
    return Operand(codes, ValueType.CATEGORY, levels)


def _break(item: Operand, is_date: bool) -> float:
    return float(days(item)) if is_date and item.is_text else one_number(item)


def _equal_intervals(values: Floats, wanted: Operand) -> Floats:
    if not 2 <= (count := one_number(wanted)) <= MOST_INTERVALS:
        raise wanted.error(_("Give from 2 to {most:,} intervals.").format(most=MOST_INTERVALS))
    present = values[np.isfinite(values)]
    low, high = (present.min(), present.max()) if len(present) else (0.0, 0.0)
    margin = (high - low or abs(low) or 1) / 1000
    if low == high:
        return np.linspace(low - margin, high + margin, int(count) + 1)
    return np.r_[low - margin, np.linspace(low, high, int(count) + 1)[1:-1], high + margin]


def _shown(edges: Floats, are_dates: bool) -> list[str]:
    """With three digits, or as many more as it takes to tell them apart."""
    if are_dates and len({*(texts := list(map(date_text, edges)))}) == len(edges):
        return texts
    for digits in range(3, 18):
        if len({*(texts := [f"{edge + 0.0:.{digits}g}" for edge in edges])}) == len(edges):
            break
    return [text.replace("inf", "Inf") for text in texts]


def _intervals(edges: list[str], is_right: bool, is_closed: bool) -> tuple[str, ...]:
    levels = [f"({a},{b}]" if is_right else f"[{a},{b})" for a, b in pairwise(edges)]
    if is_closed:
        end = 0 if is_right else -1
        levels[end] = f"[{levels[end][1:-1]}]"
    return tuple(levels)
