"""Any choice of data as a pool of rows to resample, and as a scene to draw a fit in."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.evaluation.splits import Split

# A level with more rows is as good as certain to be among the training rows.
_RARE, _SPLITS_CHECKED = 20, 1_000


def unseen_levels(pool: ResamplingData, splits: Iterable[Split]) -> list[str]:
    """A note if some split tests on a level that it never trained on."""
    start, rare = 0, []
    for predictor in pool.rows.predictors:
        for column, level in enumerate(predictor.levels or (), start):
            rows = np.flatnonzero(pool.rows.x[:, column])
            rare += [(predictor.name, level, rows)] if 0 < len(rows) <= _RARE else []
        start += predictor.width
    for split in islice(splits, _SPLITS_CHECKED if rare else 0):
        for name, level, rows in rare:
            if not split.draws[rows].any():
                text = _(
                    "Some splits test on “{name}” = “{level}” without having trained on it. "
                    "It has no effect of its own there."
                )
                return [text.format(name=name, level=level)]
    return []
