"""Piecewise cubic curves, given by their values and slopes at knots, and straight beyond them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.runtime.jit import kernel


@dataclass(frozen=True, eq=False)
class PiecewiseCubic:
    """Several curves for each of some training sets. A single fit is one curve for one set.

    `knots` (sets, knots) never fall, and the last exceeds the first. `coefficients` (sets, curves,
    2 × knots) hold the value and the slope at each knot in turn.
    """

    knots: Floats
    coefficients: Floats

    def at(self, x: Floats) -> Floats:
        """(curves, sets, points), for x shaped (sets, points), or (points,) if sets share it."""
        points = np.array(x, dtype=float, ndmin=2, order="C")
        values = np.empty((self.coefficients.shape[1], len(self.knots), points.shape[1]))
        _evaluate(self.knots, self.coefficients, points, values)
        return values

    def __call__(self, x: Floats) -> Floats:
        """The values (points,) of a single fit."""
        return self.at(x)[0, 0]


@dataclass(frozen=True, eq=False)
class CubicSets:
    """The fits to many training sets `x` and `y`. The `parts` hold a curve for each step."""

    parts: Sequence[PiecewiseCubic]
    x: Floats
    y: Floats

    def predict(self, x: Floats) -> Floats:
        values = [part.at(x) for part in self.parts]
        return values[0] if len(values) == 1 else np.concatenate(values)

    def training_mse(self) -> Floats:
        residuals = self.predict(self.x) - self.y
        return np.einsum("dsr,dsr->ds", residuals, residuals) / self.y.shape[1]


def hermite_basis(knots: Floats, x: Floats) -> csr_array:
    """The matrix (points, 2 × knots) from a curve's coefficients to its values at `x`."""
    firsts, weights = _hermite_weights(knots, np.array(x, dtype=float))
    columns, starts = (firsts[:, None] + np.arange(4)).ravel(), 4 * np.arange(len(x) + 1)
    return csr_array((weights.ravel(), columns, starts), shape=(len(x), 2 * len(knots)))


@kernel
def _hermite_weights(knots: Floats, x: Floats) -> tuple[Ints, Floats]:
    """For each point, the first of the four coefficients that it depends on, and their weights."""
    firsts, weights = np.empty(len(x), np.int64), np.zeros((len(x), 4))
    last, left = len(knots) - 1, 0
    for point in range(len(x)):
        at = x[point]
        if not at > knots[0]:
            firsts[point], weights[point, 0], weights[point, 1] = 0, 1.0, at - knots[0]
            continue
        if at >= knots[last]:
            firsts[point], weights[point, 2], weights[point, 3] = 2 * last - 2, 1, at - knots[last]
            continue
        # Points often come in order, so their interval is at or just after the one before.
        if at < knots[left] or at >= knots[min(left + 8, last)]:
            left = int(np.searchsorted(knots, at)) - 1
        while at >= knots[left + 1]:
            left += 1
        gap = knots[left + 1] - knots[left]
        t = (at - knots[left]) / gap
        firsts[point] = 2 * left
        weights[point, 0] = (1 + 2 * t) * (1 - t) * (1 - t)
        weights[point, 1] = gap * t * (1 - t) * (1 - t)
        weights[point, 2] = (3 - 2 * t) * t * t
        weights[point, 3] = -gap * t * t * (1 - t)
    return firsts, weights


@kernel
def _evaluate(knots: Floats, coefficients: Floats, x: Floats, values: Floats) -> None:
    for each in range(len(knots)):
        firsts, weights = _hermite_weights(knots[each], x[each % len(x)])
        for curve in range(len(values)):
            own, found = coefficients[each, curve], values[curve, each]
            for point in range(len(found)):
                # An unsigned index spares the check for a negative one.
                first, total = np.uint32(firsts[point]), 0.0
                for k in range(4):
                    total += weights[point, k] * own[first + np.uint32(k)]
                found[point] = total
