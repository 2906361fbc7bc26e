"""A pandas DataFrame as a table. The index is left out, and no memory is shared."""

from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_scalar

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.dates import date_text, days_of
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.cells import cell_text
from learnscope.engine.data.reading.declared import (
    date_variable,
    factor,
    seconds_note,
    text_variable,
    with_dates_read,
)
from learnscope.engine.data.reading.header import distinct_names
from learnscope.engine.data.reading.messages import no_data, quoted
from learnscope.engine.data.reading.variables import finite
from learnscope.engine.data.tables.limits import check_shape
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.runtime.progress import run_to_end

_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DATES = {"date", "datetime", "datetime64"}
_DURATIONS = {"timedelta", "timedelta64"}


def read_frame(frame: pd.DataFrame) -> DataTable:
    """Numbers and dates stay what they are. The rest is levels, sorted unless categorical."""
    check_shape(*frame.shape)
    notes, variables, unread = list[str](), [], []
    names, unnamed = distinct_names([column_name(label) for label in frame.columns], notes)
    for name, (_label, column) in zip(names, frame.items(), strict=True):
        if is_plain(column):
            variable = variable_of(name, column, notes)
            if not isinstance(column.dtype, pd.CategoricalDtype):
                variable = run_to_end(with_dates_read(variable, notes))
            variables.append(variable)
        else:
            unread.append(name)
    if frame.empty or not variables:
        raise no_data()
    if unread:
        message = _("Columns that are not plain numbers or text were left out: {names}.")
        notes.append(message.format(names=quoted(unread)))
    return DataTable(tuple(variables), tuple(notes), unnamed)


def column_name(label: Any) -> str:
    """A column's label as text. The parts of a MultiIndex are joined by spaces."""
    return " ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def variable_of(name: str, column: pd.Series, notes: list[str]) -> Variable:
    """One column of numbers, dates or levels. Anything remarkable is added to `notes`."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        texts = list(map(_level_text, column.cat.categories))
        return factor(name, column.cat.codes.to_numpy(), texts, texts)
    known, kind = column.notna().to_numpy(), infer_dtype(column.dropna())
    numbers = np.full(len(column), np.nan)
    if kind in _NUMERIC:
        numbers[known] = column[known].to_numpy(float)
        return Variable(name, finite(name, numbers, notes))
    if kind in _DATES or isinstance(column.dtype, pd.PeriodDtype):
        numbers[known] = _days(column[known])
        return date_variable(name, numbers, notes)
    if kind in _DURATIONS:
        numbers[known] = pd.to_timedelta(column[known]) / pd.Timedelta(days=1)
        notes.append(_("{name} holds durations, read as days.").format(name=name))
        return Variable(name, numbers)
    if kind == "time":
        clocks = [clock.replace(tzinfo=None).isoformat() for clock in column[known]]
        numbers[known] = pd.to_timedelta(clocks).total_seconds()
        notes.append(seconds_note(name))
        return Variable(name, numbers)
    codes, values = pd.factorize(column)
    return text_variable(name, codes, list(map(_level_text, values)))


def is_plain(column: pd.Series) -> bool:
    """Whether each cell is one real number, date or text."""
    if column.dtype == object:
        return all(is_scalar(cell) and not isinstance(cell, complex) for cell in column)
    return column.dtype.kind != "c"


def _level_text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, datetime):
        return date_text(days_of(value))
    return cell_text(value if isinstance(value, float) else str(value))


def _days(column: pd.Series) -> Floats:
    """Days since 1970 by each moment's own clock. A period gives its start."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    elif column.dtype.kind == "M":
        column = column.dt.tz_localize(None)
    else:
        clocks = [
            cell.replace(tzinfo=None) if isinstance(cell, datetime) else cell for cell in column
        ]
        column = pd.Series(pd.to_datetime(clocks))
    return (column.to_numpy("M8[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")
