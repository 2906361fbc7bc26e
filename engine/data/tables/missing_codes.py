"""Values such as −999 that stand for a missing one."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.tables.entries import split_entry
from learnscope.engine.data.tables.numbers import number_in
from learnscope.engine.data.tables.table import DataTable, Variable, number_text

USUAL_CODES = (-99.0, -999.0, -9999.0)
_SUSPICIOUS_CODES = (99.0, 999.0, 9999.0, 99999.0)
_FEWEST_OTHERS = 5


def is_dangling(entry: str, names: Collection[str]) -> bool:
    """Whether an entry such as `age=999` names a column that is not there."""
    return "=" in entry.lstrip("<>=") and not split_entry(entry, names)[0]


def check_codes(entries: Sequence[str], table: DataTable) -> None:
    for entry in entries:
        if is_dangling(entry, table.by_name):
            table.column(entry.partition("=")[0].strip(), "missing_codes")
        name, code = split_entry(entry, table.by_name)
        if name and not code:
            message = _("Give a code after “{name}=”, such as 999.")
            raise InputError(message.format(name=name), "missing_codes")


def codes_of(table: DataTable, entries: Sequence[str], detect: bool) -> dict[str, tuple[str, ...]]:
    """Each column's codes: those named for it or for all columns, and the usual ones."""
    named = [split_entry(entry, table.by_name) for entry in entries]
    codes = {}
    for variable in table.variables:
        own = tuple(code for name, code in named if name in ("", variable.name))
        has_usual = detect and _is_otherwise_not_negative(without_codes(variable, own))
        codes[variable.name] = (*own, *map(number_text, USUAL_CODES if has_usual else ()))
    return codes


def _is_otherwise_not_negative(variable: Variable) -> bool:
    if variable.levels is not None or variable.is_date:
        return False
    if variable.span[0] in USUAL_CODES:
        variable = without_codes(variable, tuple(map(number_text, USUAL_CODES)))
    return variable.span[0] >= 0


def without_codes(variable: Variable, codes: tuple[str, ...]) -> Variable:
    """With the cells that hold one of the codes missing. If none does, the variable itself."""
    if not codes or variable.is_date:
        return variable
    return variable.variant(("without", codes), partial(_without_codes, variable, codes))


def _without_codes(variable: Variable, codes: Sequence[str]) -> Variable:
    if variable.levels is not None:
        kept = tuple(level for level in variable.levels if level not in codes)
        return variable if kept == variable.levels else variable.in_levels(kept)
    low, high = variable.span
    numbers = [n for n in map(number_in, codes) if n is not None and low <= n <= high]
    if not numbers or not (is_code := np.isin(variable.values, numbers)).any():
        return variable
    return Variable(variable.name, np.where(is_code, np.nan, variable.values))


def codes_found(before: Variable, after: Variable) -> list[str]:
    """The values that went missing from one to the other."""
    if after.missing == before.missing:
        return []
    lost = before.values[np.isnan(after.values) & ~np.isnan(before.values)]
    return [before.cell_text(value) for value in np.unique(lost)]


def suspicious_code(variable: Variable) -> str:
    """The greatest value, if it is all nines and far above the rest. Otherwise ""."""
    top = variable.span[1]
    if variable.levels is not None or variable.is_date or top not in _SUSPICIOUS_CODES:
        return ""
    rest = without_codes(variable, (number_text(top),))
    low, high = rest.span
    is_far = top > 2 * high and top - high > high - low
    has_others = len(rest.values) - rest.missing >= _FEWEST_OTHERS
    return number_text(top) if is_far and has_others else ""
