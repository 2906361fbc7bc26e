"""Any choice of data as a pool of rows to resample, and as a scene to draw a fit in."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.data.problem import Problem, problem, unsplit
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables import roles
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.evaluation.splits import Split
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.study import scene_of
from learnscope.engine.studies.scenes.table import TableScene, choose_axes

# A level with more rows is as good as certain to be among the training rows.
_RARE, _SPLITS_CHECKED = 20, 1_000


class _NumericScene(TableScene):
    """Its response is a number, even if it has only two values."""

    @cached_property
    def problem(self) -> Problem:
        return problem(self.data, False, self.holdout, self.seed)


@cached
def whole_scene(data: Source, seed: int, as_classes: bool) -> Scene:
    """Resampling makes its own test rows, so a test table has no part in it."""
    if not isinstance(data, TableSource):
        return scene_of(data, seed)
    data = data.changed({"test": None})
    if as_classes:
        return scene_of(data, seed)
    return _NumericScene(seed, data, 0, choose_axes(data, "", "")[:1])


@cached
def pool_of(scene: Scene) -> ResamplingData:
    """The rows of a scene that holds none out."""
    rows = scene.training
    if not isinstance(scene, TableScene):
        return ResamplingData(rows, 1 + np.arange(len(rows)))
    part = unsplit(scene.data, bool(rows.classes)).train
    unimputed = part if np.isnan(part.raw).any() else None
    return ResamplingData(replace(rows, exposure=part.exposure), 1 + part.numbers, unimputed)


def positive_of(data: Source, classes: Sequence[str], labels: Floats) -> int | None:
    """The positive class, or None where measures are averaged over all the classes.

    A table has it from its whole response. Other data has it from the `labels`.
    """
    if not classes:
        return None
    if isinstance(data, TableSource):
        if roles.is_averaged(len(classes), data.positive):
            return None
        return roles.positive_class(classes, data.response, data.positive)
    # A canvas has three classes to draw with, of which the user may take two.
    used, codes = np.unique(labels.astype(int), return_inverse=True)
    if roles.is_averaged(len(used), ""):
        return None
    return int(used[roles.find_positive([classes[k] for k in used], codes)])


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
