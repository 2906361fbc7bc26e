"""Fitting to some rows and predicting others. Nothing is learnt from the rows to be predicted."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.problem import Part, fill_values, filled
from engine.data.rows import Rows, encode
from engine.models.base import Model, Steps
from engine.models.capabilities import work_of
from engine.progress import Progress, Stage, blocks, reporting


@dataclass(frozen=True, eq=False)
class Pool:
    """All the rows. Where values are to be imputed, `gappy` has them still missing.

    `numbers` are the rows' places in their table, from 1.
    """

    rows: Rows
    numbers: Ints
    positive: int = 0
    gappy: Part | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def y(self) -> Floats:
        return self.rows.y.astype(float)

    def take(self, rows: Ints) -> "Pool":
        gappy = None if self.gappy is None else self.gappy.take(rows)
        return Pool(self.rows.take(rows), self.numbers[rows], self.positive, gappy)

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
    """Labels or numbers, and the positive class's scores, both shaped (steps, rows)."""

    values: Floats
    scores: Floats | None = None

    @classmethod
    def joined(cls, guesses: "list[Guess]") -> "Guess":
        scores = [guess.scores for guess in guesses if guess.scores is not None]
        values = np.hstack([guess.values for guess in guesses])
        return cls(values, np.hstack(scores) if len(scores) == len(guesses) else None)


def guess(model: Model, fit: Any, rows: Rows, steps: Steps, positive: int) -> Guess:
    if rows.classes:
        votes = fit.classify(rows.x, steps)
        return Guess(votes.winner.astype(float), votes.shares[positive])
    is_rate = model.takes_exposure and rows.exposure is not None
    return Guess(fit.predict(rows.x, steps) * (rows.exposure if is_rate else 1))


def refit(
    pool: Pool, model: Model, steps: Steps, train: Ints, test: Ints, progress: Progress
) -> Stage[Guess]:
    """However long it takes, it reports the same `progress`."""
    training, testing = pool.divided(train, test)
    fit = yield from reporting(model.at(steps[-1]).fitting(training), progress)
    size = len(test) if len(test) <= 256 else max(int(2e6 / (work_of(fit) + len(steps))), 256)
    guesses = []
    for block in blocks(len(test), size):
        part = testing if size >= len(test) else testing.take(np.arange(block.start, block.stop))
        guesses.append(guess(model, fit, part, steps, pool.positive))
        yield progress
    return guesses[0] if len(guesses) == 1 else Guess.joined(guesses)
