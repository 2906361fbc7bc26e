"""Predictions for the Metrics tab in which no row is predicted by a fit that has seen it."""

from dataclasses import dataclass

from learnscope.engine.core.arrays import Ints
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.studies.base import LabelledPredictions


@dataclass(frozen=True, eq=False, kw_only=True)
class OutOfFold(LabelledPredictions):
    """`numbers` are the rows' places in their table, from 1. A row may come more than once."""

    numbers: Ints
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, about: str, pool: ResamplingData, rows: Ints, guess: Predictions, *notes: str
    ) -> "OutOfFold":
        """From one step's guess at these rows of the pool."""
        scores = None if guess.probabilities is None else guess.probabilities[:, 0]
        found = pool.y[rows], guess.values[0], pool.rows.classes, scores
        return cls(about, *found, numbers=pool.numbers[rows], notes=notes)
