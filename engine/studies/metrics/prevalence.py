"""The share of positive cases in some data, which is where the Prevalence slider rests.

It is rounded to two digits, since the rows that are measured may be only a part of the data.
"""

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.rows import MOST_CLASSES
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables import roles
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.scenes.factory import scene_of


@cached
def prevalence_in(data: Source, seed: int) -> float | None:
    """That of a table's response, of a population, or of points placed by hand."""
    if isinstance(data, TableSource):
        return prevalence_of(data.response, data.positive)
    if data.has_population:
        return 1 / data.class_count  # its classes are equally likely
    rows = scene_of(data, seed).training
    if not len(rows):
        return None
    return _rounded(np.mean(rows.y == data.positive_class(rows.classes, rows.y)))


@cached
def prevalence_of(actual: Variable, positive: str) -> float | None:
    """That of a column of classes, where `positive` is the class asked for, if any."""
    if not 2 <= actual.distinct <= MOST_CLASSES:
        return None
    column = actual.as_categories
    try:
        index = roles.positive_class(column.levels or (), actual, positive)
    except InputError:  # no class has that name, which the run reports
        return None
    return _rounded(np.mean(column.values[~np.isnan(column.values)] == index))


def _rounded(share: float) -> float:
    return float(f"{share:.2g}")
