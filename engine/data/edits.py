"""Typing into a table. Each edit is a set of changes to the project."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count, zip_longest

import numpy as np

from learnscope.engine.core.arrays import Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.core.naming import first_free
from learnscope.engine.core.quoting import BACKTICKED, NAME
from learnscope.engine.data.expressions.definitions import definition_text
from learnscope.engine.data.expressions.functions import CONSTANTS
from learnscope.engine.data.table_corrections import renaming
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables import roles
from learnscope.engine.data.tables.dates import date_in
from learnscope.engine.data.tables.levels import level_order
from learnscope.engine.data.tables.limits import MOST_COLUMNS
from learnscope.engine.data.tables.numbers import is_missing_number, number_in
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.settings.base import Changes

_LONGEST_MADE_NAME = 24


def new_table() -> TableSource:
    variables = tuple(Variable(name, np.empty(0)) for name in ("x1", "x2", "y"))
    return TableSource(id=_("New table"), title=_("New table"), table=DataTable(variables))


def set_cells(
    data: TableSource, row: int | Sequence[int], column: int, block: Sequence[Sequence[str]]
) -> Changes:
    """Write a block of texts from one cell on, or in the given rows. The table grows to take it.

    Columns count as in `data.typed`. A lone “=expression” makes or changes a derived column.
    """
    columns, shown = list(zip_longest(*block, fillvalue="")), list(data.typed.by_name)
    width, name = len(data.table.variables), shown[column] if column < len(shown) else ""
    if len(block) == len(columns) == 1 and column >= width and block[0][0].strip().startswith("="):
        expression = block[0][0].strip()[1:]
        return set_expression(data, name, expression) if name else add_derived(data, expression)
    _refuse_derived(data, shown[column : column + len(columns)])
    if column + len(columns) > MOST_COLUMNS:
        raise InputError(_("A table has at most {most:,} columns.").format(most=MOST_COLUMNS))
    column -= 0 if name else len(shown) - width
    rows = np.arange(row, row + len(block)) if isinstance(row, int) else np.array(row, dtype=int)
    variables, length = list(data.table.variables), int(rows.max(initial=len(data.table) - 1)) + 1
    while len(variables) < column + len(columns):
        taken = {*shown, *(variable.name for variable in variables)}
        name = next(f"x{n}" for n in count(len(variables) + 1) if f"x{n}" not in taken)
        variables.append(Variable(name, np.empty(0)))
    variables = [_lengthened(variable, length) for variable in variables]
    for place, texts in enumerate(columns, column):
        as_labels = variables[place].name in data.categorical
        variables[place] = _written(variables[place], rows, [t.strip() for t in texts], as_labels)
    return _with(data, variables)


def set_row(data: TableSource, row: int, cells: Mapping[str, str]) -> Changes:
    """Write some named cells of one row, which may be a new one at the end."""
    _refuse_derived(data, cells)
    variables = [
        _lengthened(variable, max(len(data.table), row + 1)) for variable in data.table.variables
    ]
    rows = np.array([row])
    return _with(
        data,
        [_written(v, rows, [cells[v.name]], False) if v.name in cells else v for v in variables],
    )


def clear_cells(data: TableSource, areas: Sequence[tuple[range | Ints, range]]) -> Changes:
    """Empty some rectangles, each given as its rows and its columns. Derived cells follow."""
    variables, shown = list(data.table.variables), list(data.typed.by_name)
    for rows, columns in areas:
        if columns.start >= len(variables):
            _refuse_derived(data, shown[columns.start : columns.stop])
        cells = np.arange(rows.start, rows.stop) if isinstance(rows, range) else np.asarray(rows)
        for place in range(columns.start, min(columns.stop, len(variables))):
            values = variables[place].values.copy()
            values[cells[cells < len(values)]] = np.nan
            variables[place] = replace(variables[place], values=values).pruned()
    return _with(data, variables)


def add_derived(data: TableSource, expression: str, name: str = "") -> Changes:
    """Without a name, it takes one from the expression, unless that is `Name = expression`."""
    if not name and re.match(rf"\s*({NAME}|{BACKTICKED})\s*=(?!=)", expression):
        return {"data.derived": (*data.derived, expression)}
    if not name:
        stem = "_".join(re.findall(r"\w+", expression))[:_LONGEST_MADE_NAME].rstrip("_")
        stem = stem if re.fullmatch(NAME, stem) else f"x_{stem}".rstrip("_")
        taken = {each.casefold() for each in (*data.typed.by_name, *CONSTANTS)}
        name = first_free(stem, lambda n: f"{stem}_{n}", lambda each: each.casefold() not in taken)
    return {"data.derived": (*data.derived, definition_text(name.strip(), expression))}


def set_expression(data: TableSource, name: str, expression: str) -> Changes:
    texts = dict(zip(data.expressions, data.derived, strict=True))
    return {"data.derived": [*(texts | {name: definition_text(name, expression)}).values()]}


def _refuse_derived(data: TableSource, names: Iterable[str]) -> None:
    expressions = data.expressions
    if name := next((each for each in names if each in expressions), ""):
        message = _("“{name}” is worked out as {expression}. To change that, begin with =.")
        raise InputError(message.format(name=name, expression=expressions[name]))


def delete_rows(data: TableSource, rows: Collection[int]) -> Changes:
    kept = np.ones(len(data.table), dtype=bool)
    kept[[row for row in rows if row < len(kept)]] = False
    variables = [replace(v, values=v.values[kept]).pruned() for v in data.table.variables]
    return _with(data, variables)


def delete_column(data: TableSource, name: str) -> Changes:
    if users := data.preparation.users(name):
        message = _("“{name}” is needed by “{expression}”. Change or delete that first.")
        raise InputError(message.format(name=name, expression=users[0]))
    if name in data.expressions:
        texts = zip(data.expressions, data.derived, strict=True)
        return {"data.derived": [text for other, text in texts if other != name]}
    if len(data.table.variables) == 1:
        raise InputError(_("A table needs at least one column."))
    variables = [variable for variable in data.table.variables if variable.name != name]
    return _with(data, variables)


def rename_column(data: TableSource, name: str, new_name: str) -> Changes:
    new_name = new_name.strip()
    if not new_name or (new_name != name and new_name in data.typed.by_name):
        raise InputError(_("A column needs a name that no other column has."))
    changes = renaming(data, name, new_name)
    if name not in data.expressions:
        changes["data.table"] = _edited(_renamed(data.table, name, new_name))
    if data.test and not data.test.table.by_name.get(new_name):
        changes["data.test"] = replace(data.test, table=_renamed(data.test.table, name, new_name))
    return changes


def _renamed(table: DataTable, name: str, new_name: str) -> DataTable:
    column, now = table.find(name), {name: new_name}
    return replace(
        table.mapped(lambda v: replace(v, name=new_name) if v is column else v),
        declared_response=now.get(table.declared_response, table.declared_response),
        declared_ignored=frozenset(now.get(each, each) for each in table.declared_ignored),
    )


def set_kind(data: TableSource, name: str, categorical: bool) -> Changes:
    column = data.table.by_name.get(name) or data.preparation.results[name].variable
    is_by_name = name in data.table.by_name and roles.is_named_as_classes(column)
    was_read_so = (column.levels is not None or is_by_name) == categorical
    lists = {
        key: [n for n in getattr(data, key) if n != name] for key in ("categorical", "numeric")
    }
    if not was_read_so:
        lists["categorical" if categorical else "numeric"].append(name)
    return {f"data.{key}": names for key, names in lists.items()}


def roles_of(data: TableSource) -> dict[str, str]:
    return (
        dict.fromkeys(data.typed.by_name, N_("ignored"))
        | {each.name: N_("predictor") for each in data.predictors}
        | {data.response.name: N_("response")}
    )


def shown_roles(data: TableSource) -> dict[str, str]:
    """Each column's roles in words. The group or the time can be a predictor as well."""
    shown = {name: [role] for name, role in roles_of(data).items()}
    for name, role in ((data.group, N_("group")), (data.time, N_("time"))):
        if name:
            shown[name] = [*(each for each in shown[name] if each != "ignored"), role]
    return {name: ", ".join(map(_, words)) for name, words in shown.items()}


