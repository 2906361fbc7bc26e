"""Fitting to some rows and predicting others. Nothing is learnt from the rows to be predicted."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.data.problem import Part, fill_values, filled
from learnscope.engine.data.rows import Rows, encode
from learnscope.engine.models.base import Model, Steps
from learnscope.engine.models.predicting import cost_along, each_step_fitted, in_blocks
from learnscope.engine.runtime.progress import Stage


@dataclass(frozen=True, eq=False)
class Pool:
    """All the rows. Where values are to be imputed, `gappy` has them still missing.

    `numbers` are the rows' places in their table, from 1.
    """

    rows: Rows
    numbers: Ints
    gappy: Part | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def y(self) -> Floats:
        return self.rows.y.astype(float)

    def take(self, rows: Ints) -> "Pool":
        gappy = None if self.gappy is None else self.gappy.take(rows)
        return Pool(self.rows.take(rows), self.numbers[rows], gappy)

    def divided(self, train: Ints, test: Ints) -> tuple[Rows, Rows]:
        if self.gappy is None:
            return self.rows.take(train), self.rows.take(test)
        predictors = self.rows.predictors
        fill = fill_values(predictors, self.gappy.raw[train])
        first, second = (
            replace(
                self.rows.take(rows), x=encode(predictors, filled(self.gappy.take(rows), fill).raw)
            )
            for rows in (train, test)
        )
        return first, second


@dataclass(frozen=True, eq=False)
class Guess:
    """Labels or numbers, shaped (steps, rows), and any `scores`, shaped (classes, steps, rows)."""

    values: Floats
    scores: Floats | None = None

    @classmethod
    def joined(cls, guesses: "list[Guess]") -> "Guess":
        scores = [guess.scores for guess in guesses if guess.scores is not None]
        values = np.hstack([guess.values for guess in guesses])
        return cls(values, np.concatenate(scores, axis=2) if len(scores) == len(guesses) else None)


def refit(
    pool: Pool, model: Model, steps: Steps, train: Ints, test: Ints, with_scores: bool = True
) -> Stage[Guess]:
    training, testing = pool.divided(train, test)
    fit = yield from model.at(steps[-1]).fitting(training)
    yield from each_step_fitted(model, fit, training, steps)

    def guess(part: slice) -> Guess:
        if testing.classes:
            votes = fit.classify(testing.x[part], steps)
            return Guess(votes.winner.astype(float), votes.shares if with_scores else None)
        exposure = testing.exposure if model.takes_exposure else None
        return Guess(
            fit.predict(testing.x[part], steps) * (1 if exposure is None else exposure[part])
        )

    if len(test) == 1:
        return guess(slice(1))
    cells = testing.x.shape[1] + len(steps) * len(testing.classes or [0])
    guesses = yield from in_blocks(guess, len(test), cost_along(model, fit, steps), cells)
    return guesses[0] if len(guesses) == 1 else Guess.joined(guesses)
