"""Many refits of one GLM or least-squares fit at once, each with its own weights or responses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.models.linear.results import GlmResults
from learnscope.engine.runtime.progress import Progress, Task

_MOST_STEPS = 12
_SETTLED = 1e-6  # a Newton step this small in η leaves an error of about its square
_LEAST_CURVATURE = 1e-5  # where the original fit has 1 in every direction
_MOST_PRODUCTS = 500_000


@dataclass(frozen=True, eq=False)
class Reweighting:
    """Newton's method, started from a `fit` that converged. Least squares takes one step.

    It works in the columns Z that are orthonormal for that fit, where the normal equations of a
    similar fit lose no digits.
    """

    fit: GlmResults

    def refits(self, weights: Floats, y: Floats | None = None) -> Task[Floats]:
        """The coefficients (refits, p) of the fit's columns, for `weights` and `y` (refits, rows).

        A refit that is nearly singular, or slow to settle, is NaN, and needs a solver of its own.
        """
        fit, active = self.fit, np.arange(len(weights))
        residuals = fit.residuals if y is None else fit.residuals + (y - fit.y)
        variances = weights if fit.is_least_squares else weights * fit.row_residuals.variances
        shifts = steps = self._steps(variances, weights * residuals)
        for iteration in range(0 if fit.is_least_squares else _MOST_STEPS):
            yield Progress(iteration, _MOST_STEPS)
            if not len(active := active[np.abs(steps @ self._basis).max(axis=1) >= _SETTLED]):
                break
            eta = fit.eta + shifts[active] @ self._basis
            rows = fit.predictor.family.row_residuals(fit.y if y is None else y[active], eta)
            with np.errstate(over="ignore", invalid="ignore"):  # after a step that went too far
                steps = self._steps(
                    weights[active] * rows.variances, weights[active] * rows.residuals
                )
            shifts[active] += steps
        if not fit.is_least_squares:
            shifts[active] = np.nan
        solutions = fit.predictor.solution[:, None] + fit.root @ shifts.T
        return fit.predictor.scaling.original(solutions).T

    @cached_property
    def _basis(self) -> Floats:
        """Z, shaped (rank, rows)."""
        return self.fit.root.T @ self.fit.columns

    @cached_property
    def _products(self) -> Floats | None:
        """The products (rows, rank²) of all pairs of columns, if they take little room."""
        basis = self._basis
        if basis.size * len(basis) > _MOST_PRODUCTS:
            return None
        return (basis[:, None] * basis).reshape(-1, basis.shape[1]).T

    def _steps(self, variances: Floats, residuals: Floats) -> Floats:
        """(ZVZᵀ)⁻¹Zr (refits, rank), for weighted V and r. NaN where it cannot be relied on."""
        basis = self._basis
        if self._products is None:
            curvatures = (basis * variances[:, None]) @ basis.T
        else:
            curvatures = (variances @ self._products).reshape(-1, len(basis), len(basis))
        curvatures[~np.isfinite(curvatures).all(axis=(1, 2))] = 0
        sizes, scores = np.linalg.eigvalsh(curvatures), residuals @ basis.T
        is_sound = sizes[:, 0] > _LEAST_CURVATURE * np.maximum(sizes[:, -1], 1)
        steps = np.full(scores.shape, np.nan)
        steps[is_sound] = np.linalg.solve(curvatures[is_sound], scores[is_sound, :, None])[..., 0]
        return steps
