"""What reading a file gives, and wording that the readers share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.tables.table import DataTable

_MOST_LISTED = 8


@dataclass(frozen=True, eq=False)
class Reading:
    """`used` is what the options came to. Only those in `applicable` matter to this format."""

    table: DataTable
    used: ReadOptions
    applicable: tuple[str, ...]
    sheets: tuple[str, ...] = ()


class NoDataFrame(InputError):
    """A sound R file that holds other things than data frames."""


def no_data() -> InputError:
    return InputError(_("The table is empty: it has no rows of data."))


def quoted(texts: Sequence[str]) -> str:
    shown = [f"“{text[:40]}{'…' * (len(text) > 40)}”" for text in texts[:_MOST_LISTED]]
    return listing(shown, _MOST_LISTED, len(texts))


def rows_named(chosen: Bools) -> str:
    rows = np.flatnonzero(chosen) + 1
    template = _("row {rows}") if len(rows) == 1 else _("rows {rows}")
    return template.format(rows=listing(rows[:_MOST_LISTED].tolist(), _MOST_LISTED, len(rows)))


def sheet_notes(name: str, names: tuple[str, ...]) -> list[str]:
    others = [other for other in names if other != name]
    message = _("“{name}” was read. The file also holds {others}.")
    return [message.format(name=name, others=quoted(others))] if others else []


def dates_note(name: str) -> str:
    return _("{name} holds dates or times, which are kept as text.").format(name=name)
