"""Numbers as people read them, on screen, in a terminal and on a page."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine.fields import Attached, Choice, Flag, Kind, Names, Number, Offer
from engine.i18n import _
from engine.results import Column, Table, plain


def readable(cell: Any, digits: int = 4, largest: float | None = None) -> str:
    """Show a cell with as many decimals as give `largest` that many significant digits."""
    cell = plain(cell)
    if cell is None:
        return _("undefined")
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int):
        return f"{cell:,}" if abs(cell) > 9999 else str(cell)
    size = abs(cell) if largest is None else largest
    decimals = digits if size == 0 else max(0, digits - 1 - math.floor(math.log10(size)))
    too_small = cell != 0 and (decimals > digits + 4 or abs(cell) < 0.5 * 10**-decimals)
    if too_small or abs(cell) >= 1e10:
        return f"{cell:.{min(digits, 4)}g}"
    return f"{cell + 0.0:.{decimals}f}"


def with_minus(number: str) -> str:
    """A number's text with true minus signs, as a formula or an axis sets it."""
    return number.replace("-", "−")


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def listing(names: Sequence[object], most: int = 12, total: int | None = None) -> str:
    """A list for a message, cut short if it is long. `names` may be the first of a `total`."""
    shown, more = ", ".join(map(str, names[:most])), (total or len(names)) - most
    return _("{names} and {count:,} more").format(names=shown, count=more) if more > 0 else shown


def column_format(column: Column) -> Callable[[Any], str]:
    """One number of decimals for a whole column, as R prints it, so that the digits line up."""
    if not column.aligned:
        return lambda cell: readable(cell, column.digits)
    cells = column.cells
    floats = cells if isinstance(cells, np.ndarray) else [c for c in cells if isinstance(c, float)]
    sizes = np.abs(np.asarray(floats, dtype=float))
    largest = float(sizes[np.isfinite(sizes)].max(initial=0))
    return lambda cell: readable(cell, column.digits, largest)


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
