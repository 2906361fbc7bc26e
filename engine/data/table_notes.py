"""What every tab says of a table. The notes that change the answer come first."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.problem import Problem
from learnscope.engine.data.row_notes import counts_test_gaps, dropped_training_note, left_out_note
from learnscope.engine.data.split_notes import holdout_notes
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables import missing, missing_codes
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.results.result import Note


def table_notes(data: TableSource, problem: Problem) -> list[Note]:
    """For a tab that fits a model to the table."""
    used = [*{each.name: each for each in (*data.always_required, *data.predictors)}.values()]
    notes = list(_row_notes(data, problem))
    notes += holdout_notes(data, problem)
    notes += _baseline_notes(data, problem)
    return [*notes, *column_notes(data, used), *_response_notes(data)]


def data_tab_notes(data: TableSource) -> list[Note]:
    """For the tab that shows the table itself: on all columns, and on how the file was read."""
    notes = [Note(text, is_warning=True) for text in data.preparation_notes]
    notes += column_notes(data, data.typed.variables)
    if len(data.table) and (left_out := left_out_note(data)):
        notes.append(Note(left_out, is_warning=True))
    notes += [*_response_notes(data), *map(Note, data.table.details)]
    if data.origin and (how := data.origin.description()):
        notes.append(Note(how, {_("Preview and change…"): "reread"}))
    if data.credit:
        notes.append(Note(_("Source: {credit}").format(credit=_(data.credit))))
    return notes


def column_notes(data: TableSource, used: Sequence[Variable]) -> list[Note]:
    """How the file, and these columns of it, were understood."""
    names = [each.name for each in used]
    # A derived column carries the codes of its sources.
    sources = names if {*names} <= data.table.by_name.keys() else list(data.table.by_name)
    return [
        *_code_notes(data, sources),
        *_suspicion_notes(data, sources),
        *_class_name_notes(data, names),
        *(Note(text, is_warning=True) for text in data.table.notes),
    ]


def _row_notes(data: TableSource, problem: Problem) -> Iterator[Note]:
    """The gaps of test rows that have no response change no score, so they are mere remarks."""
    is_unscored = problem.test is not None and bool(np.isnan(problem.test.y).all())
    dropped = dropped_training_note(data) if problem.notes else ""
    for text in problem.notes:
        if text == dropped and _imputing_saves_rows(data):
            yield Note(text, {_("Impute instead"): {"data.missing": "impute"}}, is_warning=True)
        else:
            yield Note(text, is_warning=not (is_unscored and counts_test_gaps(text, data)))


def _imputing_saves_rows(data: TableSource) -> bool:
    known = data.labelled_rows
    return not data.imputes and any(missing.gaps(each, known) for each in data.predictors)


def _code_notes(data: TableSource, names: Sequence[str]) -> Iterator[Note]:
    named: list[str] = []
    detected: list[str] = []
    own = missing_codes.codes_of(data.with_numbers, data.missing_codes, detect=False)
    for name in names:
        raw = data.with_numbers.by_name[name]
        between = missing_codes.without_codes(raw, own[name])
        named += _blanked(raw, between)
        detected += _blanked(between, data.cleaned.by_name[name])
    text = _("Taken as missing: {codes}.")
    if detected:
        keep = {_("Keep as numbers"): {"data.detect_codes": False}}
        yield Note(text.format(codes=listing(detected, 4)), keep, is_warning=True)
    if named:
        yield Note(text.format(codes=listing(named, 4)), is_warning=True)


def _blanked(before: Variable, after: Variable) -> list[str]:
    codes = "/".join(missing_codes.codes_found(before, after))
    return [f"{before.name} = {codes} ({after.missing - before.missing:,})"] if codes else []


def _suspicion_notes(data: TableSource, names: Sequence[str]) -> Iterator[Note]:
    entries, found = [], []
    tables = [("", data.cleaned)]
    if data.test:
        tables.append((f"{data.test.title}: ", data.cleaned_test))
    for (prefix, table), name in product(tables, names):
        if (variable := table.find(name)) and (code := missing_codes.suspicious_code(variable)):
            count = np.count_nonzero(variable.values == float(code))
            entries.append(f"{name}={code}")
            found.append(f"{prefix}{name} = {code} ({count:,})")
    if entries:
        text = _("Far above the rest, and perhaps a code for a missing value: {codes}.")
        codes = (*data.missing_codes, *dict.fromkeys(entries))
        action = {_("Treat as missing"): {"data.missing_codes": codes}}
        yield Note(text.format(codes=listing(found, 4)), action, is_warning=True)


def _class_name_notes(data: TableSource, names: Sequence[str]) -> Iterator[Note]:
    if guessed := [name for name in data.named_as_classes if name in names]:
        text = _("Taken as classes, by the name and the few whole values: {names}.")
        undo = {_("Treat as numbers"): {"data.numeric": (*data.numeric, *guessed)}}
        yield Note(text.format(names=listing(guessed)), undo, is_warning=True)


def _baseline_notes(data: TableSource, problem: Problem) -> Iterator[Note]:
    for each in problem.predictors:
        if (chosen := data.baselines.get(each.name)) and each.levels and chosen not in each.levels:
            text = _("No row of “{name}” is “{chosen}” any more, so its baseline is “{level}”.")
            level = each.levels[0]
            yield Note(text.format(name=each.name, chosen=chosen, level=level), is_warning=True)


def _response_notes(data: TableSource) -> Iterator[Note]:
    name = data.response.name
    is_settled = data.exposure or name in data.numeric
    if not is_settled and (offer := data.actions_for_classes()):
        text = _("The response “{name}” has a few whole values, and is taken as a number.")
        yield Note(text.format(name=name), offer)
    if name in data.baselines:
        text = _("A baseline does not apply to the response “{name}”. Choose its positive class.")
        yield Note(text.format(name=name))
