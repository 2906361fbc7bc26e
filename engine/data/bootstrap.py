"""Bootstrap samples, which bagging and the bootstrap estimates of error draw alike."""

from collections.abc import Iterator

import numpy as np

from learnscope.engine.core.arrays import Ints


def bootstrap_draws(rows: int, seed: int, first: int = 0) -> Iterator[Ints]:
    """How often each row is drawn, shaped (rows,), for each sample from the `first` on."""
    random = _stream(rows, seed, first)
    while True:
        yield np.bincount((random.random(rows) * rows).astype(np.intp), minlength=rows)


def bootstrap_block(rows: int, seed: int, first: int, count: int) -> Ints:
    """The next `count` of `bootstrap_draws` at once, shaped (count, rows)."""
    uniforms = _stream(rows, seed, first).random((count, rows))
    drawn = np.multiply(uniforms, rows, out=uniforms).astype(np.intp)
    drawn += np.arange(count)[:, None] * rows
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(count, rows)


def _stream(rows: int, seed: int, first: int) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64([seed, 5]).advance(first * rows))
