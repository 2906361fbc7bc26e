"""A table as a choice of data: the kind and the role of each column."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Self

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.reading.origin import Origin
from learnscope.engine.data.source import Source
from learnscope.engine.data.tables import roles
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.settings.base import Changes
from learnscope.engine.settings.fields import Attached, Choice, ControlState, Name, Names, Place

_MOST_LISTED_LEVELS = 200
# The settings that name one column, and those that name several.
_NAMES, _NAME_LISTS = ("target", "exposure"), ("features", "categorical", "numeric")


class TestTable(Source):
    """A second table, which takes the place of a holdout."""

    id: str
    title: str
    table: DataTable


class TableSource(Source):
    """An empty `target`, `features` or `positive` stands for the default."""

    is_table = True
    shares_unit = False

    id: str
    title: str
    credit: str = ""
    origin: Origin | None = None

    table: Annotated[DataTable, Attached(N_("Table"), DataTable, place=Place.NOWHERE)]
    target: Annotated[
        str,
        Name(N_("Response"), help=N_("The column to predict."), place=Place.DATA),
    ] = ""
    features: Annotated[
        tuple[str, ...],
        Names(N_("Predictors"), help=N_("The columns to predict it from."), place=Place.DATA),
    ] = ()
    positive: Annotated[
        str, Name(N_("Positive class"), help=N_("The class that counts as a detection."))
    ] = ""
    exposure: Annotated[
        str, Name(N_("Exposure"), help=N_("The time or size that each count was observed over."))
    ] = ""
    categorical: Annotated[
        tuple[str, ...],
        Names(N_("As categories"), help=N_("Columns of numbers that are really labels.")),
    ] = ()
    numeric: Annotated[
        tuple[str, ...],
        Names(N_("As numbers"), help=N_("Columns of text to read as numbers. Words go missing.")),
    ] = ()
    missing: Annotated[
        str,
        Choice(
            N_("Missing values"),
            {"drop": N_("Drop the row"), "impute": N_("Impute")},
            help=N_("Imputing takes the training rows’ mean, or their commonest level."),
        ),
    ] = "drop"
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
        for field in _NAME_LISTS:
            names = (self.table.column(name, field).name for name in getattr(self, field))
            object.__setattr__(self, field, tuple(dict.fromkeys(names)))
        for field in _NAMES:
            if name := getattr(self, field):
                object.__setattr__(self, field, self.table.column(name, field).name)

    def named(self, name: str) -> Self:
        return replace(self, id=name, title=name)

    @cached_property
    def typed(self) -> DataTable:
        """The table with the kinds that the user has set."""

        def of_its_kind(variable: Variable) -> Variable:
            if variable.name in self.categorical:
                return variable.as_categories
            return variable.as_numbers if variable.name in self.numeric else variable

        return replace(self.table, variables=tuple(map(of_its_kind, self.table.variables)))

    @cached_property
    def unusable(self) -> dict[str, str]:
        """The columns that have no role by default, and why."""
        table = self.typed
        reasons = {each.name: roles.why_unusable(table, each) for each in table.variables}
        # Whoever calls a column categorical means to use it.
        return {name: why for name, why in reasons.items() if why and name not in self.categorical}

    @cached_property
    def response(self) -> Variable:
        usable = [each for each in self.typed.variables if each.name not in self.unusable]
        others = [each for each in usable if each.name not in (*self.features, self.exposure)]
        default = (others or usable or self.typed.variables)[-1]
        return self.typed.by_name.get(self.target, default)

    @cached_property
    def predictors(self) -> list[Variable]:
        spoken_for = {*self.unusable, self.exposure}
        names = self.features or [name for name in self.typed.by_name if name not in spoken_for]
        return [self.typed.by_name[name] for name in names if name != self.response.name]

    @property
    def has_labelled_test(self) -> bool:
        """Whether there is a test table with a response to score predictions by."""
        column = self.test.table.find(self.response.name) if self.test else None
        return column is not None and column.missing < len(column.values)

    @property
    def response_name(self) -> str:
        return self.response.name

    @property
    def predictor_levels(self) -> dict[str, tuple[str, ...] | None]:
        return {each.name: each.levels for each in self.predictors}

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

    @property
    def has_test_table(self) -> bool:
        return self.test is not None

    def without_test_table(self) -> Self:
        return self.changed({"test": None}) if self.test else self

    @cached_property
    def usable_rows(self) -> Bools:
        """Which rows have a response, any exposure and, unless imputing, every predictor."""
        needed = [self.response, *(self.predictors if self.missing == "drop" else ())]
        needed += [self.typed.by_name[self.exposure]] if self.exposure else []
        usable = np.ones(len(self.table), dtype=bool)
        for variable in needed:
            if variable.missing:
                usable &= ~np.isnan(variable.values)
        return usable

    def holdout_size(self, holdout: float) -> int:
        """How many rows a holdout takes. A test table takes its place."""
        rows = int(np.count_nonzero(self.usable_rows))
        return 0 if self.test else min(math.ceil(rows * holdout - 1e-9), max(rows - 1, 0))

    def training_size(self, holdout: float, seed: int) -> int:
        return int(np.count_nonzero(self.usable_rows)) - self.holdout_size(holdout)

    def has_test_rows(self, holdout: float) -> bool:
        return self.has_labelled_test if self.test else bool(holdout)

    def positive_class(self, classes: Sequence[str], labels: Floats) -> int | None:
        """It comes from the whole response, so that no split can change it."""
        if not classes or roles.is_averaged(len(classes), self.positive):
            return None
        return roles.positive_class(classes, self.response, self.positive)

    def actions_for_classes(self) -> dict[str, Changes]:
        could_be = roles.could_be_classes(self.response)
        return treat_as_classes(self, self.response.name) if could_be else {}

    def shape(self) -> tuple[int, int]:
        rows = len(self.table) + (len(self.test.table) if self.test else 0)
        return rows, sum(len(each.levels or [0]) for each in self.typed.variables)

    def control_states(self) -> dict[str, ControlState]:
        def among(variables: list[Variable]) -> dict[str, str]:
            return {each.name: each.name for each in variables}

        columns, response = list(self.table.variables), self.response
        has_classes = roles.holds_classes(response) and response.distinct <= _MOST_LISTED_LEVELS
        classes = (response.as_categories.levels or ()) if has_classes else ()
        return {
            "target": ControlState(options=among(columns), automatic=response.name),
            "features": ControlState(
                options=among([each for each in columns if each.name != response.name]),
                automatic=tuple(each.name for each in self.predictors),
            ),
            "positive": ControlState(
                options={"": _("automatic")} | {name: name for name in classes}
            ),
            "exposure": ControlState(
                options={"": _("none")}
                | among([c for c in columns if c.levels is None and c.name != response.name])
            ),
            "categorical": ControlState(options=among([c for c in columns if c.levels is None])),
            "numeric": ControlState(options=among([c for c in columns if c.levels is not None])),
        }

    def corrections(self, changes: Changes) -> Changes:
        table = changes.get("table")
        due = self._within(table) if isinstance(table, DataTable) else {}
        after = self.changed({**due, **changes})
        # The default response is the last column, and one that is added must not take its place.
        is_moved = after.response.name != self.response.name
        is_typed = table is not None and table.is_edited
        if is_moved and is_typed and after.table.find(self.response.name) and not self.target:
            due["target"] = self.response.name
            after = self.changed({**due, **changes})
        response = after.response
        if self.positive and self._has_class(self.positive) and not after._has_class(self.positive):
            due["positive"] = ""
        is_count = response.is_whole and response.name != self.exposure
        if self.exposure and response.name != self.response.name and not is_count:
            due["exposure"] = ""
        return due

    def name_now(self, name: str, before: Source) -> str:
        """What a column of `before` is called here, even if it was renamed. Empty if it is gone."""
        if found := self.table.find(name):
            return found.name
        old = before.table.find(name) if isinstance(before, TableSource) else None
        return next((v.name for v in self.table.variables if old and v.values is old.values), "")

    def _within(self, table: DataTable) -> dict[str, object]:
        """The settings that name columns which this table lacks, without those names."""
        due: dict[str, object] = {
            key: "" for key in _NAMES if getattr(self, key) and not table.find(getattr(self, key))
        }
        for key in _NAME_LISTS:
            if (kept := tuple(filter(table.find, getattr(self, key)))) != getattr(self, key):
                due[key] = kept
        return due

    def _has_class(self, name: str) -> bool:
        response = self.response
        levels = response.as_categories.levels if roles.holds_classes(response) else ()
        return name.casefold() in map(str.casefold, levels or ())

    def renaming(self, name: str, new_name: str) -> dict[str, object]:
        """The changes to the settings that name a column, once it has a new name."""
        lists = {
            f"data.{key}": [new_name if each == name else each for each in getattr(self, key)]
            for key in _NAME_LISTS
        }
        return {**lists, **{key: new_name for key in _NAMES if getattr(self, key) == name}}


def treat_as_classes(data: TableSource, name: str) -> dict[str, Changes]:
    """A note's action that makes a column of numbers categorical."""
    return {_("Treat as classes"): {"data.categorical": (*data.categorical, name)}}
