"""Ridge regression for any number of penalties, from one singular value decomposition."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import svd

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.models.linear.factorisation import qr_triangle, rounding
from learnscope.engine.models.linear.scaling import ScaledColumns, Scaling, check_response


@dataclass(frozen=True, eq=False)
class RidgePath:
    """Minimises Σ w (y − β₀ − zβ)² + λ‖β‖², where z has weighted mean 0 and variance 1.

    A constant column gets 0. At λ = 0 this is the least-squares solution with the least ‖β‖.
    """

    scaling: Scaling
    mean: float
    directions: Floats
    """(components, p): the right singular vectors, as coefficients of the scaled columns."""
    singular_values: Floats
    effects: Floats

    def coefficients(self, penalties: Floats) -> Floats:
        """(penalties, p), on the original scale."""
        return self.scaling.original(self._solutions(penalties).T).T

    def predict(self, x: Floats, penalties: Floats) -> Floats:
        """(penalties, rows)."""
        return self._solutions(penalties) @ self.scaling.columns(x)

    def _shrinkage(self, penalties: Floats) -> Floats:
        penalties = np.asarray(penalties, dtype=float)
        if not (penalties >= 0).all():
            raise InputError(_("The penalty must be 0 or more."))
        squares = self.singular_values**2
        return squares / (squares + penalties[:, None])

    def _solutions(self, penalties: Floats) -> Floats:
        components = self._shrinkage(penalties) * self.effects / self.singular_values
        solutions = components @ self.directions
        solutions[:, 0] += self.mean
        return solutions


def ridge_path(x: Floats, y: Floats, weights: Floats | None = None) -> RidgePath:
    """Decompose once for every penalty, given x (rows, p − 1) and y and weights (rows,)."""
    y, weights = check_response(y, weights)
    scaled = ScaledColumns.of(x, weights)
    shift = np.average(y, weights=weights)
    # R's first row holds the weighted means, and the rest is the R of the centred columns.
    r = qr_triangle(np.vstack([scaled.columns, y - shift]), weights)
    means, centred, response = r[0, 1:] / r[0, 0], r[1:, 1:-1], r[1:, -1]
    noise = rounding(np.linalg.norm(r[:, :-1], axis=0), scaled.scaling.origins)[1:]
    spreads = np.linalg.norm(centred, axis=0)
    varying = spreads > noise
    deviations = varying * spreads / abs(r[0, 0])
    units = np.divide(1, deviations, out=np.zeros_like(deviations), where=varying)

    left, values, right = _svd(centred * units)
    real = values > np.abs(right) @ (noise * units) + 1e-13 * values.max(initial=0)
    slopes = right[real] * units
    return RidgePath(
        scaling=scaled.scaling,
        mean=float(shift + means[-1]),
        directions=np.column_stack([-slopes @ means[:-1], slopes]),
        singular_values=values[real],
        effects=response @ left[:, real],
    )


def _svd(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """LAPACK's fast driver can fail on many equal singular values, where its slow one does not."""
    try:
        return np.linalg.svd(matrix, full_matrices=False)
    except np.linalg.LinAlgError:
        return svd(matrix, full_matrices=False, lapack_driver="gesvd")
