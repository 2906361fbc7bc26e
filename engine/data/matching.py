"""New rows, from a second table or typed, in the terms of the rows that a model learnt from."""

from collections.abc import Sequence

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.rows import Predictor
from learnscope.engine.data.tables.dates import date_in
from learnscope.engine.data.tables.numbers import number_in
from learnscope.engine.data.tables.table import DataTable, Variable

_FARTHEST = 1e100


def match_test_table(
    table: DataTable, predictors: Sequence[Predictor], response: Variable
) -> tuple[Floats, Floats, tuple[str, ...]]:
    """A test table, coded as the training table is.

    Returns its predictors (rows, predictors), its response (rows,), and the classes with any new
    ones added. NaN stands for a missing cell, and for a level that the predictor lacks.
    """
    columns = [table.find(predictor.name) for predictor in predictors]
    if absent := [p.name for p, column in zip(predictors, columns, strict=True) if column is None]:
        message = _("The test table lacks these predictors: {names}.")
        raise InputError(message.format(names=listing(absent)), "data.test")
    raw = np.column_stack([_coded_as(p, c) for p, c in zip(predictors, columns, strict=True) if c])
    actual, classes = table.find(response.name), response.levels
    if actual is None:
        return raw, np.full(len(table), np.nan), classes or ()
    if classes is not None:
        classes = tuple(dict.fromkeys([*classes, *(actual.as_categories.levels or ())]))
        if len(classes) - response.distinct >= max(actual.distinct, 1):
            message = _("No value of “{name}” in the test table is one of its classes: {classes}.")
            raise InputError(
                message.format(name=response.name, classes=listing(response.levels or ())),
                "data.test",
            )
    return (
        raw,
        _coded_as(Predictor(response.name, classes, response.is_date), actual),
        classes or (),
    )


def _coded_as(predictor: Predictor, column: Variable) -> Floats:
    if predictor.levels is not None:
        return column.in_levels(predictor.levels).values
    result = _as_dates(column) if predictor.is_date else _as_numbers(column)
    if result.missing > column.missing:
        row = int(np.argmax(np.isnan(result.values) & ~np.isnan(column.values)))
        reason = _mismatch(predictor, column.cell_text(column.values[row]))
        message = _("Row {row:,} of the test table: {reason}")
        raise InputError(message.format(row=row + 1, reason=reason), "data.test")
    return result.values


def _as_dates(column: Variable) -> Variable:
    if column.is_date:
        return column
    texts = column.as_categories
    return Variable(column.name, texts.recoded(list(map(date_in, texts.levels or ()))))


def _as_numbers(column: Variable) -> Variable:
    return (column.as_categories if column.is_date else column).as_numbers


def typed_row(predictors: Sequence[Predictor], texts: Sequence[str], defaults: Floats) -> Floats:
    """A row, shaped (predictors,), from one text each. An empty text takes the default."""
    if texts and len(texts) != len(predictors):
        message = _("Give one value for each of: {names}.")
        raise InputError(message.format(names=listing([p.name for p in predictors])), "query")
    row = np.array(defaults, dtype=float)
    for place, (predictor, text) in enumerate(zip(predictors, texts, strict=False)):
        if text:
            row[place] = _value(predictor, text)
    return row


def _value(predictor: Predictor, text: str) -> float:
    if predictor.levels is None:
        number = date_in(text) if predictor.is_date else number_in(text)
        if number is not None and abs(number) < _FARTHEST:
            return number
    else:
        for levels, wanted in (
            (predictor.levels, text),
            ([level.casefold() for level in predictor.levels], text.casefold()),
        ):
            if wanted in levels:
                return levels.index(wanted)
    raise InputError(_mismatch(predictor, text), "query")


def _mismatch(predictor: Predictor, text: str) -> str:
    if predictor.is_date:
        message = _("“{name}” takes a date such as 2024-03-31, not “{text}”.")
        return message.format(name=predictor.name, text=text)
    if predictor.levels is None:
        return _("“{name}” takes a number, not “{text}”.").format(name=predictor.name, text=text)
    message = _("The model never saw “{text}” as “{name}”. It knows: {levels}.")
    return message.format(text=text, name=predictor.name, levels=listing(predictor.levels))
