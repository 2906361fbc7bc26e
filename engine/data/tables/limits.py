"""How large a file and its table may be."""

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _

MOST_BYTES = 2**30
MOST_ROWS = 5_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 50_000_000
LONGEST_FOOTER = 20
# Tables seldom pack better than 30 to 1. Below the floor, any ratio is harmless.
_BEST_PACKING = 200
_UNPACKED_FLOOR = 64 * 2**20


def check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        message = _("The file is too large: the limit is {most:,} MiB.")
        raise InputError(message.format(most=MOST_BYTES // 2**20))


def check_unpacked(size: int, packed: int) -> None:
    """Refuse an archive of `packed` bytes that unpacks to an implausible `size`."""
    most = min(MOST_BYTES, max(_UNPACKED_FLOOR, _BEST_PACKING * packed))
    if size > most:
        message = _("The file is too large: it unpacks to more than {most:,} MiB.")
        raise InputError(message.format(most=most // 2**20))


def check_shape(rows: int, columns: int, spare_rows: int = 0) -> None:
    """Refuse too large a table. Up to `spare_rows` may yet turn out to be titles or footers."""
    rows -= spare_rows
    _check(rows, MOST_ROWS, _("The table is too large: it has more than {most:,} rows."))
    _check(columns, MOST_COLUMNS, _("The table is too large: it has more than {most:,} columns."))
    check_cells(rows * columns)


def check_cells(cells: int) -> None:
    _check(cells, MOST_CELLS, _("The table is too large: it has more than {most:,} cells."))


def _check(size: int, most: int, message: str) -> None:
    if size > most:
        raise InputError(message.format(most=most))
