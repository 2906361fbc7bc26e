"""Whether rows with missing predictors are dropped or imputed."""

from collections.abc import Iterable, Sequence

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.core.i18n import _
from learnscope.engine.data.tables.roles import holds_classes
from learnscope.engine.data.tables.table import Variable


def complete_rows(variables: Iterable[Variable], among: Bools) -> Bools:
    """Which of the rows `among` have a value in each of the variables."""
    for variable in variables:
        if variable.missing:
            among = among & ~np.isnan(variable.values)
    return among


def gaps(variable: Variable, among: Bools) -> int:
    """How many of these rows lack a value."""
    return int(np.count_nonzero(np.isnan(variable.values) & among)) if variable.missing else 0


def is_empty(variable: Variable, among: Bools) -> bool:
    if variable.missing and not np.isnan(variable.values[among.argmax()]) and among.any():
        return False  # the first row nearly always settles it
    return 0 < gaps(variable, among) == np.count_nonzero(among)


def lost_classes(response: Variable, known: Bools, complete: Bools) -> list[str]:
    """The classes that have rows, but no complete one."""
    if not holds_classes(response) or np.array_equal(known, complete):
        return []
    labels = response.as_categories
    before, after = (
        np.bincount(labels.values[rows].astype(int), minlength=labels.distinct)
        for rows in (known, complete)
    )
    return [labels.cell_text(int(code)) for code in np.flatnonzero((before > 0) & (after == 0))]


def can_drop(response: Variable, predictors: Sequence[Variable], known: Bools) -> bool:
    """Whether at least half of the `known` rows are complete, and every class keeps one."""
    complete = complete_rows(predictors, known)
    kept, rows = int(complete.sum()), int(known.sum())
    return kept == rows or (2 * kept >= rows and not lost_classes(response, known, complete))


def with_gap_level(levels: tuple[str, ...]) -> tuple[str, ...]:
    """The levels, and last a new one for missing cells."""
    name = _("(missing)")
    while name in levels:
        name = f"({name})"
    return (*levels, name)
