"""Ticks at calendar steps, for an axis of days since 1970."""

import math
from datetime import datetime, timedelta

from learnscope.engine.core.dates import EPOCH, FIRST_DAY, LAST_DAY, SECONDS_IN_A_DAY, days_of

# Fixed steps are in milliseconds, so that they are whole.
_SECOND, _MINUTE, _HOUR, _DAY = 1000, 60_000, 3_600_000, 1000 * SECONDS_IN_A_DAY
_FIXED_STEPS = (
    *(1, 2, 5, 10, 20, 50, 100, 200, 500),
    *(count * unit for unit in (_SECOND, _MINUTE) for count in (1, 2, 5, 10, 15, 30)),
    *(count * _HOUR for count in (1, 2, 3, 6, 12)),
    *(count * _DAY for count in (1, 2, 4, 7, 14)),
)
_MONTH_STEPS = (1, 2, 3, 6, *(12 * count * 10**power for power in range(4) for count in (1, 2, 5)))
_DAYS_IN_A_MONTH = 365.25 / 12
_FIRST_MONDAY = 4 * _DAY


def date_ticks(low: float, high: float, max_ticks: float) -> list[tuple[float, str]]:
    """About `max_ticks` pairs of a day's number and a label, within the years 1 to 9999."""
    least = (high - low) / max_ticks
    low, high = max(low, FIRST_DAY), min(high, LAST_DAY)
    if low > high:
        return []
    if step := next((each for each in _FIXED_STEPS if each >= least * _DAY), None):
        moments = _at_fixed_steps(low, high, step)
        labels = _clock_labels(moments, step)
    else:
        months = next((m for m in _MONTH_STEPS if m * _DAYS_IN_A_MONTH >= least), _MONTH_STEPS[-1])
        moments = _at_months(low, high, months)
        labels = [str(m.year) if months >= 12 else f"{m.year:04}-{m.month:02}" for m in moments]
    return list(zip(map(days_of, moments), labels, strict=True))


def _at_fixed_steps(low: float, high: float, step: int) -> list[datetime]:
    """Counted from a Monday's midnight, so that weeks start on Mondays."""
    first, last = ((end * _DAY - _FIRST_MONDAY) / step for end in (low, high))
    multiples = range(math.ceil(first), math.floor(last) + 1)
    return [EPOCH + timedelta(milliseconds=_FIRST_MONDAY + k * step) for k in multiples]


def _at_months(low: float, high: float, step: int) -> list[datetime]:
    first, last = ((EPOCH + timedelta(days=end)).year for end in (low, high))
    months = range(math.ceil(12 * first / step) * step, 12 * (last + 1), step)
    starts = (datetime(month // 12, month % 12 + 1, 1) for month in months)
    return [start for start in starts if low <= days_of(start) <= high]


def _clock_labels(moments: list[datetime], step: int) -> list[str]:
    """Midnight shows its date. Where there is no midnight, the first time does."""
    detail = "minutes" if step >= _MINUTE else "seconds" if step >= _SECOND else "milliseconds"
    is_midnight = [days_of(moment).is_integer() for moment in moments]
    labels = [
        moment.date().isoformat() if at_midnight else moment.time().isoformat(detail)
        for moment, at_midnight in zip(moments, is_midnight, strict=True)
    ]
    if moments and not any(is_midnight):
        labels[0] = moments[0].isoformat(" ", detail)
    return labels
