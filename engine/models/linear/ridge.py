"""Ridge regression for any number of penalties, from one singular value decomposition."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.models.linear.scaling import Scaling
from learnscope.engine.models.linear.triangle import Triangle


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
    glmnet_ratio: float
    """glmnet's λ over ours, s / n: it takes RSS / n, of a response scaled by its deviation s."""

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
    triangle = Triangle.of(x, y, weights)
    directions, values, effects = triangle.principal_components()
    return RidgePath(
        scaling=triangle.scaling,
        mean=triangle.mean,
        directions=triangle.unstandardised(directions),
        singular_values=values,
        effects=effects,
        glmnet_ratio=(triangle.total / triangle.weight) ** 0.5 / triangle.weight,
    )
