"""A table with its derived columns, its row filter and its test condition."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.columns import Derived, Input, Inputs, derive, derive_again
from learnscope.engine.data.expressions.definitions import (
    Expression,
    condition_of,
    definitions_of,
    in_working_order,
)
from learnscope.engine.data.expressions.evaluation import Scope, counts_rows, learns
from learnscope.engine.data.expressions.syntax import Node, Part
from learnscope.engine.data.tables.limits import MOST_CELLS
from learnscope.engine.data.tables.table import DataTable


@dataclass(frozen=True, eq=False)
class Preparation:
    """`expressions` and `results` are by a derived column's name. `conditions` and `selections`
    are by setting, "where" or "test_where".
    """

    table: DataTable
    expressions: dict[str, Expression]
    results: dict[str, Derived]
    conditions: dict[str, Expression]
    selections: dict[str, Derived]

    @cached_property
    def kept_rows(self) -> Bools:
        where = self.selections.get("where")
        return where.holds if where else np.ones(len(self.table), dtype=bool)

    @cached_property
    def training_rows(self) -> Bools:
        is_test = self.selections.get("test_where")
        return self.kept_rows & is_test.fails if is_test else self.kept_rows

    @cached_property
    def test_rows(self) -> Bools:
        is_test = self.selections.get("test_where")
        return self.kept_rows & is_test.holds if is_test else np.zeros(len(self.table), dtype=bool)

    def extended(self, numeric: Collection[str]) -> DataTable:
        """The table with its derived columns last. Those called `numeric` are numbers."""
        return _with_columns(
            self.table, {name: self.results[name] for name in self.expressions}, numeric
        )

    def sources(self, names: Collection[str]) -> set[str]:
        """These columns, and all that they come from."""
        return _sources(self.expressions, names)

    def relatives(self, name: str) -> list[str]:
        """The columns that this one comes from, and all others derived from it or from those."""
        sources = self.sources([name])
        derived = (other for other in self.expressions if self.sources([other]) & sources)
        found = {*sources, *derived} - {name}
        return [each for each in (*self.table.by_name, *self.expressions) if each in found]

    def users(self, name: str) -> list[str]:
        """The texts that name this column."""
        texts = (*self.expressions.values(), *self.conditions.values())
        return [each.text for each in texts if name in each.columns.values()]

    def renaming(self, name: str, new_name: str) -> dict[str, object]:
        """The settings, rewritten for a column's new name."""
        derived = [each.renamed(name, new_name) for each in self.expressions.values()]
        conditions = {key: each.renamed(name, new_name) for key, each in self.conditions.items()}
        return {"derived": derived, **conditions}

    def applied_to(self, table: DataTable, numeric: Collection[str]) -> tuple[DataTable, Bools]:
        """A test table with the derived columns that it has the sources of, and its kept rows.

        A row is kept unless the filter is false in it. A part of the filter between `and`s does
        not apply if it needs a column that is not there, or this table's row numbers.
        """
        own: dict[str, Input] = {**self.table.by_name, **self.results}
        found: dict[str, Input] = {name: column for name in own if (column := table.find(name))}

        def again(expression: Expression, trained: Derived, tree: Node) -> Derived | None:
            is_settled = Scope({}, 0, learnt=trained.learnt).is_settled
            names = {
                n: expression.columns[n] for n in tree.walk(is_settled) if n in expression.columns
            }
            if not found.keys() >= {*names.values()}:
                return None
            with expression.locating_errors():
                return derive_again(
                    trained, tree, _inputs(names, found), _inputs(names, own), len(table)
                )

        added = {}
        for name, trained in self.results.items():
            if result := again(self.expressions[name], trained, self.expressions[name].tree):
                found[name] = added[name] = result
        kept = np.ones(len(table), dtype=bool)
        if where := self.conditions.get("where"):
            for part in _conjuncts(where.tree):
                applies = not self._counts_rows(where, part)
                if applies and (result := again(where, self.selections["where"], part)):
                    kept &= ~result.fails
        return _with_columns(table, added, numeric), kept

    def _counts_rows(self, expression: Expression, tree: Node) -> bool:
        names = self.sources(
            [expression.columns[n] for n in tree.walk() if n in expression.columns]
        )
        trees = (self.expressions[name].tree for name in names & self.expressions.keys())
        return any(map(counts_rows, (tree, *trees)))


def prepare(table: DataTable, derived: Sequence[str], where: str, test_where: str) -> Preparation:
    """Check everything and work it out. An error's field is the name of the argument at fault.

    The test condition comes first, so that no other summary sees a test row.
    """
    expressions = definitions_of(derived, table.by_name)
    if derived and len(table) * (len(table.variables) + len(derived)) > 2 * MOST_CELLS:
        message = _("With its derived columns, a table has at most {most:,} cells.")
        raise InputError(message.format(most=2 * MOST_CELLS), "derived")
    order, names = in_working_order(expressions), {**table.by_name, **expressions}
    texts = {"where": where, "test_where": test_where}
    conditions = {key: condition_of(text, names, key) for key, text in texts.items() if text}
    if test := conditions.get("test_where"):
        first = _sources(expressions, test.columns.values())
        order = [
            *(e for e in order if e.name in first),
            test,
            *(e for e in order if e.name not in first),
        ]
    order += [conditions["where"]] if where else []

    columns: dict[str, Input] = dict(table.by_name)
    results, selections = dict[str, Derived](), dict[str, Derived]()
    for each in order:
        is_test = selections.get("test_where") if learns(each.tree) else None
        with each.locating_errors():
            result = derive(
                each.name, each.tree, _inputs(each.columns, columns), len(table), is_test
            )
            if each.name:
                columns[each.name] = results[each.name] = result
            else:
                _checked = result.holds
                selections[each.field] = result
    preparation = Preparation(table, expressions, results, conditions, selections)
    if len(table):
        _check_rows(preparation)
    return preparation


def _check_rows(preparation: Preparation) -> None:
    if not preparation.kept_rows.any():
        message = _("The filter “{condition}” keeps no row.")
        raise InputError(message.format(condition=preparation.conditions["where"].text), "where")
    test = preparation.conditions.get("test_where")
    if test and not (preparation.test_rows.any() and preparation.training_rows.any()):
        message = (
            _("The condition “{condition}” leaves no row to train on.")
            if preparation.test_rows.any()
            else _("The condition “{condition}” gives no row to test on.")
        )
        raise InputError(message.format(condition=test.text), "test_where")


def _with_columns(
    table: DataTable, results: Mapping[str, Derived], numeric: Collection[str]
) -> DataTable:
    others = (each for each in table.variables if each.name not in results)
    added = (
        each.as_numbers if name in numeric else each.variable for name, each in results.items()
    )
    return replace(table, variables=(*others, *added))


def _inputs(names: Mapping[Node, str], columns: Mapping[str, Input]) -> Inputs:
    return tuple((node, columns[name]) for node, name in names.items())


def _sources(expressions: Mapping[str, Expression], names: Collection[str]) -> set[str]:
    found, waiting = set(), list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += expressions[name].columns.values() if name in expressions else ()
    return found


def _conjuncts(tree: Node) -> Iterator[Node]:
    def is_part(node: Node) -> bool:
        return (node.part, node.text) != (Part.OPERATION, "and")

    return filter(is_part, tree.walk(is_part))
