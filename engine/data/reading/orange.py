"""The two rows below the names in which Orange declares each column's type and role."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from learnscope.engine.data.reading.cells import Row, cell_text
from learnscope.engine.data.tables.numbers import is_missing_number, is_number

_KINDS = {
    spelt: kind
    for kind in ("continuous", "discrete", "string", "time")
    for spelt in (kind, kind[0])
} | {"text": "string", "numeric": "continuous", "n": "continuous"}
_ROLES = {
    spelt: role for role in ("class", "meta", "ignore", "weight") for spelt in (role, role[0])
}
_SPACE = re.compile(r"(?<!\\) +")
_ROWS_BELOW = 10


class Declaration(NamedTuple):
    """A column's type and role in Orange's words, each "" if it is not given, and its levels."""

    kind: str = ""
    role: str = ""
    levels: tuple[str, ...] = ()


def find_declarations(rows: Sequence[Row]) -> tuple[Declaration, ...]:
    """What the first two of these rows declare, or nothing if they could be data."""
    if len(rows) < 3:
        return ()
    declarations, is_proved = [], False
    texts = (map(cell_text, row) for row in rows[: 2 + _ROWS_BELOW])
    for kind, flags, *cells in zip_longest(*texts, fillvalue=""):
        levels = tuple(word.replace("\\ ", " ") for word in _SPACE.split(kind))
        roles = [flag for flag in _SPACE.split(flags) if flag and "=" not in flag]
        if not set(roles) <= set(_ROLES) or (kind and kind not in _KINDS and len(levels) < 2):
            return ()
        cells = [cell for cell in cells if not is_missing_number(cell)]
        role = _ROLES[roles[0]] if roles else ""
        if len(levels) > 1:
            declarations.append(Declaration("discrete", role, tuple(dict.fromkeys(levels))))
        else:
            declarations.append(Declaration(_KINDS.get(kind, ""), role))
        above_numbers = kind in _KINDS and bool(cells) and all(map(is_number, cells))
        spelt_out = kind in ("continuous", "discrete") and kind not in cells
        is_proved |= above_numbers or spelt_out or (flags == "class" and flags not in cells)
    is_typed = 2 * sum(bool(each.kind) for each in declarations) > len(declarations)
    return tuple(declarations) if is_proved and is_typed else ()
