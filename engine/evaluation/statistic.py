"""A typed statistic of a table's columns, such as median(x), and its value on each resample."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.core.quoting import quoted, quoted_name
from learnscope.engine.data.expressions.definitions import Expression, condition_of
from learnscope.engine.data.expressions.evaluation import Scope, counts_rows
from learnscope.engine.data.expressions.functions import FUNCTIONS, function_of
from learnscope.engine.data.expressions.operands import Operand, ValueType, operand_of
from learnscope.engine.data.expressions.syntax import Node, Part
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.missing import complete_rows
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.evaluation.replicates import Failure, Resampler, one_by_one
from learnscope.engine.runtime.cache import cached
from learnscope.engine.runtime.progress import Task, as_task

_LARGEST_BATCH, _BATCH_CELLS = 25, 200_000


@dataclass(frozen=True, eq=False)
class Statistic:
    """An `Estimator` of one expression. `variables` are its columns, in the rows `numbers`."""

    expression: Expression
    variables: dict[str, Variable]
    numbers: Ints
    resampler: Resampler

    @cached_property
    def on_all_rows(self) -> Operand:
        return self._on(np.arange(len(self.numbers)))

    @cached_property
    def estimates(self) -> Floats:
        return np.array([float(self.on_all_rows.values)])

    @property
    def is_date(self) -> bool:
        return self.on_all_rows.type is ValueType.DATE

    @property
    def takes_an_extreme(self) -> bool:
        calls = (node for node in self.expression.tree.walk() if node.part is Part.CALL)
        return any(function_of(node)[0] in (FUNCTIONS["min"], FUNCTIONS["max"]) for node in calls)

    @property
    def batch(self) -> int:
        cells = len(self.numbers) * len(self.expression.columns)
        return max(1, min(_LARGEST_BATCH, _BATCH_CELLS // cells))

    def on_resamples(self, draws: Ints) -> Task[tuple[Floats, Ints]]:
        return one_by_one(lambda rows: as_task(partial(self._replicate, rows)), draws, 1)

    def _replicate(self, rows: Ints) -> tuple[Floats, Failure]:
        with suppress(InputError):  # such as breaks at quantiles that now coincide
            if np.isfinite(value := self._on(rows).values):
                return value, Failure.NONE
        return np.array(np.nan), Failure.UNDEFINED

    def _on(self, rows: Ints) -> Operand:
        drawn = {
            name: replace(operand_of(each), values=each.values[rows])
            for name, each in self.variables.items()
        }
        columns: dict[Node, Operand] = {n: drawn[k] for n, k in self.expression.columns.items()}
        return Scope(columns, len(rows)).evaluate(self.expression.tree)


def expression_of(text: str, data: TableSource) -> Expression:
    return condition_of(text, data.typed.by_name, "statistic")


def usual_statistic(data: TableSource) -> str:
    """The mean of the response, or the share of its last level."""
    name, levels = quoted_name(data.response.name), data.response.levels
    return f"mean({name} == {quoted(levels[-1])})" if levels else f"mean({name})"


@cached
def statistic_of(text: str, data: TableSource) -> Statistic:
    """On the rows that are neither filtered out nor set aside to test. It must be one number."""
    expression = expression_of(text, data)
    numbers, groups = _rows_and_groups(data)
    columns = (each for each in data.typed.variables if each.name in expression.columns.values())
    variables = {each.name: replace(each, values=each.values[numbers]) for each in columns}
    statistic = Statistic(expression, variables, numbers, Resampler(len(numbers), groups))
    with expression.locating_errors():
        value = statistic.on_all_rows
    if reason := _why_unusable(expression, value):
        raise InputError(reason, "statistic")
    return statistic


def _rows_and_groups(data: TableSource) -> tuple[Ints, Ints | None]:
    if data.group_copies and (rows := data.dependent_rows) is not None:
        return np.flatnonzero(data.usable_rows), rows.groups
    if not data.group:
        return np.flatnonzero(data.training_rows), None
    group = data.typed.by_name[data.group]
    numbers = np.flatnonzero(complete_rows([group], data.training_rows))
    return numbers, np.unique(group.values[numbers], return_inverse=True)[1]


def _why_unusable(expression: Expression, value: Operand) -> str:
    if counts_rows(expression.tree):
        return _("A resample has no order, so row() means nothing here. Derive a column from it.")
    if not expression.columns:
        return _("A statistic needs a column, as in mean(x).")
    if not value.is_single:
        return _("This has a value in each row. Sum it up in one number, as with mean or median.")
    if value.type in (ValueType.LIST, ValueType.CATEGORY):
        return _("A statistic must be one number.")
    if not np.isfinite(value.values):
        return _("This is undefined on these rows: it may divide by 0, or have too few values.")
    return ""
