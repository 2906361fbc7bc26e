"""Partial dependence: the mean prediction over the rows, as one predictor is set to each value."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.models.capabilities import prediction_cost
from learnscope.engine.models.predicting import in_blocks
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Progress, Task, as_subtask
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.nodes import only_values, with_jumps
from learnscope.engine.studies.regression.partners import Partner, partners
from learnscope.engine.studies.regression.profiles import Profile, heights_at, line_count, set_rows

NODES = 50
_MOST_ROWS, _MOST_ROWS_IF_WIDE, _WIDE = 1_000, 200, 40


@dataclass(frozen=True, eq=False)
class PartialDependence:
    """The `profiles` that are ready, by the predictor's place. Each is a mean over `rows_used`."""

    profiles: Mapping[int, Profile]
    rows_used: int


def partial_dependence(
    analysis: Analysis, order: Sequence[int], seed: int, lines_by: str = ""
) -> Generator[Progress | Callable[[], PartialDependence], None, PartialDependence]:
    """Of the predictors in these places. After each it yields a function for those so far."""
    profiles, rows_used = dict[int, Profile](), len(_sample(analysis, seed))
    partner_of = partners(analysis, lines_by)
    for done, place in enumerate(order):
        profiles[place] = yield from as_subtask(
            _profile(analysis, place, partner_of.get(place), seed), Progress(done, len(order))
        )
        yield partial(PartialDependence, dict(profiles), rows_used)
    return PartialDependence(profiles, rows_used)


def grid(analysis: Analysis, place: int) -> Floats:
    """Every level or every one of a few values, or else the middle 90 %, as in scikit-learn."""
    from scipy.stats.mstats import mquantiles

    if (only := only_values(analysis, place)) is not None:
        return only
    values = analysis.problem.train.raw[:, place]
    if len(distinct := np.unique(values)) < NODES:
        return distinct
    low, high = mquantiles(values, prob=(0.05, 0.95))
    if low == high:  # nearly all rows have one value
        low, high = distinct[0], distinct[-1]
    return with_jumps(analysis, place, np.linspace(low, high, NODES), analysis.problem.typical)


def _sample(analysis: Analysis, seed: int) -> Floats:
    raw = analysis.problem.train.raw
    most = _MOST_ROWS if raw.shape[1] <= _WIDE else _MOST_ROWS_IF_WIDE
    if len(raw) <= most:
        return raw
    return raw[np.random.default_rng([seed, 9]).choice(len(raw), most, replace=False)]


@cached_task
def _profile(analysis: Analysis, place: int, partner: Partner | None, seed: int) -> Task[Profile]:
    problem, rows, x = analysis.problem, _sample(analysis, seed), grid(analysis, place)
    count = line_count(partner) * len(x)

    def sums(block: slice) -> Floats:
        """Over a block of the pairs of a point and a row, shaped (classes or 1, lines × nodes)."""
        points, numbers = np.divmod(np.arange(block.start, block.stop), len(rows))
        heights = heights_at(analysis, set_rows(rows[numbers], place, x, partner, points))
        return np.array([np.bincount(points, each, count) for each in heights])

    cells = problem.rows.x.shape[1] + len(problem.classes)
    blocks = yield from in_blocks(sums, count * len(rows), prediction_cost(analysis.fit), cells)
    return Profile.through(analysis, place, x, np.sum(blocks, axis=0) / len(rows), partner)
