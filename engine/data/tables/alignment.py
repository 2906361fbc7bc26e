"""A test table's column, read as the training table's column of that name was."""

import math
from collections import Counter

import numpy as np

from learnscope.engine.data.tables.numbers import number_in, parse_number
from learnscope.engine.data.tables.table import Variable


def with_levels_like(column: Variable, levels: tuple[str, ...]) -> Variable:
    """A level that differs from just one of `levels`, by case or outer spaces, becomes that one."""
    if column.levels is None or (known := {*levels}).issuperset(column.levels):
        return column
    counts = Counter(map(_folded, levels))
    spellings = {key: level for level in levels if counts[key := _folded(level)] == 1}
    names = [k if k in known else spellings.get(_folded(k), k) for k in column.levels]
    codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
    return Variable(column.name, column.recoded([codes[name] for name in names]), tuple(codes))


def _folded(level: str) -> str:
    return level.strip().casefold()


def as_numbers_with_gaps(column: Variable) -> Variable:
    """Text as numbers, with its words missing. It stays text if words are several, and most."""
    if column.levels is None:
        return column
    numbers = Variable(column.name, column.recoded(_numbers_in(column.levels)))
    words, read = numbers.missing - column.missing, len(numbers.values) - numbers.missing
    return numbers if words <= max(read, 1) else column


def _numbers_in(texts: tuple[str, ...]) -> list[float | None]:
    """A cell such as 2,5 proves a decimal comma, and 1.234 is then over a thousand."""
    cells = [parse_number(text.strip()) for text in texts]
    if sum(math.isnan(cell.comma) - math.isnan(cell.point) for cell in cells) < 0:
        return [cell.comma if math.isfinite(cell.comma) else None for cell in cells]
    return list(map(number_in, texts))


def stray_words(column: Variable) -> list[str]:
    """The levels that `as_numbers_with_gaps` takes as missing."""
    levels = column.levels or ()
    return [levels[k] for k in np.flatnonzero(np.isnan(np.array(_numbers_in(levels), dtype=float)))]
