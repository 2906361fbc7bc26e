"""Numbers as people read them, on screen, in a terminal and on a page.

A number shows four significant digits, or fewer where those are exact. In a column it may show
from three to five, so that the points line up. Its whole part is never rounded away. Below 0.0001
and from 10¹⁰ it takes a power of ten. A `digits` above three is for matching what R prints.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from engine.fields import Attached, Choice, Flag, Kind, Names, Number, Offer
from engine.i18n import _
from engine.results import Column, Table, plain

_DIGITS = 4
_SMALLEST, _LARGEST = 1e-4, 1e10
_MOST_DECIMALS = 7
_CELLS_SAMPLED = 50


def readable(cell: Any, digits: int = _DIGITS) -> str:
    """A value by itself. `digits` can only ask for more than the usual four."""
    cell = plain(cell)
    if cell is None:
        return _("undefined")
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int):
        return f"{cell:,}" if abs(cell) > 9999 else str(cell)
    if not _is_fixed(cell):
        return f"{cell + 0.0:.{_DIGITS}g}"
    return _fixed(cell, _suitable_decimals(cell, max(digits, _DIGITS)).start)


def column_format(column: Column) -> Callable[[Any], str]:
    """Values share one number of decimals. Any that it does not suit is shown as if by itself."""
    shared = _shared_decimals(column)

    def text(cell: Any) -> str:
        if isinstance(cell, float) and (
            cell == 0 or (_is_fixed(cell) and shared in _suitable_decimals(cell, column.digits))
        ):
            return _fixed(cell, shared)
        return readable(cell, column.digits)

    return text


def _is_fixed(number: float) -> bool:
    """Whether it is written out, with no power of ten."""
    return _SMALLEST <= abs(number) < _LARGEST


def _fixed(number: float, decimals: int) -> str:
    return f"{number + 0.0:{',' * bool(abs(number) >= 10_000)}.{decimals}f}"


def _suitable_decimals(number: float, digits: int) -> range:
    """From enough for so many significant digits, or the exact value, to half as many more."""
    # The last of a float's 16 digits are left out, since arithmetic rounds them.
    mantissa, power = f"{abs(number):.11e}".split("e")
    exact = len(mantissa.rstrip("0")) - 2 - int(power)
    # A point stays up to 9999.9, so that a rounded number does not pass for a whole one.
    enough = max(digits - 1 - int(power), int(abs(number) < 10_000))
    most = max(math.ceil(1.5 * digits) - 1 - int(power), enough)
    return range(min(max(exact, 0), enough, _MOST_DECIMALS), min(most, _MOST_DECIMALS) + 1)


def _shared_decimals(column: Column) -> int:
    """The fewest decimals that suit the most values."""
    sample = column.cells[:: len(column.cells) // _CELLS_SAMPLED + 1]
    numbers = [float(cell) for cell in sample if isinstance(cell, float) and _is_fixed(cell)]
    if not numbers:
        return 0
    suitable = [_suitable_decimals(number, column.digits) for number in numbers]
    largest, spread = max(numbers, key=abs), max(numbers) - min(numbers)
    least = _suitable_decimals(largest, _DIGITS).start
    if spread > 1e-9 * abs(largest):
        # Close values, such as the AICs of two models, are read for their difference.
        apart = 1 - math.floor(math.log10(spread))
        least = max(least, min(apart, max(_suitable_decimals(n, 12).start for n in numbers)))
    least = min(least, _suitable_decimals(largest, column.digits)[-1])
    choices = range(least, _MOST_DECIMALS + 1)
    return max(choices, key=lambda decimals: sum(decimals in each for each in suitable))


def with_minus(number: str) -> str:
    """A number's text with true minus signs, as a formula or an axis sets it."""
    return number.replace("-", "−")


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def listing(names: Sequence[object], most: int = 12, total: int | None = None) -> str:
    """A list for a message, cut short if it is long. `names` may be the first of a `total`."""
    shown, more = ", ".join(map(str, names[:most])), (total or len(names)) - most
    return _("{names} and {count:,} more").format(names=shown, count=more) if more > 0 else shown


def is_text(column: Column) -> bool:
    """Whether a column aligns to the left."""
    cells = column.cells[:100]
    return any(cells) and all(isinstance(cell, str) or cell is None for cell in cells)


def readable_rows(table: Table) -> list[tuple[str, ...]]:
    columns = [map(column_format(column), column.cells) for column in table.columns]
    return list(zip(*columns, strict=True))


def setting_text(kind: Kind, value: Any, offer: Offer) -> str:
    """A setting as its control shows it, with what an automatic one comes to."""
    if isinstance(kind, Names) and offer.options:
        value = tuple(name for name in value if name in offer.options)
    value = value or offer.automatic or value
    if isinstance(kind, Choice):
        return _(kind.options[value])
    if isinstance(kind, Flag):
        return _("on") if value else _("off")
    if isinstance(kind, Number) and value is None:
        return _(kind.optional)
    if isinstance(kind, Attached) and value is not None:
        if hasattr(value, "title"):
            return value.title
        return _("edited") if value.is_edited else _("as opened")
    return kind.text(value)
