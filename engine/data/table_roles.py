"""Which column is the response, which are predictors, and which rows have them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.data.expressions.columns import within_filter
from learnscope.engine.data.table_cleaning import CleanedTable
from learnscope.engine.data.tables import baselines, missing, roles
from learnscope.engine.data.tables.table import DataTable, Variable


class TableRoles(CleanedTable):
    """The roles that were chosen, or else the default ones."""

    @cached_property
    def leaks(self) -> list[str]:
        """The columns that the response comes from, and those derived from it or from them."""
        return self.preparation.relatives(self.response.name) if self.derived else []

    def _filtered(self, variable: Variable) -> Variable:
        """Missing in the rows that the filter drops, so that their values are no classes."""
        where = self.preparation.selections.get("where")
        return within_filter(variable, where) if where else variable

    @cached_property
    def _typed_as_read(self) -> DataTable:
        """Without the derived columns, which were made to be used, but not as the response."""
        return replace(self.typed, variables=self.typed.variables[: len(self.table.variables)])

    @cached_property
    def unusable(self) -> dict[str, str]:
        """The columns that have no role by default, and why."""
        reasons = roles.unusable_columns(self._typed_as_read, self.numeric)
        # Whoever calls a column categorical means to use it.
        return {name: why for name, why in reasons.items() if name not in self.categorical}

    @cached_property
    def response(self) -> Variable:
        table = self._typed_as_read
        usable = [each for each in table.variables if each.name not in self.unusable]
        taken = {*self.features, *self.ignored, *self.side_columns}
        others = [each for each in usable if each.name not in taken]
        default = roles.default_response(table, others or usable or table.variables)
        return self._filtered(self.typed.by_name.get(self.target, default))

    def automatic_predictors(self, sources: Sequence[str]) -> tuple[str, ...]:
        """The default predictors of a response that is, or is worked out from, these columns."""
        related = map(self.preparation.relatives, sources) if self.derived else ()
        spoken_for = {*self.unusable, *self.ignored, self.exposure, self.group}
        spoken_for = spoken_for.union(sources, self.formula_responses, *related)
        return tuple(name for name in self.typed.by_name if name not in spoken_for)

    @cached_property
    def formula_responses(self) -> list[str]:
        """The derived columns that a formula made, which are named by their own expression."""
        return [name for name, body in self.expressions.items() if name == body]

    @property
    def has_own_preparation(self) -> bool:
        """Whether the user has written a condition or a derived column, other than by a formula."""
        return bool(self.where or self.test_where or self.derived_without(self.formula_responses))

    def derived_without(self, names: Collection[str]) -> tuple[str, ...]:
        """The definitions, without those of these columns that no other expression needs."""
        texts = zip(self.expressions, self.derived, strict=True)
        return tuple(t for name, t in texts if name not in names or self.preparation.users(name))

    @cached_property
    def wanted_predictors(self) -> list[Variable]:
        """The columns that were chosen as predictors, or are so by default."""
        names = self.features or self.automatic_predictors([self.response.name])
        columns = (self.typed.by_name[name] for name in names if name != self.response.name)
        return [each if each.levels is None else self._filtered(each) for each in columns]

    @cached_property
    def predictors(self) -> list[Variable]:
        """Those of the wanted predictors that have a value to learn from, baselines first."""
        return [
            baselines.with_baseline(each, self.baselines.get(each.name))
            for each in self.wanted_predictors
            if not missing.is_empty(each, self.labelled_rows)
        ]

    @property
    def response_name(self) -> str:
        return self.response.name

    @property
    def predictor_levels(self) -> dict[str, tuple[str, ...] | None]:
        return {
            each.name: missing.with_gap_level(each.levels or ())
            if self.has_gap_level(each)
            else each.levels
            for each in self.predictors
        }

    def has_gap_level(self, predictor: Variable) -> bool:
        """Whether the predictor's missing cells make a level of their own."""
        is_due = self.missing == "auto" and predictor.levels is not None and self.imputes
        return is_due and bool(missing.gaps(predictor, self.usable_rows))

    @property
    def has_classes(self) -> bool:
        return roles.holds_classes(self.response)

    @property
    def class_count(self) -> int:
        return self.response.distinct if self.has_classes else 0

    @property
    def is_binary_numeric(self) -> bool:
        return self.response.levels is None and self.has_classes

    @property
    def is_averaged(self) -> bool:
        return roles.is_averaged(self.response.distinct, self.positive)

    def positive_class(self, classes: Sequence[str], labels: Floats) -> int | None:
        if not classes or roles.is_averaged(len(classes), self.positive):
            return None
        return self.class_of_interest(classes)

    def class_of_interest(self, classes: Sequence[str]) -> int:
        """The positive class, or among many the one to plot. No holdout or fold changes it.

        Rows of a test condition have no say, or it could be a class that no model has seen.
        """
        values = np.where(self.training_rows, self.response.values, np.nan)
        return roles.positive_class(classes, replace(self.response, values=values), self.positive)

    @property
    def always_required(self) -> list[Variable]:
        """The columns that are never imputed: the response, and any exposure, group and time."""
        return [self.response, *(self.typed.by_name[name] for name in self.side_columns)]

    @cached_property
    def labelled_rows(self) -> Bools:
        """Which training rows have a value in each column that is always required."""
        return missing.complete_rows(self.always_required, self.training_rows)

    @cached_property
    def imputes(self) -> bool:
        """Whether training rows with missing predictors are kept."""
        if self.missing == "auto":
            return not missing.can_drop(self.response, self.predictors, self.labelled_rows)
        return self.missing == "impute"

    @cached_property
    def usable_rows(self) -> Bools:
        """The labelled rows that, unless imputing, have every predictor."""
        return missing.complete_rows(() if self.imputes else self.predictors, self.labelled_rows)
