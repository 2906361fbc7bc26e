"""Typing into a table. Each edit is a set of changes to the project."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count, zip_longest

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.levels import level_order
from learnscope.engine.data.tables.limits import MOST_COLUMNS
from learnscope.engine.data.tables.numbers import number_in
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.settings.base import Changes


def new_table() -> TableSource:
    variables = tuple(Variable(name, np.empty(0)) for name in ("x1", "x2", "y"))
    return TableSource(id=_("New table"), title=_("New table"), table=DataTable(variables))


def set_cells(data: TableSource, row: int, column: int, block: Sequence[Sequence[str]]) -> Changes:
    """Write a block of texts from one cell on. The table grows to take it."""
    columns = list(zip_longest(*block, fillvalue=""))
    if column + len(columns) > MOST_COLUMNS:
        raise InputError(_("A table has at most {most:,} columns.").format(most=MOST_COLUMNS))
    variables, length = list(data.table.variables), max(len(data.table), row + len(block))
    while len(variables) < column + len(columns):
        taken = {variable.name for variable in variables}
        name = next(f"x{n}" for n in count(len(variables) + 1) if f"x{n}" not in taken)
        variables.append(Variable(name, np.empty(0)))
    variables = [_lengthened(variable, length) for variable in variables]
    for place, texts in enumerate(columns, column):
        as_labels = variables[place].name in data.categorical
        variables[place] = _written(variables[place], row, [t.strip() for t in texts], as_labels)
    return _with(data, variables)


def set_row(data: TableSource, row: int, cells: Mapping[str, str]) -> Changes:
    """Write some named cells of one row, which may be a new one at the end."""
    variables = [
        _lengthened(variable, max(len(data.table), row + 1)) for variable in data.table.variables
    ]
    return _with(
        data,
        [_written(v, row, [cells[v.name]], False) if v.name in cells else v for v in variables],
    )


def clear_cells(data: TableSource, areas: Sequence[tuple[range, range]]) -> Changes:
    """Empty some rectangles, each given as its rows and its columns."""
    variables = list(data.table.variables)
    for rows, columns in areas:
        for place in range(columns.start, min(columns.stop, len(variables))):
            values = variables[place].values.copy()
            values[rows.start : rows.stop] = np.nan
            variables[place] = replace(variables[place], values=values).pruned()
    return _with(data, variables)


def delete_rows(data: TableSource, rows: Collection[int]) -> Changes:
    kept = np.ones(len(data.table), dtype=bool)
    kept[[row for row in rows if row < len(kept)]] = False
    variables = [replace(v, values=v.values[kept]).pruned() for v in data.table.variables]
    return _with(data, variables)


def delete_column(data: TableSource, name: str) -> Changes:
    if len(data.table.variables) == 1:
        raise InputError(_("A table needs at least one column."))
    variables = [variable for variable in data.table.variables if variable.name != name]
    return _with(data, variables)


def rename_column(data: TableSource, name: str, new_name: str) -> Changes:
    new_name = new_name.strip()
    if not new_name or (new_name != name and new_name in data.table.by_name):
        raise InputError(_("A column needs a name that no other column has."))
    changes = {**_with(data, _renamed(data.table, name, new_name)), **data.renaming(name, new_name)}
    if data.test and not data.test.table.by_name.get(new_name):
        table = replace(data.test.table, variables=_renamed(data.test.table, name, new_name))
        changes["data.test"] = replace(data.test, table=table)
    return changes


def _renamed(table: DataTable, name: str, new_name: str) -> tuple[Variable, ...]:
    column = table.find(name)
    return tuple(replace(v, name=new_name) if v is column else v for v in table.variables)


def set_kind(data: TableSource, name: str, categorical: bool) -> Changes:
    was_read_so = (data.table.by_name[name].levels is not None) == categorical
    lists = {
        key: [n for n in getattr(data, key) if n != name] for key in ("categorical", "numeric")
    }
    if not was_read_so:
        lists["categorical" if categorical else "numeric"].append(name)
    return {f"data.{key}": names for key, names in lists.items()}


def roles_of(data: TableSource) -> dict[str, str]:
    roles = dict.fromkeys(data.table.by_name, N_("ignored"))
    return (
        roles
        | {each.name: N_("predictor") for each in data.predictors}
        | {data.response.name: N_("response")}
    )


def set_role(data: TableSource, name: str, role: str) -> Changes:
    if role == "response":
        return {"target": name}
    features = [each.name for each in data.predictors if each.name != name]
    target = data.response.name
    if name == target and features:
        target = features.pop()
    features += [name] if role == "predictor" else []
    if not features or name == target:
        raise InputError(_("A table needs a response and at least one predictor."))
    return {"target": target, "features": features}


def _with(data: TableSource, variables: Sequence[Variable]) -> dict[str, object]:
    # The notes on how the file was read name rows, which may no longer be the same.
    return {"data.table": DataTable(tuple(variables), (), data.table.unnamed, is_edited=True)}


def _lengthened(variable: Variable, length: int) -> Variable:
    if extra := length - len(variable.values):
        return replace(variable, values=np.pad(variable.values, (0, extra), constant_values=np.nan))
    return variable


def _written(variable: Variable, row: int, texts: list[str], as_labels: bool) -> Variable:
    cells, values = slice(row, row + len(texts)), variable.values.copy()
    values[cells] = np.nan
    numbers = [number_in(text) for text in texts]
    words = [text for text, number in zip(texts, numbers, strict=True) if number is None]
    is_empty = np.isnan(values).all()
    if not words and (variable.levels is None or is_empty):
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
    levels = tuple(sorted({*(rest.levels or ()), *labels} - {""}, key=level_order))
    codes = {level: code for code, level in enumerate(levels)}
    values = rest.in_levels(levels).values
    values[cells] = [codes.get(label, np.nan) for label in labels]
    return Variable(variable.name, values, levels).pruned()
