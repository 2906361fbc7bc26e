"""What there is to judge: simulated, taken from columns, or borrowed from another tab's model."""

import re
from dataclasses import dataclass, replace

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.rows import MOST_CLASSES
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource, treat_as_classes
from learnscope.engine.data.tables import roles
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.evaluation.confusion import Confusion
from learnscope.engine.evaluation.ranking import Ranking
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.base import LabelledPredictions

_NAMES = {
    "actual": r"actual.*|truth|true.*|.*_true|observed|label|target|reference|y|실제.*",
    "predicted": r"pred(icted|iction)?([\W_].*)?|.*_(pred|hat)|yhat|guess|fit(ted)?|예측.*",
    "score": r"(.*_)?(score|prob|proba|probability)|p",
}
_SIMULATED_CASES = 10_000


@dataclass(frozen=True, eq=False)
class Labelled:
    """Predicted classes, or scores for the positive class, or both.

    Cases that are not independent, as when a row comes more than once, give no intervals.
    """

    about: str
    classes: tuple[str, ...]
    positive: int
    confusion: Confusion | None
    ranking: Ranking | None = None
    notes: tuple[Note, ...] = ()
    is_typed: bool = False
    are_independent: bool = True


@dataclass(frozen=True, eq=False)
class Multiclass:
    """More than two classes, none of them positive. `rankings` has one for each, or none."""

    about: str
    classes: tuple[str, ...]
    confusion: Confusion
    rankings: tuple[Ranking, ...] = ()
    notes: tuple[Note, ...] = ()
    are_independent: bool = True
    can_pick_class: bool = True


@dataclass(frozen=True, eq=False)
class Numeric:
    """`numbers` tell the cases apart. With `are_rows`, they are rows of a table."""

    about: str
    actual: Floats
    predicted: Floats
    numbers: Ints
    notes: tuple[Note, ...] = ()
    are_rows: bool = True


Evidence = Labelled | Multiclass | Numeric


@dataclass(frozen=True)
class Columns:
    actual: Variable
    predicted: Variable | None
    score: Variable | None

    @property
    def are_numeric(self) -> bool:
        if self.predicted is None or self.score or self.predicted.levels is not None:
            return False
        return not _is_label(self.actual)


def _is_label(variable: Variable) -> bool:
    return variable.levels is not None or (roles.holds_classes(variable) and variable.is_whole)


def find_columns(data: TableSource, actual: str, predicted: str, score: str) -> Columns | None:
    """The named columns. Where none is named, those whose names say what they hold."""
    table, named = data.typed, {"actual": actual, "predicted": predicted, "score": score}
    found = {field: table.column(name, field) for field, name in named.items() if name}
    for field in ("actual",) if predicted or score else named:
        free = [each for each in table.variables if each not in found.values()]
        matches = [each for each in free if re.fullmatch(_NAMES[field], each.name, re.IGNORECASE)]
        if matches and field not in found:
            found[field] = matches[0]
    truth = found.get("actual", data.response)
    labels = found.get("predicted")
    scores = found.get("score")
    if not score and scores and (scores.levels is not None or not _is_label(truth)):
        scores = None
    # Fractions cannot be the labels of two classes, so they are their scores.
    are_fractions = labels and labels.levels is None and not labels.is_whole
    if are_fractions and not scores and _is_label(truth) and truth.distinct == 2:
        labels, scores = None, labels
    if (labels or scores) is None or ("actual" not in found and truth in (labels, scores)):
        return None
    return Columns(truth, labels, scores)


