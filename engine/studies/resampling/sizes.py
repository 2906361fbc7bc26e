"""The limits that the rows set on the controls, found without fitting or encoding anything."""

from contextlib import suppress
from dataclasses import replace

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.source import Source
from learnscope.engine.evaluation import dependent_folds
from learnscope.engine.evaluation.splits import ResamplingScheme


def row_count(data: Source) -> int:
    """The number of rows to resample."""
    return data.without_test_table().training_size(0, 0)


def most_folds(scheme: ResamplingScheme, data: Source) -> int:
    """As many as there are rows, groups, or times after the first."""
    is_forward = scheme.method == "forward"
    most = row_count(data) - is_forward
    with suppress(InputError):  # the run reports it
        if (rows := data.dependent_rows) is not None:
            count = dependent_folds.most_forward_folds if is_forward else dependent_folds.most_folds
            # With nothing to split, fewer folds are no cure.
            most = found if (found := count(rows)) > 1 - is_forward else most
    return max(most, 2)


def min_training_size(scheme: ResamplingScheme, data: Source) -> int:
    """The rows that every training set has, with no more folds than are possible."""
    scheme = replace(scheme, folds=min(scheme.folds, most_folds(scheme, data)))
    with suppress(InputError):
        if (rows := data.dependent_rows) is not None:
            scheme = scheme.sized_for(rows)
    return scheme.min_training_size(row_count(data))
