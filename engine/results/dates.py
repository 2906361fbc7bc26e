"""Dates in a result: text for whoever reads them, and days for whatever can hold a date."""

import math
from collections.abc import Iterable
from typing import Self

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.dates import SECONDS_IN_A_DAY, date_text
from learnscope.engine.core.formatting import Cell, Cells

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


def date_unit(days: Floats) -> float:
    """The longest of a day, a minute, a second and a millisecond that these dates count in."""
    seconds = days[np.isfinite(days)] * SECONDS_IN_A_DAY
    fitting = (s for s in _ROUNDINGS if (np.abs(seconds - np.rint(seconds / s) * s) < 5e-4).all())
    return next(fitting, _ROUNDINGS[-1]) / SECONDS_IN_A_DAY


def in_unit(days: Cells | float, unit: float) -> Floats:
    """Dates rounded to a `date_unit`."""
    per_day = round(1 / unit)
    return np.rint(np.asarray(days, dtype=float) * per_day) / per_day


def rounded_date(days: float, reach: float) -> float:
    """To the day, minute, second or millisecond: the longest that is within `reach` days."""
    seconds = next((s for s in _ROUNDINGS if s <= reach * SECONDS_IN_A_DAY), _ROUNDINGS[-1])
    return round(days * (SECONDS_IN_A_DAY / seconds)) / (SECONDS_IN_A_DAY / seconds)
