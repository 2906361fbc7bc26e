"""The level of a categorical predictor that its other levels are compared with."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.tables.entries import split_entry
from learnscope.engine.data.tables.table import DataTable, Variable


def baselines_of(table: DataTable, entries: Sequence[str]) -> dict[str, str]:
    """The level that entries such as `region=West` choose, by column."""
    return dict(_baseline(table, entry) for entry in entries)


def still_valid(table: DataTable, entries: Sequence[str]) -> tuple[str, ...]:
    valid = []
    for entry in entries:
        with suppress(InputError):
            _baseline(table, entry)
            valid.append(entry)
    return tuple(valid)


def _baseline(table: DataTable, entry: str) -> tuple[str, str]:
    if "=" not in entry:
        message = _("Write a baseline as column=level, not “{given}”.")
        raise InputError(message.format(given=entry[:40]), "baseline")
    name, level = split_entry(entry, table.by_name)
    levels = table.column(name or entry.partition("=")[0].strip(), "baseline").levels
    if levels is None:
        message = _("“{name}” holds numbers. Make it categorical to give it a baseline.")
        raise InputError(message.format(name=name), "baseline")
    alike = [level] if level in levels else [k for k in levels if k.casefold() == level.casefold()]
    if len(alike) != 1:
        message = _("“{name}” has no level “{level}”. It has: {levels}.")
        raise InputError(message.format(name=name, level=level, levels=listing(levels)), "baseline")
    return name, alike[0]


def with_baseline(variable: Variable, level: str | None) -> Variable:
    """With this level first and the others in their order, as by R's `relevel`."""
    if level is None:
        return variable
    levels = tuple(dict.fromkeys([level, *(variable.levels or ())]))
    return variable.variant(("levels", levels), partial(variable.in_levels, levels))