def set_role(data: TableSource, name: str, role: str) -> Changes:
    """Automatic predictors stay so if they can, and then take in the columns that come later."""
    ignored = [each for each in data.ignored if each != name] + [name] * (role == "ignored")
    if role == "response":
        return {"target": name, "data.ignored": ignored}
    features = [each.name for each in data.predictors if each.name != name]
    target = data.response.name
    if name == target and features:
        target = features.pop()
    features += [name] if role == "predictor" else []
    if not features or name == target:
        raise InputError(_("A table needs a response and at least one predictor."))
    changes = {"target": target, "data.ignored": ignored}
    if not data.features:
        automatic = data.changed({"target": target, "ignored": ignored}).wanted_predictors
        if role == "ignored" or name in (each.name for each in automatic):
            return changes
    return {**changes, "features": features}


def set_split_role(data: TableSource, name: str, role: str) -> Changes:
    """Make a column the group or the time. If it is that already, no column is any more."""
    if getattr(data, role) == name:
        return {f"data.{role}": ""}
    return {f"data.{role}": name, "target": data.response.name}


def _with(data: TableSource, variables: Sequence[Variable]) -> dict[str, object]:
    return {"data.table": _edited(replace(data.table, variables=tuple(variables)))}


def _edited(table: DataTable) -> DataTable:
    # The notes on how the file was read name rows, which may no longer be the same.
    return replace(table, notes=(), details=(), is_edited=True)


