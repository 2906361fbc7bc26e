"""Wording of the errors and notes that the readers share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import N_, _

_MOST_LISTED = 8
NOT_NUMBERS = N_("{name} is kept as text: too many cells are not numbers ({words}, {rows}).")
CASES_APART = N_("{name} has levels that differ only in letter case and stay apart: {levels}.")


@dataclass
class Remarks:
    """`notes` can change an answer. `details` only say how the file was read."""

    notes: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)

    def __add__(self, other: "Remarks") -> "Remarks":
        return Remarks(self.notes + other.notes, self.details + other.details)


def is_worded_as(note: str, message: str, name: str) -> bool:
    """Whether a note is this message about this column, whatever else was filled in."""
    parts = re.split(r"\{[\w:,]+\}", _(message).replace("{name}", name))
    return bool(re.fullmatch(".*".join(map(re.escape, parts)), note, re.DOTALL))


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