@cached
def from_columns(data: TableSource, columns: Columns) -> Evidence:
    used = [each for each in (columns.actual, columns.predicted, columns.score) if each]
    rows = np.flatnonzero(~np.isnan([each.values for each in used]).any(axis=0))
    if not len(rows):
        raise InputError(_("No row has a value in each of these columns."), "actual")
    notes = [Note(text) for text in data.table.notes]
    if dropped := len(data.table) - len(rows):
        message = _("Dropped for missing values: {dropped:,} of {rows:,} rows.")
        notes.append(Note(message.format(dropped=dropped, rows=len(data.table))))
    about = _("{predicted} against {actual}").format(predicted=used[1].name, actual=used[0].name)
    if columns.are_numeric:
        if roles.could_be_classes(used[0]) and used[1].is_whole:
            text = _("These few whole values are judged as numbers.")
            notes.append(Note(text, treat_as_classes(data, used[0].name)))
        return Numeric(about, used[0].values[rows], used[1].values[rows], rows + 1, tuple(notes))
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
        confusion = Confusion.of(actual, predicted, len(classes), 0)
        return Multiclass(about, classes, confusion, notes=tuple(notes))
    positive = roles.positive_class(classes, columns.actual, data.positive)
    scores = columns.score.values[rows] if columns.score else None
    return _labelled(about, classes, positive, actual, predicted, scores, tuple(notes))


def from_model(lent: LabelledPredictions, data: Source) -> Evidence:
    about, actual, classes = lent.about, lent.actual, lent.classes
    predicted = lent.predictions.values.astype(float)
    probabilities = lent.predictions.probabilities
    numbers: Ints = np.arange(1, len(actual) + 1)
    notes, are_rows, are_independent = list(lent.notes), False, True
    if lent.row_numbers is not None:
        if are_independent := len(np.unique(lent.row_numbers)) == len(actual):
            numbers, are_rows = lent.row_numbers, True
        elif classes:
            notes.append(
                Note(_("A row counts each time it was tested, so there are no intervals."))
            )
    if not classes:
        return Numeric(about, actual, predicted, numbers, tuple(notes), are_rows)
    found: Labelled | Multiclass
    if (positive := data.positive_class(classes, actual)) is None:
        by_class = () if probabilities is None else probabilities
        rankings = tuple(Ranking.of(scores, actual == k) for k, scores in enumerate(by_class))
        confusion = Confusion.of(actual, predicted, len(classes), 0)
        is_table = isinstance(data, TableSource)
        found = Multiclass(about, classes, confusion, rankings, can_pick_class=is_table)
    else:
        scores = None if probabilities is None else probabilities[positive]
        found = _labelled(about, classes, positive, actual, predicted, scores)
    return replace(found, notes=tuple(notes), are_independent=are_independent)


@cached
def simulated_scores(
    classes: tuple[str, ...], prevalence: float, separation: float, seed: int
) -> Labelled:
    """Two normal curves `separation` deviations apart, squeezed between 0 and 1."""
    is_positive = np.arange(_SIMULATED_CASES) < round(prevalence * _SIMULATED_CASES)
    latent = np.random.default_rng(seed).standard_normal(_SIMULATED_CASES)
    scores = 1 / (1 + np.exp(-latent - separation * (is_positive - 0.5)))
    about = _("{count:,} simulated cases").format(count=_SIMULATED_CASES)
    return Labelled(about, classes, 0, None, Ranking.of(scores, is_positive))


def simulated_numbers(seed: int) -> Numeric:
    random = np.random.default_rng(seed)
    actual = np.sort(random.uniform(10, 40, 16)).round(1)
    predicted = (actual + random.normal(0, 3, len(actual))).round(1)
    return Numeric(_("simulated predictions"), actual, predicted, np.arange(1, len(actual) + 1))


def _labelled(
    about: str,
    classes: tuple[str, ...],
    positive: int,
    actual: Floats,
    predicted: Floats | None,
    scores: Floats | None,
    notes: tuple[Note, ...] = (),
) -> Labelled:
    ranking = None if scores is None else Ranking.of(scores, actual == positive)
    confusion = (
        None if predicted is None else Confusion.of(actual, predicted, len(classes), positive)
    )
    if len(classes) == 2 and positive:
        # With two classes the positive one comes first, so that TP is at the top left.
        classes, positive = classes[::-1], 0
        confusion = confusion and Confusion(confusion.counts[::-1, ::-1])
    return Labelled(about, classes, positive, confusion, ranking, notes)


def _in_shared_classes(
    columns: Columns, rows: Ints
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
