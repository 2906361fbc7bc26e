"""Lists of numbers as they are typed: `1,5,25`, `1..30` or `0..1:0.1`."""

import math
import re
from collections.abc import Callable

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.settings.fields import Number

_RANGE = re.compile(r"(.+?)\.\.+(.+?)(?::(.+))?")
_EVEN_VALUES = 11

CheckCount = Callable[[int], None]
"""Raises InputError if there are too many values. It is asked before a long range is built."""


def listed_numbers(kind: Number, text: str, check_count: CheckCount) -> list[float | None]:
    """Every number in a list of numbers and ranges, in the order given."""
    values: list[float | None] = []
    for item in re.sub(r"\s*(\.\.+|:)\s*", r"\1", text).replace(",", " ").split():
        values += _numbers(kind, item, check_count)
        check_count(len(set(values)))
    return values


def _numbers(kind: Number, text: str, check_count: CheckCount) -> list[float | None]:
    """A number, or a range `low..high` or `low..high:step`, which includes both ends."""
    if not (found := _RANGE.fullmatch(text)):
        return [kind.parse(text)]
    low, high = kind.parse(found[1]), kind.parse(found[2])
    if low is None or high is None or low > high:
        raise InputError(_("A range runs from a smaller number to a larger one, as 1..30 does."))
    if found[3] or kind.whole:
        steps = Number("", 1 if kind.whole else 1e-12, kind.high, whole=kind.whole)
        step = steps.parse(found[3] or 1) or 1
        count = math.floor((high - low) / step + 1e-9) + 1
        check_count(count)
        values = [low + step * place for place in range(count)]
    elif kind.log and low > 0:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
        between = (first * 10.0**power for power in powers for first in (1, 3))
        values = [low, *(value for value in between if low < value < high), high]
    else:
        values = np.linspace(low, high, _EVEN_VALUES).tolist()
    return [kind.parse(f"{value:.12g}") for value in values]
