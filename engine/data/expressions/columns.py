"""One expression worked out on a table's columns. It is kept while those stay the same."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from learnscope.engine.core.arrays import Bools, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.evaluation import Scope
from learnscope.engine.data.expressions.operands import (
    TRUTH_LEVELS,
    Operand,
    ValueType,
    operand_of,
    truths,
)
from learnscope.engine.data.expressions.syntax import Node
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.runtime.cache import cached

_FIRST_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Derived:
    """An expression's value in every row, and the summaries that it learnt.

    `undefined` counts the rows in which it has no finite value although its columns have one.
    """

    name: str
    operand: Operand
    learnt: dict[Node, Operand]
    undefined: int

    @cached_property
    def variable(self) -> Variable:
        operand, values = self.operand, self.operand.values
        if operand.type is ValueType.CATEGORY:
            return Variable(self.name, values, operand.levels).pruned()
        if operand.type is not ValueType.TRUTH:
            return Variable(self.name, values, is_date=operand.type is ValueType.DATE)
        variable = Variable(self.name, np.asarray(values, dtype=float), TRUTH_LEVELS)
        return variable if self.holds.any() and self.fails.any() else variable.pruned()

    @cached_property
    def as_numbers(self) -> Variable:
        if self.operand.type is ValueType.TRUTH:
            return Variable(self.name, np.asarray(self.operand.values, dtype=float))
        return self.variable.as_numbers

    @cached_property
    def holds(self) -> Bools:
        """As a condition: the rows in which it is true."""
        values = truths(self.operand)
        return values if values.dtype == bool else values == 1

    @cached_property
    def rows(self) -> Ints:
        """The indices of the rows in which it holds."""
        return np.flatnonzero(self.holds)

    @cached_property
    def fails(self) -> Bools:
        """The rows in which it is false, and not merely missing."""
        values = truths(self.operand)
        return ~values if values.dtype == bool else values == 0


Input = Variable | Derived
Inputs = tuple[tuple[Node, Input], ...]


@cached
def derive(name: str, tree: Node, inputs: Inputs, rows: int, is_test: Derived | None) -> Derived:
    """Summaries are learnt from the rows in which `is_test` is false, or from all."""
    columns = {node: _operand(each) for node, each in inputs}
    return _derived(name, tree, Scope(columns, rows, is_test.fails if is_test else None))


@cached
def derive_again(trained: Derived, tree: Node, inputs: Inputs, own: Inputs, rows: int) -> Derived:
    """On a test table's `inputs`, with what was learnt from the training table's `own`."""
    like = dict(own)
    columns = {node: _as_trained(each, _operand(like[node])) for node, each in inputs}
    # A trend in `row()` must go on in the test table, and not start again.
    scope = Scope(columns, rows, learnt=trained.learnt, rows_before=len(trained.variable.values))
    return _derived(trained.name, tree, scope)


@cached
def within_filter(variable: Variable, where: Derived) -> Variable:
    """Missing wherever the filter does not hold, unless it is a category that keeps every level."""
    if variable.levels is not None:
        first = np.unique(variable.values[:_FIRST_ROWS][where.holds[:_FIRST_ROWS]])
        if np.count_nonzero(first >= 0) == len(variable.levels):
            return variable
    kept = replace(variable, values=variable.values.take(where.rows)).pruned()
    return kept.spread(where.rows, len(variable.values))


def _operand(column: Input) -> Operand:
    return column.operand if isinstance(column, Derived) else operand_of(column)


def _derived(name: str, tree: Node, scope: Scope) -> Derived:
    operand, undefined = scope.evaluate(tree), 0
    if operand.type is ValueType.LIST:
        raise tree.error(_("A list cannot stand here."))
    values = np.full(scope.rows, operand.values) if operand.is_single else operand.values
    if values.dtype != bool and not (is_finite := np.isfinite(values)).all():
        gaps = (np.isnan(each.values) for each in scope.columns.values())
        undefined = int(np.count_nonzero(~reduce(np.logical_or, gaps, is_finite)))
        values = np.where(is_finite, values, np.nan)
    return Derived(name, replace(operand, values=values), scope.learnt, undefined)


def _as_trained(column: Input, like: Operand) -> Operand:
    """A test table's column in the type and the levels that the expression was checked with."""
    if isinstance(column, Derived):
        return column.operand
    if like.type is ValueType.CATEGORY:
        levels = tuple(dict.fromkeys([*like.levels, *(column.as_categories.levels or ())]))
        return Operand(
            column.in_levels(levels).values, like.type, levels, len(levels) - len(like.levels)
        )
    if like.type is ValueType.TRUTH:
        return Operand(truths(operand_of(column)), like.type)
    numbers = column.as_numbers
    is_other_kind = numbers.is_date != (like.type is ValueType.DATE)
    if numbers.missing > column.missing or (is_other_kind and column.missing < len(column.values)):
        message = _("“{name}” holds another kind of value in the test table than in this one.")
        raise InputError(message.format(name=column.name), "test")
    return Operand(numbers.values, like.type)
