"""The sentences that count what a filter, a test condition and derived columns did."""

from collections.abc import Iterator

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.core.formatting import listing, shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.preparation import Preparation
from learnscope.engine.data.expressions.syntax import Part
from learnscope.engine.data.tables.levels import level_order

_LONGEST_CONDITION = 60


def condition_text(preparation: Preparation, key: str) -> str:
    return shortened(preparation.conditions[key].text, _LONGEST_CONDITION)


def filter_note(preparation: Preparation) -> str:
    where = preparation.selections["where"]
    text = _("Kept {count:,} of {rows:,} rows, where {condition}.").format(
        count=np.count_nonzero(where.holds),
        rows=len(where.holds),
        condition=condition_text(preparation, "where"),
    )
    return text + _undecided(~(where.holds | where.fails))


def split_note(preparation: Preparation, is_scored: bool) -> str:
    test, training = preparation.test_rows, preparation.training_rows
    message = (
        _("Test rows, where {condition}: {test:,}. Training rows: {training:,}.")
        if is_scored
        else _("Training rows: {training:,}. Not used here, where {condition}: {test:,}.")
    )
    text = message.format(
        test=np.count_nonzero(test),
        training=np.count_nonzero(training),
        condition=condition_text(preparation, "test_where"),
    )
    return text + _undecided(preparation.kept_rows & ~(test | training))


def undefined_notes(preparation: Preparation) -> Iterator[str]:
    results = preparation.results.values()
    if counts := [f"{each.name} ({each.undefined:,})" for each in results if each.undefined]:
        message = _("Missing where the expression has no finite value: {names}.")
        yield message.format(names=listing(counts))


def order_notes(preparation: Preparation) -> Iterator[str]:
    """On the columns of text that < or > compares, since "Aug" then comes before "Jul"."""
    names = (
        expression.columns.get(term, "")
        for expression in (*preparation.expressions.values(), *preparation.conditions.values())
        for node in expression.tree.walk()
        if node.part is Part.COMPARISON and {*node.labels} - {"==", "!="}
        for term in node.children
    )
    for column in filter(None, map(preparation.table.by_name.get, dict.fromkeys(names))):
        if column.levels and [*column.levels] == sorted(column.levels, key=level_order):
            message = _("“{name}” is text, so it is compared in this order: {levels}.")
            yield message.format(name=column.name, levels=listing(column.levels))


def _undecided(rows: Bools) -> str:
    message = _("Rows left out because the condition is missing: {count:,}.")
    return " " + message.format(count=np.count_nonzero(rows)) if rows.any() else ""
