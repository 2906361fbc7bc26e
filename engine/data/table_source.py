"""A table as a choice of data: the kind and the role of each column."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, NamedTuple, Self

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.expressions import notes
from learnscope.engine.data.expressions.columns import within_filter
from learnscope.engine.data.expressions.definitions import names_defined
from learnscope.engine.data.expressions.preparation import Preparation, prepare
from learnscope.engine.data.reading.origin import Origin
from learnscope.engine.data.source import Source
from learnscope.engine.data.tables import baselines, entries, missing, missing_codes, roles
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.settings.base import Changes
from learnscope.engine.settings.fields import (
    Attached,
    Choice,
    Condition,
    ControlState,
    Definitions,
    Flag,
    Name,
    Names,
    Place,
    Texts,
)

_MOST_LISTED_LEVELS = 200
# The settings that name one column, and those that name several.
_NAMES, _NAME_LISTS = ("target", "exposure"), ("features", "categorical", "numeric")
# The settings whose entries are written as `column=value`.
_ENTRY_LISTS = ("baseline", "missing_codes")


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


class TableSource(Source):
    """An empty `target`, `features` or `positive` stands for the default."""

    is_table = True
    shares_unit = False

    id: str
    title: str
    credit: str = ""
    origin: Origin | None = None
    scores_test_rows: bool = True
    """If not, the rows of the test condition are only kept out of training."""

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
            {"auto": N_("Automatic"), "drop": N_("Drop the row"), "impute": N_("Impute")},
            help=N_(
                "Automatic drops incomplete rows, unless that loses a class or over half of the "
                "rows. Then it fills in the training rows’ mean, or a level for missing cells. "
                "Impute always fills in the mean, or the commonest level."
            ),
        ),
    ] = "auto"
    missing_codes: Annotated[
        tuple[str, ...],
        Texts(
            N_("Missing codes"),
            help=N_("Values that stand for a missing one: 999 in all columns, or age=999 in one."),
        ),
    ] = ()
    detect_codes: Annotated[
        bool,
        Flag(
            N_("−999 is missing"),
            help=N_("Also −99 and −9999, in a column that has no other negative number."),
        ),
    ] = True
    baseline: Annotated[
        tuple[str, ...],
        Texts(
            N_("Baselines"),
            help=N_("The level that a predictor’s others are compared with, as region=West."),
        ),
    ] = ()
    derived: Annotated[
        tuple[str, ...],
        Definitions(
            N_("Derived columns"),
            help=N_("New columns from others, such as High = Sales > 8 or size = log(area)."),
        ),
    ] = ()
    where: Annotated[
        str,
        Condition(N_("Row filter"), help=N_("Keep the rows where this holds, such as age >= 30.")),
    ] = ""
    test_where: Annotated[
        str,
        Condition(
            N_("Test rows"),
            help=N_("Test where this holds, such as Year == 2005, and train on the other rows."),
        ),
    ] = ""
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
        headings = _headings(self.table, self.derived)
        for field in _NAME_LISTS:
            names = (headings.column(name, field).name for name in getattr(self, field))
            object.__setattr__(self, field, tuple(dict.fromkeys(names)))
        for field in _NAMES:
            if name := getattr(self, field):
                object.__setattr__(self, field, headings.column(name, field).name)
        missing_codes.check_codes(self.missing_codes, self.table)
        _checked = self.preparation, self.baselines, self.is_prepared and self.test_set

    def named(self, name: str) -> Self:
        return replace(self, id=name, title=name)

    @cached_property
    def with_numbers(self) -> DataTable:
        """The table, with the text that the user calls numeric read as numbers."""
        return self.table.mapped(lambda v: v.as_numbers if v.name in self._made_numeric else v)

    @cached_property
    def _made_numeric(self) -> set[str]:
        return {*self.numeric} - {*self.categorical}

    @cached_property
    def codes(self) -> dict[str, tuple[str, ...]]:
        """What stands for a missing value, by column."""
        return missing_codes.codes_of(self.with_numbers, self.missing_codes, self.detect_codes)

    @cached_property
    def cleaned(self) -> DataTable:
        """The table with its missing codes missing."""
        return self.with_numbers.mapped(
            lambda v: missing_codes.without_codes(v, self.codes[v.name])
        )

    @property
    def is_prepared(self) -> bool:
        return bool(self.derived or self.where or self.test_where)

    @cached_property
    def preparation(self) -> Preparation:
        return prepare(self.cleaned, self.derived, self.where, self.test_where)

    @property
    def expressions(self) -> dict[str, str]:
        """What each derived column is worked out from, by its name."""
        return {name: each.body for name, each in self.preparation.expressions.items()}

    @cached_property
    def typed(self) -> DataTable:
        """The cleaned and the derived columns, with the kinds that were set or that names imply."""
        labels = {*self.categorical, *self.named_as_classes}
        table = self.preparation.extended(self._made_numeric)
        return table.mapped(lambda v: v.as_categories if v.name in labels else v)

    @cached_property
    def named_as_classes(self) -> list[str]:
        """The columns of numbers that are categorical only because of their names."""
        chosen = {*self.categorical, *self.numeric, self.exposure}
        free = (each for each in self.cleaned.variables if each.name not in chosen)
        return [each.name for each in free if roles.is_named_as_classes(each)]

    def cleaned_alike(self, table: DataTable) -> DataTable:
        """A second table, with this one's numeric columns and missing codes."""

        def cleaned(variable: Variable) -> Variable:
            if not (own := self.table.find(variable.name)):
                return variable
            variable = variable.as_numbers if own.name in self._made_numeric else variable
            return missing_codes.without_codes(variable, self.codes[own.name])

        return table.mapped(cleaned)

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
        table = self.cleaned_alike(test.table)
        if not self.is_prepared:
            return TestRows(test.title, table, np.ones(len(table), dtype=bool))
        # An empty column for the response is one to predict, and says nothing about a row.
        names, sources = [each.name for each in self.wanted_predictors], self.preparation.sources
        needed = {*names, self.exposure, *(sources(names) - sources([self.response.name]))}
        used = {*map(table.find, needed)}
        kept = tuple(v for v in table.variables if v in used or v.missing < len(table))
        table, rows = self.preparation.applied_to(
            replace(table, variables=kept or table.variables), self._made_numeric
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
        if unused := [name for name in self.leaks if name not in self.features]:
            message = _("Not used as predictors, since they give “{response}” away: {names}.")
            yield message.format(response=self.response.name, names=listing(unused))
        yield from notes.undefined_notes(self.preparation)
        yield from notes.order_notes(self.preparation)

    @cached_property
    def leaks(self) -> list[str]:
        """The columns that the response comes from, and those derived from it or from them."""
        return self.preparation.relatives(self.response.name) if self.derived else []

    @property
    def kept_rows(self) -> Bools:
        """The rows that the filter keeps."""
        return self.preparation.kept_rows

    @property
    def training_rows(self) -> Bools:
        """The kept rows that are not set aside to test."""
        return self.preparation.training_rows

    def _filtered(self, variable: Variable) -> Variable:
        """Missing in the rows that the filter drops, so that their values are no classes."""
        where = self.preparation.selections.get("where")
        return within_filter(variable, where) if where else variable

    @cached_property
    def baselines(self) -> dict[str, str]:
        """The chosen baselines, by column."""
        return baselines.baselines_of(self.typed, self.baseline) if self.baseline else {}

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
        others = [each for each in usable if each.name not in (*self.features, self.exposure)]
        default = roles.default_response(table, others or usable or table.variables)
        return self._filtered(self.typed.by_name.get(self.target, default))

    @cached_property
    def wanted_predictors(self) -> list[Variable]:
        """The columns that were chosen as predictors, or are so by default."""
        spoken_for = {*self.unusable, *self.leaks, self.exposure}
        names = self.features or [name for name in self.typed.by_name if name not in spoken_for]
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
    def has_labelled_test(self) -> bool:
        """Whether there is a test set with a response to score predictions by."""
        if not (test := self.test_set) or not (column := test.table.find(self.response.name)):
            return False
        return bool(missing.complete_rows([column], test.rows).any())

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

    @property
    def has_test_table(self) -> bool:
        return self.test_set is not None

    def without_test_table(self) -> Self:
        """The rows of a test condition stay out of training."""
        changes = {"test": None, "scores_test_rows": not self.test_where}
        return self._with(changes) if self.has_test_table else self

    @property
    def always_required(self) -> list[Variable]:
        """The columns that are never imputed: the response, and any exposure."""
        return [self.response, *([self.typed.by_name[self.exposure]] if self.exposure else [])]

    @cached_property
    def labelled_rows(self) -> Bools:
        """Which training rows have a response, and any exposure."""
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

    def holdout_size(self, holdout: float) -> int:
        """How many rows a holdout takes. A test table takes its place."""
        rows = int(np.count_nonzero(self.usable_rows))
        return 0 if self.has_test_table else min(math.ceil(rows * holdout - 1e-9), max(rows - 1, 0))

    def training_size(self, holdout: float, seed: int) -> int:
        return int(np.count_nonzero(self.usable_rows)) - self.holdout_size(holdout)

    def has_test_rows(self, holdout: float) -> bool:
        return self.has_labelled_test if self.has_test_table else bool(holdout)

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

        columns, response = list(self.preparation.extended(()).variables), self.response
        columns[: len(self.table.variables)] = self.table.variables
        has_classes = roles.holds_classes(response) and response.distinct <= _MOST_LISTED_LEVELS
        classes = (response.as_categories.levels or ()) if has_classes else ()
        guessed = {*self.named_as_classes, *self.numeric}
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
            "numeric": ControlState(
                options=among([c for c in columns if c.levels is not None or c.name in guessed])
            ),
        }

    def corrections(self, changes: Changes) -> Changes:
        table = changes.get("table")
        due: dict[str, object] = {}
        if isinstance(table, DataTable) or "derived" in changes:
            derived = self.kinds()["derived"].parse(changes.get("derived", self.derived))
            due = self._within(
                _headings(table if isinstance(table, DataTable) else self.table, derived)
            )
        if self.baseline and "baseline" not in changes:
            typed = self.changed({**due, **changes, "baseline": ()}).typed
            if (valid := baselines.still_valid(typed, self.baseline)) != self.baseline:
                due["baseline"] = valid
        after = self.changed({**due, **changes})
        # The default response is the last column, and one that is added must not take its place.
        is_moved = after.response.name != self.response.name
        is_typed = table is not None and table.is_edited
        if is_moved and is_typed and after.table.find(self.response.name) and not self.target:
            due["target"] = self.response.name
            after = self.changed({**due, **changes})
        response = after.response
        # Predictors that were picked for one response, or one definition of it, must not leak
        # into the next.
        is_same = response.name == after.name_now(self.response.name, self)
        accepted = {after.name_now(name, self) for name in self.leaks} if is_same else set()
        if leaks := ({*after.features} & {*after.leaks}) - accepted:
            due["features"] = tuple(name for name in after.features if name not in leaks)
        if self.positive and self._has_class(self.positive) and not after._has_class(self.positive):
            due["positive"] = ""
        is_count = response.is_whole and response.name != self.exposure
        if self.exposure and response.name != self.response.name and not is_count:
            due["exposure"] = ""
        return due

    def name_now(self, name: str, before: Source) -> str:
        """What a column of `before` is called here, even if it was renamed. Empty if it is gone."""
        if found := self.typed.find(name):
            return found.name
        if not isinstance(before, TableSource):
            return ""
        if body := before.expressions.get(name):
            added = (n for n, text in self.expressions.items() if text == body)
            return next((n for n in added if n not in before.expressions), "")
        old = before.table.find(name)
        return next((v.name for v in self.table.variables if old and v.values is old.values), "")

    def _within(self, table: DataTable) -> dict[str, object]:
        """The settings that name columns which this table lacks, without those names."""
        due: dict[str, object] = {
            key: "" for key in _NAMES if getattr(self, key) and not table.find(getattr(self, key))
        }
        for key in _NAME_LISTS:
            if (kept := tuple(filter(table.find, getattr(self, key)))) != getattr(self, key):
                due[key] = kept
        codes = [c for c in self.missing_codes if not missing_codes.is_dangling(c, table.by_name)]
        if len(codes) < len(self.missing_codes):
            due["missing_codes"] = tuple(codes)
        return due

    def _has_class(self, name: str) -> bool:
        response = self.response
        levels = response.as_categories.levels if roles.holds_classes(response) else ()
        return name.casefold() in map(str.casefold, levels or ())

    def renaming(self, name: str, new_name: str) -> dict[str, object]:
        """The changes to the settings that name a column, once it has a new name."""
        lists: dict[str, object] = {
            f"data.{key}": [new_name if each == name else each for each in getattr(self, key)]
            for key in _NAME_LISTS
        }
        for key in _ENTRY_LISTS:
            moved = entries.renamed(getattr(self, key), name, new_name, self.typed.by_name)
            lists[f"data.{key}"] = list(moved)
        for key, texts in self.preparation.renaming(name, new_name).items():
            lists[f"data.{key}"] = texts
        return {**lists, **{key: new_name for key in _NAMES if getattr(self, key) == name}}


def _headings(table: DataTable, derived: Sequence[str]) -> DataTable:
    """A table in which to look up names, before the derived columns are worked out."""
    added = (Variable(name, np.empty(0)) for name in names_defined(derived))
    return replace(table, variables=(*table.variables, *added))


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
