"""Many refits of one GLM or least-squares fit at once, each with its own weights or responses."""

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.models.linear.results import GlmResults
from learnscope.engine.runtime.progress import Progress, Task

_MOST_STEPS = 12
_SETTLED = 1e-6  # a Newton step this small in η leaves an error of about its square
_LEAST_CURVATURE = 1e-5  # where the original fit has 1 in every direction


def orthonormal_columns(fit: GlmResults) -> Floats:
    """Z (rank, rows), which spans the fit's columns, with ZWZᵀ = I for its working weights."""
    return fit.root.T @ fit.columns


def refit_together(fit: GlmResults, basis: Floats, weights: Floats, y: Floats) -> Task[Floats]:
    """The coefficients (refits, p) of the fit's columns, for `weights` and `y` (refits, rows).

    Newton's method starts from the original fit, in its `orthonormal_columns`, where the normal
    equations lose no digits. Least squares takes one step. A refit that is nearly singular, or slow
    to settle, is NaN, and needs a solver of its own.
    """
    shifts, active = np.zeros((len(weights), len(basis))), np.arange(len(weights))
    is_done = np.zeros(len(weights), dtype=bool)
    residuals, variances = fit.residuals + (y - fit.y), fit.row_residuals.variances
    for iteration in range(_MOST_STEPS):
        yield Progress(iteration, _MOST_STEPS)
        steps = _newton_steps(basis, weights[active], residuals, variances)
        shifts[active] += steps
        if fit.is_least_squares:
            is_done[:] = True
            break
        moves = np.abs(steps @ basis).max(axis=1)
        is_done[active[moves < _SETTLED]] = True
        if not len(active := active[moves >= _SETTLED]):
            break
        eta = fit.eta + shifts[active] @ basis
        residuals, variances, _deviances = fit.predictor.family.row_residuals(y[active], eta)
    shifts[~is_done] = np.nan
    return fit.predictor.scaling.original(fit.predictor.solution[:, None] + fit.root @ shifts.T).T


@np.errstate(over="ignore", invalid="ignore")  # a step that went too far
def _newton_steps(
    basis: Floats, weights: Floats, residuals: Floats, variances: Floats | float
) -> Floats:
    """(ZWZᵀ)⁻¹Zw(y − μ), shaped (refits, rank), and NaN where it cannot be relied on."""
    curvatures = (basis * (weights * variances)[:, None]) @ basis.T
    scores = (weights * residuals) @ basis.T
    curvatures[~np.isfinite(curvatures).all(axis=(1, 2))] = 0
    sizes = np.linalg.eigvalsh(curvatures)
    is_sound = sizes[:, 0] > _LEAST_CURVATURE * np.maximum(sizes[:, -1], 1)
    steps = np.full(scores.shape, np.nan)
    steps[is_sound] = np.linalg.solve(curvatures[is_sound], scores[is_sound, :, None])[..., 0]
    return steps
