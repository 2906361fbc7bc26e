"""A pandas DataFrame as a table. The index is left out, and no memory is shared."""

from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_scalar

from learnscope.engine.core.arrays import Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.cells import cell_text, datetime_text
from learnscope.engine.data.reading.header import distinct_names
from learnscope.engine.data.reading.messages import dates_note, no_data, quoted
from learnscope.engine.data.reading.variables import finite
from learnscope.engine.data.tables.levels import level_order
from learnscope.engine.data.tables.limits import check_shape
from learnscope.engine.data.tables.table import DataTable, Variable

_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


def read_frame(frame: pd.DataFrame) -> DataTable:
    """Numbers stay numbers, and all else becomes levels. Only a categorical keeps its order."""
    check_shape(*frame.shape)
    notes, variables, unread = list[str](), [], []
    names, unnamed = distinct_names([column_name(label) for label in frame.columns], notes)
    for name, (_label, column) in zip(names, frame.items(), strict=True):
        if _is_plain(column):
            variables.append(variable_of(name, column, notes))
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
    """One column of numbers or of levels. Anything remarkable is added to `notes`."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        texts = list(map(_level_text, column.cat.categories))
        return _categorical(name, column.cat.codes.to_numpy(), texts, texts)
    if infer_dtype(column.dropna()) in _NUMERIC:
        numbers = np.full(len(column), np.nan)
        numbers[column.notna().to_numpy()] = column.dropna().to_numpy(float)
        return Variable(name, finite(name, numbers, notes))
    codes, values = pd.factorize(column)
    if len(values) and isinstance(values[0], date | time | timedelta | pd.Period):
        notes.append(dates_note(name))
    texts = list(map(_level_text, values))
    return _categorical(name, codes, texts, sorted(texts, key=level_order))


def _is_plain(column: pd.Series) -> bool:
    if column.dtype == object:
        return all(is_scalar(cell) and not isinstance(cell, complex) for cell in column)
    return column.dtype.kind != "c"


def _level_text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, datetime):
        return datetime_text(value.replace(tzinfo=None).isoformat())
    return cell_text(value if isinstance(value, float) else str(value))


def _categorical(name: str, codes: Ints, texts: list[str], order: list[str]) -> Variable:
    """`codes` index `texts`. Code −1 and an empty text are missing, and equal texts are merged."""
    coded = Variable(name, np.where(codes < 0, np.nan, codes), tuple(texts))
    return coded.in_levels(tuple(dict.fromkeys(filter(None, order)))).pruned()
