"""Dates in a result: text for whoever reads them, and days for whatever can hold a date."""

import math
from collections.abc import Iterable
from typing import Self

from learnscope.engine.core.dates import SECONDS_IN_A_DAY, date_text
from learnscope.engine.core.formatting import Cell

_ROUNDINGS = (SECONDS_IN_A_DAY, 60, 1, 0.001)  # in seconds


class DateCell(str):
    """A date's text, which keeps its `days` since 1970."""

    days: float

    @classmethod
    def of(cls, days: float) -> Self:
        cell = cls(date_text(days))
        cell.days = float(days)
        return cell


def date_cells(days: Iterable[Cell]) -> list[Cell]:
    """Each number as a date, or as None if it is undefined. Text stays as it is."""
    return [
        each if isinstance(each, str | None) else DateCell.of(each) if math.isfinite(each) else None
        for each in days
    ]


def rounded_date(days: float, reach: float) -> float:
    """To the day, minute, second or millisecond: the longest that is within `reach` days."""
    seconds = next((s for s in _ROUNDINGS if s <= reach * SECONDS_IN_A_DAY), _ROUNDINGS[-1])
    return round(days * (SECONDS_IN_A_DAY / seconds)) / (SECONDS_IN_A_DAY / seconds)
