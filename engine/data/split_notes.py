"""What the tabs that split a table say of its groups, its times and its repeated rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.data.problem import Problem
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource, TestRows
from learnscope.engine.results.result import Note


def with_split_notes(notes: Sequence[Note], data: Source) -> list[Note]:
    """A tab's notes, and any that they lack on splitting the rows into folds."""
    due = [*_copy_notes(data), *_group_notes(data)] if isinstance(data, TableSource) else []
    return [*(note for note in due if note not in notes), *notes]


def _copy_notes(data: TableSource) -> list[Note]:
    if not (count := data.copies_apart):
        return []
    text = _(
        "{count:,} of {rows:,} rows repeat exactly, which is unlikely by chance. A model that is "
        "tested on copies of its training rows looks better than it is."
    )
    text = text.format(count=count, rows=np.count_nonzero(data.usable_rows))
    return [Note(text, {_("Keep copies together"): {"data.group_copies": True}}, is_warning=True)]


def _group_notes(data: TableSource) -> list[Note]:
    if (rows := data.dependent_rows) is None or rows.groups is None:
        return []
    if data.group:
        text = _("Splits keep the rows of each “{name}” together: {count:,} groups.")
    else:
        text = _("Splits keep copies together: {count:,} different rows.")
    return [Note(text.format(name=data.group, count=rows.groups.max() + 1))]


def independence_notes(data: TableSource, problem: Problem) -> Iterator[Note]:
    """For a fit with the usual standard errors, which know nothing of groups."""
    groups = problem.train.groups
    if data.group and groups is not None and len(np.unique(groups)) < len(groups):
        text = _(
            "The usual p-values and intervals take the rows as independent, but those of one "
            "“{name}” may be alike. The bootstrap draws whole groups."
        )
        yield Note(text.format(name=data.group), is_warning=True)


def holdout_notes(data: TableSource, problem: Problem) -> Iterator[Note]:
    """On the problem's test rows, whether they were held out or given."""
    if data.test_set:
        yield from _given_test_notes(data, data.test_set, problem)
    elif (test := problem.test) is not None:
        yield from _copy_notes(data)
        yield from _group_notes(data)
        if test.times is not None:
            text = _("The holdout is the latest rows: “{name}” is {time} or later.")
            yield Note(
                text.format(name=data.time, time=data.time_column.cell_text(test.times.min()))
            )
        if unused := np.count_nonzero(data.usable_rows) - len(problem.train) - len(test):
            text = _("Unused: {count:,} later rows of groups that are in training.")
            yield Note(text.format(count=unused), is_warning=True)


def _given_test_notes(data: TableSource, test: TestRows, problem: Problem) -> Iterator[Note]:
    """The user chose these test rows, so they stay as they are, even if that flatters a model."""
    if not data.has_labelled_test:
        return
    if data.group and (column := test.table.find(data.group)):
        own = data.typed.by_name[data.group].as_categories
        groups = column.in_levels(own.levels or ()).values[test.rows]
        if count := np.count_nonzero(np.isin(groups, own.values[problem.train.numbers])):
            text = _("{name}: {count:,} rows share their “{group}” with training rows.")
            yield Note(text.format(name=test.title, count=count, group=data.group), is_warning=True)
    if (times := problem.train.times) is not None and (column := test.table.find(data.time)):
        is_early = column.as_numbers.values[test.rows] <= times.max()
        if count := np.count_nonzero(is_early):
            text = _("{name}: {count:,} rows are no later than the last training row.")
            yield Note(text.format(name=test.title, count=count), is_warning=True)