def _lengthened(variable: Variable, length: int) -> Variable:
    if extra := length - len(variable.values):
        return replace(variable, values=np.pad(variable.values, (0, extra), constant_values=np.nan))
    return variable


def _written(variable: Variable, cells: Ints, texts: list[str], as_labels: bool) -> Variable:
    values = variable.values.copy()
    values[cells] = np.nan
    numbers = [number_in(text) for text in texts]
    words = [text for text, number in zip(texts, numbers, strict=True) if number is None]
    is_empty = np.isnan(values).all()
    if variable.is_date or (words and is_empty):
        days = [np.nan if is_missing_number(text) else date_in(text) for text in texts]
        if None not in days:
            values[cells] = days
            return Variable(variable.name, values, is_date=True)
        if not (is_empty or as_labels):
            message = _("“{text}” is not a date. Type one in “{name}” as 2024-03-01.")
            raise InputError(message.format(text=texts[days.index(None)], name=variable.name))
    if not words and (is_empty or (variable.levels is None and not variable.is_date)):
        values[cells] = numbers
        return Variable(variable.name, values)
    if variable.levels is None and not is_empty and not as_labels:
        message = _(
            "“{text}” is not a number. To type words into “{name}”, click its heading and make "
            "it categorical."
        )
        raise InputError(message.format(text=words[0], name=variable.name))
    rest = replace(variable, values=values).as_categories
    labels = [
        t if n is None or not np.isnan(n) else "" for t, n in zip(texts, numbers, strict=True)
    ]
    known = rest.levels or ()
    levels = (*known, *sorted({*labels} - {"", *known}, key=level_order))
    if [*known] == sorted(known, key=level_order):  # any other order was declared, and stays
        levels = tuple(sorted(levels, key=level_order))
    codes = {level: code for code, level in enumerate(levels)}
    values = rest.in_levels(levels).values
    values[cells] = [codes.get(label, np.nan) for label in labels]
    return Variable(variable.name, values, levels).pruned()
