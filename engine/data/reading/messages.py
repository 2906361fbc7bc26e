"""Wording of the errors and notes that the readers share."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _

_MOST_LISTED = 8


@dataclass
class Remarks:
    """`notes` can change an answer. `details` only say how the file was read."""

    notes: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)

    def __add__(self, other: "Remarks") -> "Remarks":
        return Remarks(self.notes + other.notes, self.details + other.details)


def no_data() -> InputError:
    return InputError(_("The table is empty: it has no rows of data."))


def quoted(texts: Sequence[str]) -> str:
    """The first few texts in quotation marks, each cut to 40 characters."""
    shown = [f"“{text[:40]}{'…' * (len(text) > 40)}”" for text in texts[:_MOST_LISTED]]
    return listing(shown, _MOST_LISTED, len(texts))


def rows_named(chosen: Bools) -> str:
    """ "row 3" or "rows 3, 7", counted from 1, for a mask over the rows."""
    rows = np.flatnonzero(chosen) + 1
    template = _("row {rows}") if len(rows) == 1 else _("rows {rows}")
    return template.format(rows=listing(rows[:_MOST_LISTED].tolist(), _MOST_LISTED, len(rows)))


def sheet_notes(name: str, names: tuple[str, ...]) -> list[str]:
    others = [other for other in names if other != name]
    message = _("“{name}” was read. The file also holds {others}.")
    return [message.format(name=name, others=quoted(others))] if others else []


def dates_note(name: str) -> str:
    return _("{name} holds dates or times, which are kept as text.").format(name=name)
