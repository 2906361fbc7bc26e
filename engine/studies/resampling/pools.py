"""Any choice of data as a pool of rows to resample, and as a scene to draw a fit in."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from engine.cache import cached
from engine.data import roles
from engine.data.problem import unsplit
from engine.data.source import Source
from engine.data.tabular import TableData
from engine.evaluation.folds import Pool
from engine.evaluation.splits import Split
from engine.i18n import _
from engine.studies.scenes.base import Scene
from engine.studies.scenes.study import has_classes, scene_of

# A level with more rows is as good as certain to be among the training rows.
_RARE, _SPLITS_CHECKED = 20, 1_000


@cached
def whole_scene(data: Source, seed: int) -> Scene:
    """Resampling makes its own test rows, so a test table has no part in it."""
    return scene_of(data.changed({"test": None}) if isinstance(data, TableData) else data, seed)


@cached
def pool_of(data: Source, seed: int) -> Pool:
    rows, numbers, gappy = whole_scene(data, seed).training, None, None
    if isinstance(data, TableData):
        part = unsplit(data, has_classes(data)).train
        rows, numbers = replace(rows, exposure=part.exposure), part.numbers
        gappy = part if np.isnan(part.raw).any() else None
    positive = 0
    if rows.classes:
        positive = roles.find_positive(rows.classes, rows.y, getattr(data, "positive", ""))
    return Pool(rows, 1 + (np.arange(len(rows)) if numbers is None else numbers), positive, gappy)


def unseen_levels(pool: Pool, splits: Iterable[Split]) -> list[str]:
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
