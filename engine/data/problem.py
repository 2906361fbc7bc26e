"""From a table to what a model learns from: the usable rows, split, imputed and encoded."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.matching import match_test_table
from learnscope.engine.data.rows import MOST_CLASSES, Predictor, Rows, encode
from learnscope.engine.data.table_source import TableSource, TestTable
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.runtime.cache import cached

MOST_LEVELS = 1_000
_MOST_PROBABILITIES = 50_000_000  # rows × classes
MOST_ENCODED_CELLS = 100_000_000


@dataclass(frozen=True, eq=False)
class RawRows:
    """Some rows of a table, before encoding. `numbers` are their indices in it.

    `raw` is shaped (rows, predictors). `y` is NaN where the response is unknown.
    """

    numbers: Ints
    raw: Floats
    y: Floats
    exposure: Floats | None = None

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Ints | Bools) -> "RawRows":
        exposure = None if self.exposure is None else self.exposure[rows]
        return RawRows(self.numbers[rows], self.raw[rows], self.y[rows], exposure)


@dataclass(frozen=True, eq=False)
class Problem:
    """A table prepared for learning: its predictors, its response, and training and test rows.

    `classes` is empty for a numeric response.
    """

    predictors: tuple[Predictor, ...]
    response: str
    classes: tuple[str, ...]
    train: RawRows
    test: RawRows | None
    notes: tuple[str, ...]

    @cached_property
    def rows(self) -> Rows:
        """The training rows, encoded."""
        y = self.train.y.astype(int) if self.classes else self.train.y
        return Rows(
            self.encode(self.train.raw), y, self.classes, self.predictors, self.train.exposure
        )

    @cached_property
    def typical(self) -> Floats:
        """Each predictor's median in the training rows, or its commonest level."""
        return _centres(self.predictors, self.train.raw, np.median)

    def encode(self, raw: Floats) -> Floats:
        return encode(self.predictors, raw)


@cached
def unsplit_problem(data: TableSource, as_classes: bool) -> Problem:
    """All usable rows as training rows, with any values that are to be imputed still missing."""
    numbers = np.flatnonzero(data.usable_rows)
    _check(data, len(numbers))
    variables = [_within(variable, numbers) for variable in data.predictors]
    response = _within(data.response.as_categories if as_classes else data.response, numbers)
    predictors = tuple(Predictor(each.name, each.levels, each.is_date) for each in variables)
    _check_sizes(predictors, response, len(numbers))
    raw = np.column_stack([each.values for each in variables])
    train = RawRows(numbers, raw, response.values, _exposure(data.typed, data.exposure, numbers))
    return Problem(
        predictors,
        response.name,
        response.levels or (),
        train,
        None,
        tuple(_notes(data, len(numbers))),
    )


@cached
def problem(data: TableSource, as_classes: bool, holdout: float, seed: int) -> Problem:
    """Drop incomplete rows, split off the test rows, and impute from the training rows alone."""
    whole = unsplit_problem(data, as_classes)
    train, test, classes, notes = whole.train, None, whole.classes, whole.notes
    if data.test:
        response = Variable(whole.response, train.y, classes or None)
        raw, y, classes = match_test_table(data.test.table, whole.predictors, response)
        _check_test_size(whole.predictors, len(classes), len(raw))
        kept = np.flatnonzero(~np.isnan(raw).any(axis=1) | (data.missing == "impute"))
        test = RawRows(kept, raw[kept], y[kept], _exposure(data.test.table, data.exposure, kept))
        notes += tuple(_test_notes(data.test, test, whole.response, holdout))
    elif count := data.holdout_size(holdout):
        train, test = map(train.take, _split(train.y, bool(classes), count, seed))
    if data.missing == "impute":
        fill = fill_values(whole.predictors, train.raw)
        train, test = filled(train, fill), None if test is None else filled(test, fill)
    return replace(whole, classes=classes, train=train, test=test, notes=notes)


def _check(data: TableSource, rows: int) -> None:
    if not data.predictors:
        raise InputError(_("There is no column to predict from. Pick at least one."), "features")
    if not rows:
        incomplete = [each.name for each in (data.response, *data.predictors) if each.missing]
        if not incomplete:
            raise InputError(_("The table has no rows."), "features")
        message = _("No row is complete. Values are missing in: {names}.")
        raise InputError(message.format(names=listing(incomplete)), "features")


