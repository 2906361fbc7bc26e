"""What cells say as dates.

A cell's shape is its text with 0 for every digit. The patterns run once for each shape, and NumPy
reads the digits of all the cells that have it, so that a million different times are quick.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.dates import SECONDS_IN_A_DAY
from learnscope.engine.data.tables.numbers import is_number

ORDERS = ("day-first", "month-first", "year-first")
LONGEST_DATE = 64
_USUAL_YEARS = (1500, 2200)
_FIRST_SHORT_YEAR = 1969  # as in R and pandas
_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTHS = {"sept": 9} | {
    spelt: number for number, name in enumerate(_MONTH_NAMES, 1) for spelt in (name, name[:3])
}
_PARTS = {
    "Y": "(?P<year>0000)",
    "y": "(?P<year>0000|00)",
    "M": "(?P<month>00?)",
    "N": rf"(?P<name>{'|'.join(_MONTHS)})\.?",
    "D": "(?P<day>00?)(?:st|nd|rd|th)?",
}
_SPELLINGS = (
    r"{Y}(?P<sign>[-/.]) ?{M}(?P=sign) ?{D}\.?",
    r"(?P<first>00?)(?P<sign>[-/.]) ?(?P<second>00?)(?P=sign) ?{y}\.?",
    r"{y} ?[년年] ?{M} ?[월月](?: ?{D} ?[일日])?",
    r"{D}(?:\.? |[-/.]| of )?{N}(?:,? |[-/])?{y}",
    r"{N}[-/ ]?{D}(?:, ?|[-/ ]){y}",
    r"{Y}[-/ ]{N}(?:[-/ ]{D})?",
    r"{N}(?:,? |[-/])?{Y}",
    r"{N}-(?P<year>00)",
    r"{Y}(?P<sign>[-/m]|\. ?){M}\.?",
    r"{M}(?P<sign>[-/]){Y}",
    r"{Y}(?P<month>00)(?P<day>00)(?=t0)",
)
_WEEKDAY_BEFORE = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_WEEKDAY_AFTER = r"(?: ?\([월화수목금토일]\)| [월화수목금토일]요일)?"
_TIME = (
    r"(?:(?:[t_:]|,? +| at )(?:(?P<korean_half>오전|오후) ?)?(?P<hour>00?)"
    r"(?:(?::|시 ?|(?<=t00))(?P<minute>00?)분?"
    r"(?:(?:[: ]|(?<=t0000))(?P<seconds>00?)(?:[.,](?P<fraction>0{1,9}))?초?)?|시|(?= ?[ap]\.?m))"
    r"(?:\s?(?P<half>[ap])\.?m\.?)?)?"
)
_ZONE = (
    r"(?(hour) ?(?P<utc>z|utc|gmt)?(?:(?P<east>[+-])(?P<zone_hour>00?):?(?P<zone_minute>00)?)?"
    r"(?: ?(?-i:[A-Z]{2,3}T))?)"
)
_TO_SHAPE = str.maketrans("123456789", "0" * 9)


@dataclass(frozen=True, eq=False)
class ParsedDates:
    """What each of some cells says.

    `days` has a row for each of `ORDERS`, with NaN where that order gives no date. A cell is
    `shaped` like a date even if it is an impossible one, `ordered` if its shape leaves the order
    open, and `doubtful` if it is as likely a version, a score, a season or a code.
    `offset` is how far its clock is ahead of UTC, in days, or NaN if it does not say.
    """

    days: Floats
    offset: Floats
    shaped: Bools
    ordered: Bools
    doubtful: Bools
    short_year: Bools

    @classmethod
    def empty(cls, size: int) -> "ParsedDates":
        days = np.full((len(ORDERS), size), np.nan)
        return cls(days, np.full(size, np.nan), *np.zeros((4, size), bool))

    def put(self, cells: slice, other: "ParsedDates") -> None:
        for name, values in vars(self).items():
            values[..., cells] = getattr(other, name)


def parse_dates(texts: Sequence[str] | NDArray[np.str_]) -> ParsedDates:
    """Read stripped cells. A month alone is its first day, and a time is as its clock shows it."""
    if not isinstance(texts, np.ndarray):
        texts = np.array([text if len(text) <= LONGEST_DATE else "" for text in texts], str)
    size = len(texts)
    parsed = ParsedDates.empty(size)
    if not size:
        return parsed
    signs = texts.view(np.uint32).reshape(size, -1)
    digits = signs - ord("0")
    digits *= digits < 10
    for shape, rows in _grouped((signs - digits).view(texts.dtype).ravel()).items():
        if match := _match(shape):
            _read(_Fields(match, digits[rows]), parsed, rows)
    return parsed


def looks_like_date(text: str) -> bool:
    """Whether a stripped cell has the shape of a date, be it a possible one or not."""
    return len(text) <= LONGEST_DATE and _match(text.translate(_TO_SHAPE)) is not None


def is_value(text: str) -> bool:
    """Whether a stripped cell is a number or looks like a date, and so is no word."""
    return is_number(text) or looks_like_date(text)


def date_in(text: str) -> float | None:
    """A typed cell's date, or None if it is none or could be two, as 01/02/2024 could."""
    text = text.strip()
    if not looks_like_date(text) or is_number(text):
        return None
    parsed = parse_dates([text])
    readings = set(parsed.days[~np.isnan(parsed.days)].tolist())
    unsure = parsed.doubtful[0] and not re.match(r"\d{4}-\d\d-\d\d", text)
    return readings.pop() if len(readings) == 1 and not unsure else None


