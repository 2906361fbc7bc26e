"""Permutation importance: the rise in held-out error when one predictor is shuffled."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.data.rows import Predictor
from learnscope.engine.models.ensembles.fitted import mean_loss
from learnscope.engine.models.predictions import Output
from learnscope.engine.runtime.progress import Progress, Task
from learnscope.engine.runtime.threads import parallel_map

SHUFFLES = 5
MOST_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class PermutationImportance:
    """`rises` is the error after shuffling minus that before, shaped (predictors, shuffles).

    It is measured on `rows_used` of the `rows` that `about` names. While it is being measured,
    `rises` covers only the first predictors.
    """

    predictors: Sequence[Predictor]
    of_classes: bool
    about: str
    rows: int
    rows_used: int
    rises: Floats


Measuring = Generator[Progress | Callable[[], PermutationImportance], None, PermutationImportance]
"""Yields progress, and after each predictor a function that gives the importance so far."""

PredictShuffled = Callable[[Floats, slice], Task[Output]]
"""Predicts `SHUFFLES` copies of the rows, one after another, in which these columns differ."""


def sampled_rows(y: Floats, random: np.random.Generator) -> Ints:
    """At most `MOST_ROWS` of those whose response is known."""
    return random.permutation(np.flatnonzero(~np.isnan(y)))[:MOST_ROWS]


@dataclass(frozen=True, eq=False)
class HeldOutRows:
    """A sample of the `total` rows that `about` names, with `x` shaped (rows, columns)."""

    predictors: Sequence[Predictor]
    x: Floats
    y: Floats
    about: str
    total: int

    def importance(
        self, unshuffled: Output, predict: PredictShuffled, random: np.random.Generator
    ) -> Measuring:
        """The error is an error rate if the predictions are labels, and else an MSE."""
        x, y, before = self.x, self.y, mean_loss(unshuffled, self.y)

        def rises_for(columns: slice, shuffles: Floats) -> Task[list[float]]:
            copies = np.tile(x, (SHUFFLES, 1))
            copies[:, columns] = shuffles
            predicted = yield from predict(copies, columns)
            return [mean_loss(part, y) - before for part in np.split(predicted, SHUFFLES)]

        def each_predictor() -> Iterator[Task[list[float]]]:
            # The columns of one categorical predictor are shuffled together.
            for start, stop in pairwise(accumulate(widths, initial=0)):
                shuffles = [random.permutation(x[:, start:stop]) for _shuffle in range(SHUFFLES)]
                yield rises_for(slice(start, stop), np.vstack(shuffles))

        widths = [predictor.width for predictor in self.predictors]
        rises, of_classes = np.empty((len(widths), SHUFFLES)), unshuffled.dtype == np.uint8
        whole = PermutationImportance(
            self.predictors, of_classes, self.about, self.total, len(y), rises
        )
        tasks = parallel_map(each_predictor(), len(widths), SHUFFLES * x.size, first_alone=False)
        for place, task in enumerate(tasks):
            rises[place] = yield from task
            yield partial(replace, whole, rises=rises[: place + 1])
        return whole
