"""An estimate of test error, as cross-validation and the bootstrap both give it."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.runtime.progress import Progress


@dataclass(frozen=True, eq=False)
class Estimate:
    """A measure's estimated value on new rows, at each step of a model's path.

    `value`, its `sd` over the splits and the `training` score are shaped (steps,), and `scores`
    (splits, steps). `predictions` are the out-of-fold ones in the order they were made, and `rows`
    and `splits` give the row and the split of each. If the estimate `is_pooled`, some split had no
    score, so `value` is the measure of all the predictions together. `bootstrap` holds every
    bootstrap estimator's value by its name. `seconds` is the processor time of the splits' fits and
    predictions, and the one part that differs from run to run.
    """

    value: Floats
    sd: Floats
    training: Floats
    scores: Floats
    rows: Ints
    splits: Ints
    predictions: Predictions
    is_pooled: bool = False
    bootstrap: dict[str, Floats] = field(default_factory=dict)
    seconds: float = np.nan

    @classmethod
    def empty(cls) -> "Estimate":
        """The estimate for one step, before any split has been scored."""
        unknown, none = np.full(1, np.nan), np.empty(0, dtype=int)
        return cls(
            unknown, unknown, unknown, np.empty((0, 1)), none, none, Predictions(np.empty((1, 0)))
        )


EstimateTask = Generator[Progress | Callable[[], Estimate], None, Estimate]
"""A task that also yields, after each split, a function that gives the estimate so far."""


def sd_over_splits(scores: Floats) -> Floats:
    """The sample SD of each column of `scores` (splits, steps), or NaN from a single split."""
    return scores.std(axis=0, ddof=1) if len(scores) > 1 else np.full(scores.shape[1], np.nan)
