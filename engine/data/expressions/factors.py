"""R's `factor` and `relevel`: numbers as categories, and another baseline."""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.dates import date_text
from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.operands import (
    TRUTH_LEVELS,
    Operand,
    ValueType,
    in_levels,
    level_code,
    numbers,
    one_number,
    text_of,
)
from learnscope.engine.data.tables.table import number_text

MOST_LEVELS = 1_000


def learn_levels(x: Operand) -> Operand:
    """The different values of x, in order. Those of a category are the numbers of its levels."""
    values = x.values if x.type is ValueType.CATEGORY else numbers(x)
    seen = np.unique(values[np.isfinite(values)])
    if len(seen) > MOST_LEVELS:
        message = _("This has {count:,} different values, and a factor takes at most {most:,}.")
        raise x.error(message.format(count=len(seen), most=MOST_LEVELS))
    return Operand(seen)


def level_names(x: Operand, values: Floats) -> tuple[str, ...]:
    """Some values of x, as the names of levels."""
    if x.type in (ValueType.CATEGORY, ValueType.TRUTH):
        return tuple((x.levels or TRUTH_LEVELS)[int(code)] for code in values)
    return tuple(map(date_text if x.type is ValueType.DATE else number_text, values))


def factor(learnt: Operand, x: Operand) -> Operand:
    """Values that training lacked become further levels, at the end."""
    if x.type is ValueType.CATEGORY:
        return x
    values = numbers(x)
    unseen = np.setdiff1d(values[np.isfinite(values)], learnt.values)
    every = np.concatenate([learnt.values, unseen])
    codes = np.append(np.argsort(every), np.nan)[np.searchsorted(np.sort(every), values)]
    codes = np.where(np.isfinite(values), codes, np.nan)
    return Operand(codes, ValueType.CATEGORY, level_names(x, every), len(unseen))


def relevel(x: Operand, ref: Operand) -> Operand:
    """As in R, `ref` is the name of the level that comes first, or its place."""
    if x.type is not ValueType.CATEGORY:
        raise x.error(_("A category is needed here. Write factor(x) for a number."))
    if not ref.is_text:
        if (place := one_number(ref)) not in range(1, len(x.levels) + 1):
            raise ref.error(_("Give the name of a level, in quotes."))
        ref = text_of(x.levels[int(place) - 1])
    levels = tuple(dict.fromkeys([x.levels[level_code(x, ref)], *x.levels]))
    return replace(x, values=in_levels(x, levels), levels=levels)
