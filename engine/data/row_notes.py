"""The sentences that say which rows and columns a model went without, and what was imputed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.reading.messages import CASES_APART, NOT_NUMBERS, is_worded_as, quoted
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables import missing
from learnscope.engine.data.tables.alignment import stray_words
from learnscope.engine.data.tables.table import DataTable, Variable

_MOST_NAMES = 6
_TEST_IMPUTED = N_(
    "{name}: gaps or unseen levels are imputed in {count:,} of {rows:,} rows: {names}."
)
_TEST_UNSCORED = N_(
    "{name}: “{response}” is missing in {count:,} of {rows:,} rows, which are predicted "
    "but not scored."
)


def training_notes(data: TableSource) -> Iterator[str]:
    yield from data.preparation_notes
    if dropped := dropped_training_note(data):
        yield dropped
    lost = missing.lost_classes(data.response, data.labelled_rows, data.usable_rows)
    if lost:
        yield _("No row is left of these classes: {names}.").format(names=listing(lost))
    if data.imputes and (imputed := _imputed_note(data)):
        yield imputed
    if left_out := left_out_note(data):
        yield left_out


def dropped_training_note(data: TableSource) -> str:
    required = [*data.always_required, *(() if data.imputes else data.predictors)]
    return dropped_note(required, data.training_rows)


def dropped_note(required: Sequence[Variable], among: Bools) -> str:
    """How many of these rows lack a required value, and in which columns. Empty if none does."""
    rows = np.count_nonzero(among)
    if not (dropped := rows - np.count_nonzero(missing.complete_rows(required, among))):
        return ""
    message = _("Dropped for missing values: {dropped:,} of {rows:,} rows. Missing in: {names}.")
    return message.format(dropped=dropped, rows=rows, names=_gap_counts(required, among))


def left_out_note(data: TableSource) -> str:
    """The columns that are no predictors although the user did not say so, with the reasons."""
    used = {each.name for each in data.predictors}
    unusable = {} if data.features else data.unusable
    settled = {*data.ignored, data.group}
    reasons = {name: _(why) for name, why in unusable.items() if name not in settled}
    reasons |= {each.name: _("empty") for each in data.wanted_predictors if each.name not in used}
    names = [f"{name} ({why})" for name, why in reasons.items() if name != data.response.name]
    return _("Not used as predictors: {names}.").format(names=listing(names)) if names else ""


def _imputed_note(data: TableSource) -> str:
    known = data.labelled_rows
    if not (names := _gap_counts(data.predictors, known)):
        return ""
    if data.missing != "auto":
        return _("Imputed from the training rows: {names}.").format(names=names)
    complete = missing.complete_rows(data.predictors, known)
    kept, rows = np.count_nonzero(complete), np.count_nonzero(known)
    if 2 * kept < rows:
        message = _("Imputed, since few rows are complete ({kept:,} of {rows:,}): {names}.")
        return message.format(kept=kept, rows=rows, names=names)
    classes = listing(missing.lost_classes(data.response, known, complete), _MOST_NAMES)
    message = _("Imputed, since no row of the class {classes} is complete: {names}.")
    return message.format(classes=classes, names=names)


def test_notes(
    data: TableSource, raw: Floats, unknown: Bools, y: Floats, holdout: float
) -> Iterator[str]:
    """On the test rows. `unknown` (rows, predictors) marks the cells of `raw` to impute."""
    name = _test_title(data)
    if data.test:
        yield from (f"{name}: {note}" for note in _reading_notes(data, data.test.table))
    if not data.test_set:  # a holdout's gaps are counted with those of the training rows
        unknown = unknown & ~np.isnan(raw)
    if count := np.count_nonzero(unknown.any(axis=1)):
        counts = dict(zip(data.predictor_levels, unknown.sum(axis=0).tolist(), strict=True))
        message = _(_TEST_IMPUTED)
        yield message.format(name=name, count=count, rows=len(y), names=_counted(counts))
    if data.missing == "drop" and (count := np.isnan(raw[~np.isnan(y)]).any(axis=1).sum()):
        message = _("{name}: {count:,} incomplete rows are predicted but not scored.")
        yield message.format(name=name, count=count)
    if unscored := int(np.isnan(y).sum()):
        message = _(_TEST_UNSCORED)
        yield message.format(name=name, response=data.response.name, count=unscored, rows=len(y))
    if holdout and unscored == len(y):
        yield _("{name} takes the place of the holdout, so no rows are scored.").format(name=name)


def counts_test_gaps(note: str, data: TableSource) -> bool:
    """Whether a note only counts the test rows' missing predictors or responses."""
    messages = _TEST_IMPUTED, _TEST_UNSCORED
    return any(is_worded_as(note, message, _test_title(data)) for message in messages)


def _reading_notes(data: TableSource, test: DataTable) -> list[str]:
    """How the test table was read, where the training table has not overruled that."""
    sources = data.preparation.sources([v.name for v in (data.response, *data.predictors)])
    used, notes, strays = {*map(test.find, sources)}, list(test.notes), []
    for before, after in zip(test.variables, data.cleaned_test.variables, strict=True):
        if before.levels is None or before.levels == after.levels:
            continue
        if after.levels is None or len({*map(str.casefold, after.levels)}) == after.distinct:
            overruled = NOT_NUMBERS if after.levels is None else CASES_APART
            notes = [note for note in notes if not is_worded_as(note, overruled, before.name)]
        if after.levels is None and before in used and (words := stray_words(before)):
            strays.append(f"{before.name} ({quoted(words)})")
    if strays:
        message = _("Words among numbers count as missing: {names}.")
        notes.append(message.format(names=listing(strays, _MOST_NAMES)))
    return notes


def unseen_notes(data: TableSource, rows: Ints, unknown: Bools) -> Iterator[str]:
    """On the levels that no training row has. `unknown` marks the cells to impute in `rows`."""
    table, found = data.test_set.table if data.test_set else data.typed, []
    for predictor, is_unknown in zip(data.predictors, unknown.T, strict=True):
        if predictor.levels is not None and (column := table.find(predictor.name)):
            values = np.unique(column.values[rows[is_unknown]])
            if levels := list(map(column.cell_text, values[~np.isnan(values)])):
                found.append(f"{predictor.name} ({quoted(levels)})")
    if found:
        message = _("{name}: no training row has these levels, so they are imputed: {names}.")
        yield message.format(name=_test_title(data), names=listing(found, _MOST_NAMES))


def _test_title(data: TableSource) -> str:
    return data.test_set.title if data.test_set else _("Holdout")


def untrained_notes(classes: Sequence[str], train_y: Floats, test_y: Floats) -> Iterator[str]:
    """On the classes that only the test rows have, which no model can get right."""
    codes = np.setdiff1d(test_y[~np.isnan(test_y)], train_y) if classes else ()
    if counts := {classes[int(code)]: int((test_y == code).sum()) for code in codes}:
        message = _("These classes have test rows but no training row, so all are errors: {names}.")
        yield message.format(names=_counted(counts))


def _gap_counts(variables: Sequence[Variable], among: Bools) -> str:
    return _counted({each.name: missing.gaps(each, among) for each in variables})


def _counted(counts: Mapping[str, int]) -> str:
    """The names with a count above 0, the greatest first."""
    ranked = (+Counter(counts)).most_common()
    return listing([f"{name} ({count:,})" for name, count in ranked], _MOST_NAMES)
