"""Safe guesses at what the columns of a table are for."""

import re
from collections.abc import Sequence

import numpy as np

from engine.arrays import Ints
from engine.data.table import DataTable, Variable
from engine.i18n import _

_INDEX_NAME = re.compile(
    r"(?i:(^|[\W_])(id|idx|index|key|no|nr|obs|row|rownames|번호|순번)$|^(id[\W_]|#$)"
    r"|^(case|number|record|serial|subject|(row|case|record|serial|id)[\W_]?(num|number))$)"
    r"|[a-z](Id|ID|No)$|^X$"
)
_POSITIVE_WORDS = ("1", "yes", "true", "positive", "pos", "y", "t", "+", "예", "양성")
_FEW_VALUES = 10


def why_unusable(table: DataTable, variable: Variable) -> str:
    """Why a column is by default neither response nor predictor, or "" if it may be one."""
    present = len(table) - variable.missing
    if not present:
        return _("empty")
    if variable is table.variables[0] and (
        variable.name in table.unnamed or variable.name == "Unnamed: 0"
    ):
        return _("an index")
    if variable.levels is not None:
        # In a hand-typed table of a few rows, even real categories rarely repeat.
        mostly = (0.5 if present >= 20 else 0.8) * present
        return _("mostly distinct text") if variable.distinct > max(mostly, 3) else ""
    return _("an index") if _is_numbered_index(variable, present) else ""


def _is_numbered_index(variable: Variable, present: int) -> bool:
    if not (_INDEX_NAME.search(variable.name) and variable.is_whole):
        return False
    # R calls an unnamed index X, but so do people call a predictor.
    if variable.name == "X":
        return present > 30 and np.array_equal(variable.values, np.arange(1, present + 1))
    return variable.distinct == present > 1


def holds_classes(variable: Variable) -> bool:
    return variable.levels is not None or variable.distinct <= 2


def could_be_classes(variable: Variable) -> bool:
    return variable.is_whole and 2 < variable.distinct <= _FEW_VALUES


def positive_class(classes: Sequence[str], counts: Ints, wanted: str = "") -> int | None:
    """The class named `wanted`, or else the one that reads as positive, or else the rarest."""
    folded = [name.casefold() for name in classes]
    if wanted:
        named = [*classes, *folded]
        found = next((name for name in (wanted, wanted.casefold()) if name in named), None)
        return None if found is None else named.index(found) % len(classes)
    reads_so = (folded.index(word) for word in _POSITIVE_WORDS if word in folded)
    # Of equally rare classes the last is taken, as R takes the second level.
    return next(reads_so, len(classes) - 1 - int(np.argmin(counts[::-1])))
