"""Bootstrap samples, which bagging and the bootstrap estimates of error draw alike."""

from collections.abc import Iterator

import numpy as np

from learnscope.engine.core.arrays import Ints


def bootstrap_draws(rows: int, seed: int, first: int = 0) -> Iterator[Ints]:
    """How often each row is drawn, shaped (rows,), for each sample from the `first` on."""
    random = np.random.Generator(np.random.PCG64([seed, 5]).advance(first * rows))
    while True:
        yield np.bincount((random.random(rows) * rows).astype(np.intp), minlength=rows)
