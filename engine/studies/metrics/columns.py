"""Cases from a table whose columns hold actual values, and predictions or scores."""

import re
from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.row_notes import dropped_note
from learnscope.engine.data.rows import MOST_CLASSES
from learnscope.engine.data.table_notes import column_notes
from learnscope.engine.data.table_source import TableSource, treat_as_classes
from learnscope.engine.data.tables import missing, roles
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.evaluation.confusion import ConfusionMatrix
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.metrics.cases import (
    BinaryCases,
    Cases,
    MulticlassCases,
    NumericCases,
)

_NAMES = {
    "actual": r"actual.*|truth|true.*|.*_true|observed|label|target|reference|y|실제.*",
    "predicted": r"pred(icted|iction)?([\W_].*)?|.*_(pred|hat)|yhat|guess|fit(ted)?|예측.*",
    "score": r"(.*_)?(score|prob|proba|probability)|p",
}


@dataclass(frozen=True)
class PredictionColumns:
    """The column of actual values, and those of predictions and of scores: one or both."""

    actual: Variable
    predicted: Variable | None
    score: Variable | None

    @property
    def are_numeric(self) -> bool:
        if self.predicted is None or self.score or self.predicted.levels is not None:
            return False
        return not _is_label(self.actual)

    @property
    def used(self) -> list[Variable]:
        return [each for each in (self.actual, self.predicted, self.score) if each]

    def judged_rows(self, data: TableSource) -> Bools:
        """Those that the filter keeps, and that have a value in each of the columns."""
        return missing.complete_rows(self.used, data.kept_rows)


def _is_label(variable: Variable) -> bool:
    return variable.levels is not None or (roles.holds_classes(variable) and variable.is_whole)


def find_columns(
    data: TableSource, actual: str, predicted: str, score: str
) -> PredictionColumns | None:
    """The named columns. Where none is named, those whose names say what they hold."""
    table, named = data.typed, {"actual": actual, "predicted": predicted, "score": score}
    by_field = {field: table.column(name, field) for field, name in named.items() if name}
    for field in ("actual",) if predicted or score else named:
        free = [each for each in table.variables if each not in by_field.values()]
        matches = [each for each in free if re.fullmatch(_NAMES[field], each.name, re.IGNORECASE)]
        if matches and field not in by_field:
            by_field[field] = matches[0]
    truth = by_field.get("actual", data.response)
    labels = by_field.get("predicted")
    scores = by_field.get("score")
    if not score and scores and (scores.levels is not None or not _is_label(truth)):
        scores = None
    # Fractions cannot be the labels of two classes, so they are their scores.
    are_fractions = labels and labels.levels is None and not labels.is_whole
    if are_fractions and not scores and _is_label(truth) and truth.distinct == 2:
        labels, scores = None, labels
    if (labels or scores) is None or ("actual" not in by_field and truth in (labels, scores)):
        return None
    return PredictionColumns(truth, labels, scores)


@cached
def from_columns(data: TableSource, columns: PredictionColumns) -> Cases:
    """The cases of the rows that have a value in each of the columns."""
    used, rows = columns.used, np.flatnonzero(columns.judged_rows(data))
    if not len(rows):
        raise InputError(_("No row has a value in each of these columns."), "actual")
    notes = column_notes(data, used)
    if dropped := dropped_note(used, data.kept_rows):
        notes.insert(0, Note(dropped, is_warning=True))
    notes[:0] = [Note(text, is_warning=True) for text in data.preparation_notes]
    about = _("{predicted} against {actual}").format(predicted=used[1].name, actual=used[0].name)
    if columns.are_numeric:
        if roles.could_be_classes(used[0]) and used[1].is_whole:
            text = _("These few whole values are judged as numbers.")
            notes.append(Note(text, treat_as_classes(data, used[0].name)))
        return NumericCases(
            about, used[0].values[rows], used[1].values[rows], rows + 1, tuple(notes)
        )
    if columns.score and columns.score.levels is not None:
        raise InputError(
            _("“{name}” holds text, not scores.").format(name=columns.score.name), "score"
        )
    actual, predicted, classes = _in_shared_classes(columns, rows)
    # A column of scores is of one class, so it cannot be averaged over them.
    if (
        predicted is not None
        and not columns.score
        and roles.is_averaged(len(classes), data.positive)
    ):
        confusion = ConfusionMatrix.of(actual, predicted, len(classes), 0)
        return MulticlassCases(about, classes, confusion, notes=tuple(notes))
    positive = roles.positive_class(classes, columns.actual, data.positive)
    scores = columns.score.values[rows] if columns.score else None
    return BinaryCases.of(about, classes, positive, actual, predicted, scores, tuple(notes))


def _in_shared_classes(
    columns: PredictionColumns, rows: Ints
) -> tuple[Floats, Floats | None, tuple[str, ...]]:
    def present(variable: Variable, field: str) -> Variable:
        if variable.distinct > MOST_CLASSES:
            message = _("“{name}” has {count:,} different values, too many for classes.")
            raise InputError(message.format(name=variable.name, count=variable.distinct), field)
        labels = variable.as_categories
        return Variable(labels.name, labels.values[rows], labels.levels).pruned()

    actual = present(columns.actual, "actual")
    classes = list(actual.levels or ())
    if columns.predicted is None:
        return actual.values, None, tuple(classes)
    predicted = present(columns.predicted, "predicted")
    spelling = {name.casefold(): name for name in classes}
    names = [k if k in classes else spelling.get(k.casefold(), k) for k in predicted.levels or ()]
    if not {*names} & {*classes} and len(names) + len(classes) > 2:
        message = _("The two columns share no label: {actual} against {predicted}.")
        raise InputError(
            message.format(actual=listing(classes, 4), predicted=listing(names, 4)), "predicted"
        )
    classes = list(dict.fromkeys([*classes, *names]))
    return actual.values, predicted.recoded([classes.index(name) for name in names]), tuple(classes)
