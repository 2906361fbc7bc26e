"""Help while an expression is typed: completions, and a preview of its values or its mistake."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.core.quoting import BACKTICKED, NAME, QUOTED, quoted, quoted_name, unquoted
from learnscope.engine.data.expressions import notes
from learnscope.engine.data.expressions.columns import Derived
from learnscope.engine.data.expressions.definitions import LocatedError
from learnscope.engine.data.expressions.functions import function_names
from learnscope.engine.data.expressions.operands import ValueType
from learnscope.engine.data.expressions.preparation import Preparation, prepare
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.settings.fields import Definitions

_SHOWN = 5
_MOST_COMPLETIONS = 50
_WORD = re.compile(rf"""{QUOTED}|[`"'].*|[\w.]+""")
_COLUMN = re.compile(rf"({NAME}|{BACKTICKED})\s*(?:[<>=!]=?|%in%|(?:not\s+)?in\b)[^<>=&|]*$")


class Completions(NamedTuple):
    """Each of the `texts` can replace the characters from `start` up to `stop`."""

    start: int
    stop: int
    texts: tuple[str, ...]


class Preview(NamedTuple):
    """A line on the result and its first values, or else a `problem` and its place in the text."""

    summary: str = ""
    values: tuple[str, ...] = ()
    problem: str = ""
    span: tuple[int, int] = (0, 0)


def completions(
    data: TableSource, text: str, cursor: int, functions: Iterable[str] = ()
) -> Completions:
    """Columns and functions for the word at the cursor, or in quotes a column's levels."""
    words = (match.span() for match in _WORD.finditer(text))
    start, stop = next((span for span in words if span[0] < cursor <= span[1]), (cursor, cursor))
    typed, mark = text[start:cursor].casefold(), text[start:cursor][:1]
    if mark and mark in "`\"'":
        typed = typed[1:]
        stop = stop if re.fullmatch(QUOTED, text[start:stop]) else cursor
    if mark and mark in "\"'":
        options = {level: quoted(level, mark) for level in _levels_before(data, text[:start])}
    else:
        options = {name: quoted_name(name) for name in data.typed.by_name}
        options |= (
            {}
            if mark == "`"
            else {f"{name}(": f"{name}(" for name in functions or function_names()}
        )
    starting = [name for name in options if name.casefold().startswith(typed)]
    is_inside = mark.isalpha() or mark in "`\"'"
    holding = [n for n in options if is_inside and typed in n.casefold() and not n.endswith("(")]
    names = list(dict.fromkeys(starting + holding))[:_MOST_COMPLETIONS]
    return Completions(start, stop, tuple(options[name] for name in names))


def _levels_before(data: TableSource, text: str) -> tuple[str, ...]:
    """Those of the column that is being compared where the text ends."""
    for start in reversed([match.start() for match in _WORD.finditer(text)]):
        if found := _COLUMN.match(text, start):
            column = data.typed.find(unquoted(found[1]) if found[1][0] == "`" else found[1])
            if column:
                return column.levels or ()
    return ()


def preview(data: TableSource, key: str, text: str) -> Preview:
    """What the setting `key` would give with this text. Of several definitions, the last."""
    field = key.removeprefix("data.")
    entries = (
        Definitions.find(text)
        if field == "derived"
        else [*re.finditer(r"\S(.*\S)?", text, re.DOTALL)]
    )
    if not entries:
        return Preview()
    texts = [entry[0] for entry in entries]
    conditions = {"where": data.where, "test_where": data.test_where}
    try:
        if field == "derived":
            prepared = prepare(data.cleaned, texts, **conditions)
        else:
            prepared = prepare(data.cleaned, data.derived, **conditions | {field: texts[0]})
    except InputError as error:
        if isinstance(error, LocatedError) and error.field == field:
            offset = entries[error.entry].start()
            return Preview(problem=error.reason, span=(offset + error.start, offset + error.stop))
        return Preview(problem=error.message, span=(0, len(text)))
    return _preview_of(prepared, field)


def _preview_of(prepared: Preparation, field: str) -> Preview:
    if field == "derived":
        result = prepared.results[[*prepared.expressions][-1]]
        return Preview(f"{result.name}: {_summary(result)}", _first_values(result.variable))
    summary = notes.filter_note(prepared) if field == "where" else notes.split_note(prepared, True)
    return Preview(summary, _first_values(prepared.selections[field].variable))


def _first_values(variable: Variable) -> tuple[str, ...]:
    return tuple(_shown(variable, value) for value in variable.values[:_SHOWN])


def _shown(variable: Variable, value: float) -> str:
    is_number = variable.levels is None and not variable.is_date
    return variable.cell_text(float(f"{value:.6g}") if is_number else value) or "NA"


def _summary(result: Derived) -> str:
    variable = result.variable
    if result.operand.type is ValueType.TRUTH:
        message = _("TRUE in {count:,} of {rows:,} rows")
        text = message.format(count=result.holds.sum(), rows=len(variable.values))
    elif variable.levels is not None:
        text = _("{count:,} levels").format(count=len(variable.levels))
    else:
        low, high = (_shown(variable, end) for end in variable.span)
        text = _("from {low} to {high}").format(low=low, high=high)
    gaps = _("{count:,} missing").format(count=variable.missing)
    return f"{text}, {gaps}" if variable.missing else text
