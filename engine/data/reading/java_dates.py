"""Dates in the patterns of Java's SimpleDateFormat, which ARFF declares.

`strptime` is passed by, since its names of months follow the system's language.
"""

import re
from datetime import datetime, timedelta

from learnscope.engine.core.dates import days_of

_PIECE = re.compile(r"'((?:[^']|'')*)'|([A-Za-z])\2*|.", re.DOTALL)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBERS = "yYMLdDHkKhmsSu"
_ZONE = r"[A-Za-z]*(?:[+-]\d\d?(?::?\d\d)?)?"
_WORDS = {"a": "[AaPp][Mm]", "E": "[A-Za-z]+", "G": "AD", "z": _ZONE, "Z": _ZONE, "X": _ZONE}
_SAME = {"Y": "y", "L": "M"}


class DatePattern:
    """Raises ValueError for a pattern that counts weeks, or has a letter that Java lacks."""

    def __init__(self, pattern: str) -> None:
        self._letters: list[str] = []
        pieces = list(_PIECE.finditer(pattern))
        parts = []
        for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
            if not (letter := piece[2]):
                literal = piece[0] if piece[1] is None else piece[1].replace("''", "'") or "'"
                parts.append(re.escape(literal))
                continue
            if letter in "ML" and len(piece[0]) > 2:
                field = "[A-Za-z]+"
            elif letter in _NUMBERS:  # only its width ends a number that abuts another
                abuts = following and following[2] and following[2] in _NUMBERS
                is_name = following and following[0].startswith(("MMM", "LLL"))
                field = rf"\d{{{len(piece[0])}}}" if abuts and not is_name else r"\d{1,9}"
            elif letter in _WORDS:
                field = _WORDS[letter]
            else:
                raise ValueError(pattern)
            parts.append(f"((?>{field}))")
            self._letters.append(_SAME.get(letter, letter))
        self._regex = re.compile("".join(parts))

    def days(self, text: str) -> float:
        """Days since 1970, by the clock as it is written. Raises ValueError for no such date."""
        if not (match := self._regex.fullmatch(text)):
            raise ValueError(text)
        fields = dict(zip(self._letters, match.groups(), strict=True))
        year, month = fields.get("y", "1970"), fields.get("M", "1")
        century = 0 if len(year) != 2 else 1900 if year >= "50" else 2000
        hour = int(fields.get("H", 0))
        if "k" in fields:
            hour = int(fields["k"]) % 24
        elif half := fields.get("h") or fields.get("K"):
            hour = int(half) % 12 + 12 * (fields.get("a", "").lower() == "pm" or int(half) > 12)
        moment = datetime(
            century + int(year),
            int(month) if month.isdecimal() else _MONTHS.index(month[:3].lower()) + 1,
            int(fields.get("d", 1)),
            hour,
            int(fields.get("m", 0)),
            int(fields.get("s", 0)),
        )
        fraction = fields.get("S", "0")  # milliseconds, though some write six digits
        later = timedelta(seconds=int(fraction) / 10 ** max(3, len(fraction)))
        day_of_year = 1 if "d" in fields else int(fields.get("D", 1))
        return days_of(moment + later) + day_of_year - 1
