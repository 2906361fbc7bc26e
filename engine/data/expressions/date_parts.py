"""The year, the month, the weekday and the other parts of a date."""

from collections.abc import Callable
from typing import Any

import numpy as np

from learnscope.engine.core.dates import FIRST_DAY, LAST_DAY, SECONDS_IN_A_DAY
from learnscope.engine.data.expressions.operands import Operand, ValueType, days

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
# A time on the hour may be stored a hair short of it.
_HALF_A_MILLISECOND = 0.0005 / SECONDS_IN_A_DAY


def _part(
    compute: Callable[[Any], Any], in_a_day: int = 1, levels: tuple[str, ...] = ()
) -> Callable[[Operand], Operand]:
    """`compute` takes the whole days since 1970, or the whole units of which a day has so many."""

    def part(x: Operand) -> Operand:
        shape, units = np.shape(values := days(x)), np.atleast_1d(values + _HALF_A_MILLISECOND)
        unknown = np.flatnonzero(~((units >= FIRST_DAY) & (units < LAST_DAY + 1)))
        units[unknown] = 0
        units *= in_a_day
        whole = np.floor(units, out=units).astype(np.int64)
        low, high = whole.min(initial=0), whole.max(initial=0)
        if high - low < len(whole):  # the calendar is slow, so each day is looked up once
            whole -= low
            result = compute(np.arange(low, high + 1)).astype(float)[whole]
        else:
            result = compute(whole).astype(float)
        result[unknown] = np.nan
        value_type = ValueType.CATEGORY if levels else ValueType.NUMBER
        return Operand(result.reshape(shape), value_type, levels)

    return part


def _months(whole_days: Any) -> Any:
    return whole_days.astype("datetime64[D]").astype("datetime64[M]")


DATE_PARTS = {
    "year": _part(lambda d: _months(d).astype(int) // 12 + 1970),
    "quarter": _part(lambda d: _months(d).astype(int) % 12 // 3 + 1),
    "month": _part(lambda d: _months(d).astype(int) % 12 + 1),
    "day": _part(lambda d: d - _months(d).astype("datetime64[D]").astype(int) + 1),
    "weekday": _part(lambda d: (d + 3) % 7, levels=_WEEKDAYS),
    "hour": _part(lambda hours: hours % 24, 24),
    "minute": _part(lambda minutes: minutes % 60, 24 * 60),
}
