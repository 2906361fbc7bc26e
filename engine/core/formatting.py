"""Numbers as people read them, on screen, in a terminal and on a page.

A number shows four significant digits, or fewer where those are exact. In a column it may show
from three to five, so that the points line up. Its whole part is never rounded away. Below 0.0001
and from 10¹⁰ it takes a power of ten, but a column that reaches no lower than 10⁻⁷ is written out
throughout if any of it is. A `digits` above three is for matching what R prints.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import _

Cell = float | int | str | None
"""None, or NaN, is a quantity that is undefined."""

Cells = Sequence[Cell] | Floats | Ints

UNDERFLOW = "<1e-300"
"""Stands for a p-value that is too small for a float, and so was computed as 0."""

_DIGITS = 4
_SMALLEST, _LARGEST = 1e-4, 1e10
_SMALLEST_IN_A_COLUMN = 1e-7
_MOST_DECIMALS = 7
_CELLS_SAMPLED = 50


def plain(cell: Any) -> Cell:
    """A cell as a built-in value, with None for anything that is not finite."""
    cell = cell.item() if isinstance(cell, np.generic) else cell
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def format_number(cell: Any, digits: int = _DIGITS) -> str:
    """A single value as text. `digits` can only ask for more than the usual four."""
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


def aligned_format(cells: Cells, digits: int) -> Callable[[Any], str]:
    """A formatter that gives a column's values one number of decimals, where that suits them."""
    sample = cells[:: len(cells) // _CELLS_SAMPLED + 1]
    numbers = [float(cell) for cell in sample if isinstance(cell, float)]
    fixed = list(filter(_is_fixed, numbers))
    shared = _shared_decimals(fixed, digits)
    is_written_out = fixed and not any(0 < abs(n) < _SMALLEST_IN_A_COLUMN for n in numbers)

    def text(cell: Any) -> str:
        if isinstance(cell, float) and (
            cell == 0 or (_is_fixed(cell) and shared in _suitable_decimals(cell, digits))
        ):
            return _fixed(cell, shared)
        if (
            is_written_out
            and isinstance(cell, float)
            and _SMALLEST_IN_A_COLUMN <= abs(cell) < _SMALLEST
        ):
            return _fixed(cell, 2 - math.floor(math.log10(abs(cell))))
        return format_number(cell, digits)

    return text


def _is_fixed(number: float) -> bool:
    """Whether it is written out, with no power of ten."""
    return _SMALLEST <= abs(number) < _LARGEST


def _fixed(number: float, decimals: int) -> str:
    return f"{number + 0.0:{',' * bool(abs(number) >= 10_000)}.{decimals}f}"


def _suitable_decimals(number: float, digits: int) -> range:
    """The decimals that show `digits` significant digits, or the exact value, up to 1.5 × that."""
    # The last of a float's 16 digits are left out, since arithmetic rounds them.
    mantissa, power = f"{abs(number):.11e}".split("e")
    exact = len(mantissa.rstrip("0")) - 2 - int(power)
    # A point stays up to 9999.9, so that a rounded number does not pass for a whole one.
    enough = max(digits - 1 - int(power), int(abs(number) < 10_000))
    most = max(math.ceil(1.5 * digits) - 1 - int(power), enough)
    return range(min(max(exact, 0), enough, _MOST_DECIMALS), min(most, _MOST_DECIMALS) + 1)


def _shared_decimals(numbers: Sequence[float], digits: int) -> int:
    """The fewest decimals that suit the most values."""
    if not numbers:
        return 0
    suitable = [_suitable_decimals(number, digits) for number in numbers]
    largest, spread = max(numbers, key=abs), max(numbers) - min(numbers)
    least = _suitable_decimals(largest, _DIGITS).start
    if spread > 1e-9 * abs(largest):
        # Close values, such as the AICs of two models, are read for their difference.
        apart = 1 - math.floor(math.log10(spread))
        least = max(least, min(apart, max(_suitable_decimals(n, 12).start for n in numbers)))
    least = min(least, _suitable_decimals(largest, digits)[-1])
    choices = range(least, _MOST_DECIMALS + 1)
    return max(choices, key=lambda decimals: sum(decimals in each for each in suitable))


def with_minus(number: str) -> str:
    """A number's text with true minus signs, as a formula or an axis sets it."""
    return number.replace("-", "−")


def shortened(text: str, most: int) -> str:
    """The text, cut with an ellipsis to at most `most` characters."""
    return text if len(text) <= most else text[: most - 1] + "…"


def listing(names: Sequence[object], most: int = 12, total: int | None = None) -> str:
    """A list for a message, cut short if it is long. `names` may be the first of a `total`."""
    shown, more = ", ".join(map(str, names[:most])), (total or len(names)) - most
    return _("{names} and {count:,} more").format(names=shown, count=more) if more > 0 else shown
