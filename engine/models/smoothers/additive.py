"""An additive model: a smooth curve for each numeric predictor, and a shift for each level."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.models.smoothers.cubics import PiecewiseCubic
from learnscope.engine.models.smoothers.protocols import Smoother
from learnscope.engine.runtime.progress import Progress, Task

_TOLERANCE = 1e-8
_MOST_SWEEPS, _MOST_REMEMBERED, _MOST_REMEMBERED_CELLS = 300, 40, 10_000_000


@dataclass(frozen=True, eq=False)
class LinearPart:
    """Least squares on an intercept and all the columns. If they are aliased, the least slopes.

    `basis` (rows, rank) is orthonormal and spans the centred columns. `to_slopes` (columns, rank)
    takes its coefficients to theirs.
    """

    means: Floats
    basis: Floats
    to_slopes: Floats

    @classmethod
    def of(cls, x: Floats) -> "LinearPart":
        means, ranges = x.mean(axis=0), np.ptp(x, axis=0)
        scales = np.divide(1, ranges, out=np.zeros_like(ranges), where=ranges > 0)
        left, values, right = np.linalg.svd((x - means) * scales, full_matrices=False)
        real = values > 1e-7 * values.max(initial=0)
        return cls(means, left[:, real], scales[:, None] * right[real].T / values[real])

    def residuals(self, y: Floats) -> Floats:
        centred = y - y.mean()
        return centred - self.basis @ (centred @ self.basis)

    def slopes(self, y: Floats) -> Floats:
        return self.to_slopes @ ((y - y.mean()) @ self.basis)


@dataclass(frozen=True, eq=False)
class AdditiveFunction:
    """f(x) = `level` + (x − `means`) · `slopes` + Σ gⱼ(xⱼ), with the `curves` gⱼ by column."""

    level: float
    means: Floats
    slopes: Floats
    curves: Mapping[int, PiecewiseCubic]
    converged: bool = True

    def __call__(self, x: Floats) -> Floats:
        total = self.level + (x - self.means) @ self.slopes
        for column, curve in self.curves.items():
            total += curve(x[:, column])
        return total


def backfit(
    x: Floats, y: Floats, linear: LinearPart, smoothers: Mapping[int, Smoother]
) -> Task[AdditiveFunction]:
    """Each curve smooths what the others leave of y. `smoothers` are by column of x.

    Least squares fits all the straight parts at once, so a sweep updates only the bends.
    """
    rest, curves, converged = linear.residuals(y), dict[int, PiecewiseCubic](), True
    lines = {column: LinearPart.of(x[:, [column]]) for column in smoothers}
    # Residuals of the size of rounding errors have no bends to find.
    if smoothers and (unit := abs(rest).max()) > 1e-13 * abs(y).max():
        bends: Floats = np.zeros((len(smoothers), len(y)))
        mixing, rest = _AndersonMixing(bends.size), rest / unit
        for sweep in range(_MOST_SWEEPS):
            residuals, swept = linear.residuals(rest - bends.sum(axis=0)), np.empty_like(bends)
            for k, (column, smoother) in enumerate(smoothers.items()):
                yield Progress(sweep, _MOST_SWEEPS)
                swept[k] = lines[column].residuals(smoother.fitted(residuals + bends[k]))
                residuals += bends[k] - swept[k]
            change = (swept - bends).ravel()
            if converged := bool(np.linalg.norm(change) <= _TOLERANCE * np.linalg.norm(rest)):
                break
            bends = mixing.next(swept.ravel(), change).reshape(bends.shape)
        for bend, (column, smoother) in zip(swept, smoothers.items(), strict=True):
            yield Progress(1, 1)
            curves[column] = smoother.curve(unit * (residuals + bend))
            y = y - curves[column](x[:, column])
    return AdditiveFunction(float(y.mean()), linear.means, linear.slopes(y), curves, converged)


class _AndersonMixing:
    """Plain sweeps crawl where predictors are related, so each starts from a blend of the last few.

    The blend's weights sum to 1, and make the same blend of those sweeps' changes the shortest.
    """

    def __init__(self, size: int) -> None:
        depth = min(_MOST_REMEMBERED_CELLS // size, _MOST_REMEMBERED)
        self._results, self._changes = np.empty((2, depth, size))
        self._products, self._count = np.empty((depth, depth)), 0

    def next(self, result: Floats, change: Floats) -> Floats:
        depth = len(self._products)
        slot, used = self._count % depth, min(self._count + 1, depth)
        self._results[slot], self._changes[slot], self._count = result, change, self._count + 1
        self._products[slot, :used] = self._products[:used, slot] = self._changes[:used] @ change
        # The changes shrink by many orders of magnitude, so they are compared at one length.
        scales = self._products.diagonal()[:used] ** -0.5
        cosines = self._products[:used, :used] * np.outer(scales, scales)
        weights = scales * np.linalg.solve(cosines + 1e-12 * np.eye(used), scales)
        return weights / weights.sum() @ self._results[:used]
