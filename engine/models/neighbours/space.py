"""Points, and the way that distance to them is measured."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import N_

METRICS = {"euclidean": N_("Euclidean"), "manhattan": N_("Manhattan"), "chebyshev": N_("Chebyshev")}
NORMS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": np.inf}


@dataclass(frozen=True, eq=False)
class Space:
    """Points shaped (points, columns), where a column's differences are divided by its `units`."""

    points: Floats
    units: Floats
    metric: str

    def distances(self, queries: Floats, points: Ints) -> Floats:
        """From each query to its own point. Subtracting first keeps ties and zeros exact."""
        gaps = (queries - self.points[points]) / self.units
        return np.linalg.norm(gaps, NORMS[self.metric], axis=1)

    def scaled(self, x: Floats) -> Floats:
        """Coordinates in units, from the middle of the points, where rounding is least."""
        centred = np.subtract(x, self._middle, order="C", dtype=np.float64)
        return np.divide(centred, self.units, out=centred)

    @cached_property
    def _middle(self) -> Floats:
        sample = self.points[:: len(self.points) // 64 + 1]
        return np.sort(sample, axis=0)[len(sample) // 2]


def squared_lengths(x: Floats) -> Floats:
    """|x|² for each row."""
    return np.einsum("ij,ij->i", x, x)


def query_factors(queries: Floats) -> Floats:
    """Times `point_factors`, these give every |q − x|² as |q|² − 2q·x + |x|²."""
    return np.column_stack([-2 * queries, squared_lengths(queries), np.ones(len(queries))])


def point_factors(points: Floats) -> Floats:
    """The columns (x, 1, |x|²), shaped (columns + 2, points)."""
    return np.vstack([points.T, np.ones(len(points)), squared_lengths(points)])
