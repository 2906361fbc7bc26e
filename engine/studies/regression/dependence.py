"""Partial dependence: the mean prediction over the rows, as one predictor is set to each value."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.data.rows import Predictor
from learnscope.engine.models.capabilities import prediction_cost
from learnscope.engine.models.predicting import in_blocks
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Progress, Task, as_subtask
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.curves import Profile

NODES = 50
_MOST_ROWS, _MOST_ROWS_IF_WIDE, _WIDE = 1_000, 200, 40


@dataclass(frozen=True, eq=False)
class PartialDependence:
    """The `profiles` that are ready, by the predictor's place. Each is a mean over `rows_used`."""

    profiles: Mapping[int, Profile]
    rows_used: int


def partial_dependence(
    analysis: Analysis, order: Sequence[int], seed: int
) -> Generator[Progress | Callable[[], PartialDependence], None, PartialDependence]:
    """Of the predictors in these places. After each it yields a function for those so far."""
    profiles, rows_used = dict[int, Profile](), len(_sample(analysis, seed))
    for done, place in enumerate(order):
        profiles[place] = yield from as_subtask(
            _profile(analysis, place, seed), Progress(done, len(order))
        )
        yield partial(PartialDependence, dict(profiles), rows_used)
    return PartialDependence(profiles, rows_used)


def grid(predictor: Predictor, values: Floats) -> Floats:
    """Every level or every one of a few values, or else the middle 90 %, as in scikit-learn."""
    from scipy.stats.mstats import mquantiles

    if predictor.levels is not None:
        return np.arange(float(predictor.width))
    if len(distinct := np.unique(values)) < NODES:
        return distinct
    low, high = mquantiles(values, prob=(0.05, 0.95))
    if low == high:  # nearly all rows have one value
        low, high = distinct[0], distinct[-1]
    return np.linspace(low, high, NODES)


def _sample(analysis: Analysis, seed: int) -> Floats:
    raw = analysis.problem.train.raw
    most = _MOST_ROWS if raw.shape[1] <= _WIDE else _MOST_ROWS_IF_WIDE
    if len(raw) <= most:
        return raw
    return raw[np.random.default_rng([seed, 9]).choice(len(raw), most, replace=False)]


@cached_task
def _profile(analysis: Analysis, place: int, seed: int) -> Task[Profile]:
    problem, rows = analysis.problem, _sample(analysis, seed)
    x = grid(problem.predictors[place], problem.train.raw[:, place])

    def sums(block: slice) -> Floats:
        """Over a block of the pairs of a node and a row, shaped (classes or 1, nodes)."""
        nodes, numbers = np.divmod(np.arange(block.start, block.stop), len(rows))
        raw = rows[numbers]
        raw[:, place] = x[nodes]
        predicted = analysis.predict(raw)
        heights = predicted.by_class if problem.classes else predicted.values[None]
        return np.array([np.bincount(nodes, each, len(x)) for each in heights])

    cells = problem.rows.x.shape[1] + len(problem.classes)
    blocks = yield from in_blocks(sums, len(x) * len(rows), prediction_cost(analysis.fit), cells)
    return Profile.through(analysis, place, x, np.sum(blocks, axis=0) / len(rows))
