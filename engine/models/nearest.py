"""Finding the nearest training rows, in order of distance."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.i18n import N_

METRICS = {"euclidean": N_("Euclidean"), "manhattan": N_("Manhattan"), "chebyshev": N_("Chebyshev")}
NORMS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": np.inf}


def nearest(training: Floats, queries: Floats, metric: str, depth: int) -> tuple[Floats, Ints]:
    """The distances and rows of each query's `depth` nearest, both shaped (queries, depth)."""
    keys = _separations(training, queries, metric).view(np.int64)
    # Floats that are not negative sort as their bits do. With the row number in the lowest bits,
    # far below the tolerance for ties, a plain sort does an argsort's work four times as fast.
    low_bits = (1 << (len(training) - 1).bit_length()) - 1
    keys &= ~low_bits
    keys |= np.arange(len(training))
    if depth < len(training) // 2:
        keys.partition(depth - 1, axis=1)
        keys = keys[:, :depth].copy()
    keys.sort(axis=1)
    keys = keys[:, :depth]
    rows = keys & low_bits
    distances = (keys ^ rows).view(np.float64)
    return (np.sqrt(distances, out=distances) if metric == "euclidean" else distances), rows


def _separations(training: Floats, queries: Floats, metric: str) -> Floats:
    """All distances, squared if Euclidean. Taking differences first keeps ties and zeros exact."""
    size = np.square if metric == "euclidean" else np.abs
    combine = np.maximum if metric == "chebyshev" else np.add
    total = np.zeros((len(queries), len(training)))
    gaps = np.empty_like(total)
    for query, column in zip(queries.T, np.ascontiguousarray(training.T), strict=True):
        np.subtract(query[:, None], column, out=gaps)
        combine(total, size(gaps, out=gaps), out=total)
    return total