def _check_sizes(predictors: Sequence[Predictor], response: Variable, rows: int) -> None:
    too_many = _("“{name}” has {count:,} different values, and at most {most:,} can be used.")
    if response.levels and len(response.levels) > MOST_CLASSES:
        message = too_many.format(name=response.name, count=response.distinct, most=MOST_CLASSES)
        raise InputError(message, "target")
    if rows * len(response.levels or ()) > _MOST_PROBABILITIES:
        message = too_many.format(
            name=response.name, count=response.distinct, most=_MOST_PROBABILITIES // rows
        )
        raise InputError(message, "target")
    widest = max(predictors, key=lambda predictor: predictor.width)
    most = min(MOST_LEVELS, MOST_ENCODED_CELLS // rows)
    if widest.width > most:
        raise InputError(
            too_many.format(name=widest.name, count=widest.width, most=most), "features"
        )
    if rows * sum(predictor.width for predictor in predictors) > MOST_ENCODED_CELLS:
        message = _("With a column for each level, these predictors need over {most:,} cells.")
        raise InputError(message.format(most=MOST_ENCODED_CELLS), "features")


def _check_test_size(predictors: Sequence[Predictor], classes: int, rows: int) -> None:
    columns = sum(predictor.width for predictor in predictors)
    most = min(MOST_ENCODED_CELLS // columns, _MOST_PROBABILITIES // max(classes, 1))
    if classes > MOST_CLASSES:
        message = _("With those of the test table, there are more than {most} classes.")
        raise InputError(message.format(most=MOST_CLASSES), "data.test")
    if rows > most:
        message = _("With these predictors and classes, a test table takes at most {most:,} rows.")
        raise InputError(message.format(most=most), "data.test")


def _within(variable: Variable, rows: Ints) -> Variable:
    """The variable in these rows, without the levels that they lack."""
    return replace(variable, values=variable.values[rows]).pruned()


def _exposure(table: DataTable, name: str, rows: Ints) -> Floats | None:
    if not name:
        return None
    column = table.column(name, "exposure")
    if column.levels is not None or not (column.values[rows] > 0).all():
        message = _("An exposure must be a number above 0 in every row, and “{name}” is not.")
        raise InputError(message.format(name=name), "exposure")
    return column.values[rows]


def _notes(data: TableSource, rows: int) -> list[str]:
    notes = []
    if data.unusable and not data.features:
        left_out = [
            f"{name} ({_(why)})" for name, why in data.unusable.items() if name != data.target
        ]
        if left_out:
            notes.append(_("Not used as predictors: {names}.").format(names=listing(left_out)))
    if dropped := len(data.table) - rows:
        required = [data.response, *(data.predictors if data.missing == "drop" else ())]
        required += [data.typed.by_name[data.exposure]] if data.exposure else []
        notes.append(dropped_note(required, dropped, len(data.table)))
    if data.missing == "impute" and (
        incomplete := [each.name for each in data.predictors if each.missing]
    ):
        notes.append(
            _("Imputed from the training rows: {names}.").format(names=listing(incomplete))
        )
    return notes


def dropped_note(required: Sequence[Variable], dropped: int, rows: int) -> str:
    """Say how many rows were dropped, and how many values each required column lacks."""
    counts = Counter({each.name: each.missing for each in required if each.missing})
    names = listing([f"{name} ({count:,})" for name, count in counts.most_common()], 6)
    message = _("Dropped for missing values: {dropped:,} of {rows:,} rows. Missing in: {names}.")
    return message.format(dropped=dropped, rows=rows, names=names)


def _test_notes(table: TestTable, test: RawRows, response: str, holdout: float) -> list[str]:
    notes = []
    if dropped := len(table.table) - len(test):
        message = _("{name} has missing predictors in {count:,} rows, which get no prediction.")
        notes.append(message.format(name=table.title, count=dropped))
    if unscored := int(np.isnan(test.y).sum()):
        message = _(
            "{name} lacks “{response}” in {count:,} rows, which are predicted but not scored."
        )
        notes.append(message.format(name=table.title, response=response, count=unscored))
    if holdout and unscored == len(test):
        message = _("{name} takes the place of the holdout, so no rows are scored.")
        notes.append(message.format(name=table.title))
    return [*(f"{table.title}: {note}" for note in table.table.notes), *notes]


def _split(y: Floats, stratified: bool, count: int, seed: int) -> tuple[Ints, Ints]:
    """The training and test rows of scikit-learn's `train_test_split`, each in table order."""
    from sklearn.model_selection import train_test_split

    rows = np.arange(len(y))
    if stratified:
        sizes = np.bincount(y.astype(int))
        # The only row of a class must be learnt from.
        rows, classes = rows[sizes[y.astype(int)] > 1], int((sizes > 1).sum())
        if not classes or not classes <= count <= len(rows) - classes:
            message = _(
                "Holding out {count:,} of {rows:,} rows cannot keep every class on both sides. "
                "Change the holdout, or set it to 0."
            )
            raise InputError(message.format(count=count, rows=len(y)), "holdout")
    strata = y[rows] if stratified else None
    _train, test = train_test_split(rows, test_size=count, random_state=seed, stratify=strata)
    is_test = np.zeros(len(y), dtype=bool)
    is_test[test] = True
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def _centres(
    predictors: Sequence[Predictor], raw: Floats, of_numbers: Callable[[Floats], Any]
) -> Floats:
    centres = []
    for predictor, values in zip(predictors, raw.T, strict=True):
        present = values[~np.isnan(values)]
        if not len(present):
            message = _("“{name}” is missing in every training row.")
            raise InputError(message.format(name=predictor.name), "features")
        is_numeric = predictor.levels is None
        centres.append(
            of_numbers(present) if is_numeric else np.bincount(present.astype(int)).argmax()
        )
    return np.array(centres, dtype=float)


def fill_values(predictors: Sequence[Predictor], raw: Floats) -> Floats:
    """What to impute for each predictor: its mean, or its commonest level."""
    return _centres(predictors, raw, np.mean)


def filled(part: RawRows, fill: Floats) -> RawRows:
    """The rows with each missing value replaced by its predictor's entry of `fill`."""
    return replace(part, raw=np.where(np.isnan(part.raw), fill, part.raw))
