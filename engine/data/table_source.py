"""A table as a choice of data, with the rows that test it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Annotated, NamedTuple, Self

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data import table_controls, table_corrections
from learnscope.engine.data.expressions import notes
from learnscope.engine.data.holdout import dependent_holdout, holdout_count
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_dependence import TableDependence
from learnscope.engine.data.tables import entries, missing, roles
from learnscope.engine.data.tables.table import DataTable
from learnscope.engine.settings.base import Changes
from learnscope.engine.settings.fields import (
    Attached,
    ControlState,
)


class TestTable(Source):
    """A second table, which takes the place of a holdout."""

    id: str
    title: str
    table: DataTable


class TestRows(NamedTuple):
    """The rows of a prepared table that take the place of a holdout."""

    title: str
    table: DataTable
    rows: Bools


class TableSource(TableDependence):
    """Each base adds one step: the settings, the cleaned columns, their roles, and the groups."""

    test: Annotated[
        TestTable | None,
        Attached(
            N_("Test table"),
            TestTable,
            help=N_("A second file with the same columns, to test on or to predict."),
        ),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _checked = self.preparation, self.baselines, self.is_prepared and self.test_set

    @cached_property
    def cleaned_test(self) -> DataTable:
        """The test table, cleaned as this one is. Without one, it has no columns."""
        return self.cleaned_alike(self.test.table if self.test else DataTable(()))

    @cached_property
    def test_set(self) -> TestRows | None:
        """A test table, or else the rows of the test condition."""
        if self.test:
            return self._prepared_test(self.test)
        if not (self.test_where and self.scores_test_rows):
            return None
        condition = notes.condition_text(self.preparation, "test_where")
        title = _("Rows where {condition}").format(condition=condition)
        return TestRows(title, self.typed, self.preparation.test_rows)

    def _prepared_test(self, test: TestTable) -> TestRows:
        table = self.cleaned_test
        if not self.is_prepared:
            return TestRows(test.title, table, np.ones(len(table), dtype=bool))
        # An empty column for the response is one to predict, and says nothing about a row.
        names, sources = [each.name for each in self.wanted_predictors], self.preparation.sources
        needed = {*names, *self.side_columns, *(sources(names) - sources([self.response.name]))}
        used = {*map(table.find, needed)}
        kept = tuple(v for v in table.variables if v in used or v.missing < len(table))
        table, rows = self.preparation.applied_to(
            replace(table, variables=kept or table.variables), self.made_numeric
        )
        if len(rows) and not rows.any():
            message = _("The filter “{condition}” keeps no row of the test table.")
            raise InputError(message.format(condition=self.where), "where")
        return TestRows(test.title, table, rows)

    @property
    def preparation_notes(self) -> tuple[str, ...]:
        return tuple(self._preparation_notes())

    def _preparation_notes(self) -> Iterator[str]:
        if self.where:
            yield notes.filter_note(self.preparation)
        if self.test_where:
            yield notes.split_note(self.preparation, self.scores_test_rows and not self.test)
        if self.test and (test := self.test_set) and not test.rows.all():
            message = _("{name}: the filter keeps {count:,} of {rows:,} rows.")
            yield message.format(name=test.title, count=test.rows.sum(), rows=len(test.rows))
        if picked := [name for name in self.leaks if name in self.features]:
            message = _("These predictors can give “{response}” away: {names}.")
            yield message.format(response=self.response.name, names=listing(picked))
        unused = [name for name in self.leaks if name not in self.features]
        if self.response.name in self.formula_responses:
            if self.response.levels is None:
                message = _("Predictions and errors are on the scale of {response}.")
                yield message.format(response=self.response.name)
        elif unused:
            message = _("Not used as predictors, since they give “{response}” away: {names}.")
            yield message.format(response=self.response.name, names=listing(unused))
        yield from notes.undefined_notes(self.preparation)
        yield from notes.order_notes(self.preparation)

    @property
    def has_labelled_test(self) -> bool:
        """Whether there is a test set with a response to score predictions by."""
        if not (test := self.test_set) or not (column := test.table.find(self.response.name)):
            return False
        return bool(missing.complete_rows([column], test.rows).any())

    @property
    def has_test_table(self) -> bool:
        return self.test_set is not None

    def without_test_table(self) -> Self:
        """The rows of a test condition stay out of training."""
        changes = {"test": None, "scores_test_rows": not self.test_where}
        return self._with(changes) if self.has_test_table else self

    def holdout_size(self, holdout: float) -> int:
        """How many rows a holdout takes, unless groups or times move its edge."""
        rows = int(np.count_nonzero(self.usable_rows))
        return 0 if self.has_test_table else min(holdout_count(rows, holdout), max(rows - 1, 0))

    def training_size(self, holdout: float, seed: int) -> int:
        with suppress(InputError):  # a run reports it
            if self.holdout_size(holdout) and (rows := self.dependent_rows) is not None:
                return int(np.count_nonzero(dependent_holdout(rows, holdout, seed)[0]))
        return int(np.count_nonzero(self.usable_rows)) - self.holdout_size(holdout)

    def has_test_rows(self, holdout: float) -> bool:
        return self.has_labelled_test if self.has_test_table else bool(holdout)

    def actions_for_classes(self) -> dict[str, Changes]:
        could_be = roles.could_be_classes(self.response)
        return treat_as_classes(self, self.response.name) if could_be else {}

    def shape(self) -> tuple[int, int]:
        rows = len(self.table) + (len(self.test.table) if self.test else 0)
        return rows, sum(len(each.levels or [0]) for each in self.typed.variables)

    def control_states(self) -> dict[str, ControlState]:
        return table_controls.control_states(self)

    def corrections(self, changes: Changes) -> Changes:
        return table_corrections.corrections(self, changes)

    def name_now(self, name: str, before: Source) -> str:
        return table_corrections.name_now(self, name, before)


def own_codes(data: TableSource, name: str) -> tuple[str, ...]:
    """The missing codes that the user has named for this column alone."""
    return entries.values_for(data.missing_codes, name, data.table.by_name)


def set_codes(data: TableSource, name: str, codes: Sequence[str]) -> Changes:
    names = data.table.by_name
    return {"data.missing_codes": entries.with_values(data.missing_codes, name, codes, names)}


def set_baseline(data: TableSource, name: str, level: str) -> Changes:
    return {"data.baseline": entries.with_values(data.baseline, name, [level], data.typed.by_name)}


def treat_as_classes(data: TableSource, name: str) -> dict[str, Changes]:
    """A note's action that makes a column of numbers categorical."""
    return {_("Treat as classes"): {"data.categorical": (*data.categorical, name)}}
