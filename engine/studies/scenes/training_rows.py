"""The rows that a study trains on, ready to be split into folds."""

import numpy as np

from learnscope.engine.data.problem import problem
from learnscope.engine.data.source import Source
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.table import TableScene


def without_held_out(whole: Scene, data: Source, holdout: float) -> ResamplingData:
    """The rows of `data`'s `whole` scene, less any that this holdout keeps for testing."""
    rows = whole.resampling_data
    if not isinstance(whole, TableScene) or data.has_test_table or not holdout:
        return rows
    training = problem(whole.data, whole.as_classes, holdout, whole.seed).train
    return rows.take(np.searchsorted(rows.numbers, 1 + training.numbers))
