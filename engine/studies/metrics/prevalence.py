"""The share of positive cases in some data, which is where the Prevalence slider rests.

It is rounded to two digits, since the rows that are measured may be only a part of the data.
"""

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.core.errors import InputError
from learnscope.engine.data.rows import MOST_CLASSES
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables import roles
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.metrics.columns import PredictionColumns
from learnscope.engine.studies.scenes.factory import scene_of


@cached
def prevalence_in(data: Source, seed: int) -> float | None:
    """That of a table's response, of a population, or of points placed by hand."""
    if isinstance(data, TableSource):
        return _share(data.response, data.usable_rows, data.positive)
    if data.has_population:
        return 1 / data.class_count  # its classes are equally likely
    rows = scene_of(data, seed).training
    if not len(rows):
        return None
    return _rounded(np.mean(rows.y == data.positive_class(rows.classes, rows.y)))


@cached
def prevalence_of(data: TableSource, columns: PredictionColumns) -> float | None:
    """That of the rows whose predictions can be judged."""
    return _share(columns.actual, columns.judged_rows(data), data.positive)


def _share(actual: Variable, among: Bools, positive: str) -> float | None:
    """`among` have a class each, and `positive` is the class asked for, if any."""
    if not 2 <= actual.distinct <= MOST_CLASSES or not among.any():
        return None
    column = actual.as_categories
    try:
        index = roles.positive_class(column.levels or (), actual, positive)
    except InputError:  # no class has that name, which the run reports
        return None
    return _rounded(np.mean(column.values[among] == index))


def _rounded(share: float) -> float:
    return float(f"{share:.2g}")