@lru_cache(maxsize=1)
def _patterns() -> list[re.Pattern[str]]:
    dates = (spelling.format(**_PARTS) for spelling in _SPELLINGS)
    return [
        re.compile(_WEEKDAY_BEFORE + date + _WEEKDAY_AFTER + _TIME + _ZONE, re.IGNORECASE)
        for date in dates
    ]


def _match(shape: str) -> re.Match[str] | None:
    if "00" not in shape:
        return None
    return next(filter(None, (pattern.fullmatch(shape) for pattern in _patterns())), None)


def _grouped(shapes: NDArray[np.str_]) -> dict[str, Any]:
    """The rows of each shape."""
    if shapes.tobytes() == shapes[:1].tobytes() * len(shapes):
        return {str(shapes[0]): slice(None)}
    rows: dict[str, list[int]] = {}
    for row, shape in enumerate(shapes.tolist()):
        rows.setdefault(shape, []).append(row)
    return {shape: np.array(found) for shape, found in rows.items()}


class _Fields:
    """The named parts of cells that have one shape."""

    def __init__(self, match: re.Match[str], digits: NDArray[np.uint32]) -> None:
        self._match, self._digits = match, digits

    def text(self, name: str) -> str:
        return (self._match.groupdict().get(name) or "").casefold()

    def number(self, name: str, absent: int = 0) -> Ints:
        if not self.text(name):
            return np.full(len(self._digits), absent)
        first, *others = self._digits.T[slice(*self._match.span(name))]
        number = first.astype(np.int64)
        for digit in others:
            number *= 10
            number += digit
        return number

    def year(self, name: str) -> Ints:
        year = self.number(name)
        is_short = len(self.text(name)) == 2
        return _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100 if is_short else year


def _read(fields: _Fields, parsed: ParsedDates, rows: Any) -> None:
    year, seconds = fields.year("year"), _seconds(fields)
    is_short = len(fields.text("year")) == 2
    if fields.text("first"):
        first, second = fields.number("first"), fields.number("second")
        parsed.days[0, rows] = _days(year, second, first, seconds)
        parsed.days[1, rows] = _days(year, first, second, seconds)
        if is_short and len(fields.text("first")) == 2:
            parsed.days[2, rows] = _days(
                fields.year("first"), second, fields.number("year"), seconds
            )
        parsed.ordered[rows] = True
    else:
        month = fields.number("month", _MONTHS.get(fields.text("name"), 0))
        parsed.days[:, rows] = _days(year, month, fields.number("day", 1), seconds)
    if fields.text("utc") or fields.text("east"):
        minutes = 60 * fields.number("zone_hour") + fields.number("zone_minute")
        parsed.offset[rows] = (
            (-60 if fields.text("east") == "-" else 60) * minutes / SECONDS_IN_A_DAY
        )
    parsed.shaped[rows], parsed.short_year[rows] = True, is_short
    parsed.doubtful[rows] = _doubtful(fields, year, is_short)


def _doubtful(fields: _Fields, year: Ints, is_short: bool) -> Bools | bool:
    if fields.text("hour"):
        return False
    unusual: Bools = (year < _USUAL_YEARS[0]) | (year > _USUAL_YEARS[1])
    if fields.text("first"):  # 1.2.10 and 3-1-12
        is_padded = len(fields.text("first") + fields.text("second")) == 4
        return unusual | (is_short and fields.text("sign") != "/" and not is_padded)
    if fields.text("day"):
        return unusual
    if fields.text("sign") in ("-", "/", "."):  # the term 2024-1, and the season 2011-12
        is_season = (fields.number("month") == (year + 1) % 100) & (fields.text("sign") != ".")
        return unusual | is_season | (len(fields.text("month")) == 1)
    return unusual | (is_short and bool(fields.text("name")))  # Feb-24 may be a day


def _seconds(fields: _Fields) -> Floats:
    """The time of day, or NaN if there is no such time."""
    hour, minute, seconds = map(fields.number, ("hour", "minute", "seconds"))
    possible = (minute < 60) & (seconds <= 60)
    if half := fields.text("half") or fields.text("korean_half"):
        is_late = half in ("p", "오후")
        possible &= hour <= (23 if is_late else 12)
        hour = hour % 12 + 12 * is_late
    total = 3600 * hour + 60 * minute + seconds
    fraction = fields.number("fraction") / 10 ** len(fields.text("fraction"))
    return np.where(possible & (total <= SECONDS_IN_A_DAY), total + fraction, np.nan)


def _days(year: Ints, month: Ints, day: Ints, seconds: Floats) -> Floats:
    months = 12 * (year - 1970) + month - 1
    earliest = months.min()
    starts = np.arange(earliest, months.max() + 2).astype("M8[M]").astype("M8[D]").astype(np.int64)
    start, end = starts[months - earliest], starts[months - earliest + 1]
    possible = (year > 0) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    moment = (start + day - 1) * SECONDS_IN_A_DAY + seconds
    return np.where(possible, moment / SECONDS_IN_A_DAY, np.nan)
