"""The bases of R's `bs` and `ns`."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline

from learnscope.engine.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class SplineBasis:
    """Splines as columns. Beyond the boundary a natural one is a line, and others carry on."""

    spline: BSpline
    is_natural: bool

    @classmethod
    def b_splines(
        cls, knots: Floats, boundary: Floats, degree: int, intercept: bool
    ) -> "SplineBasis":
        """All the B-splines on the interior knots, but for the first unless `intercept`."""
        every = np.concatenate([[boundary[0]] * (degree + 1), knots, [boundary[1]] * (degree + 1)])
        weights = np.eye(len(knots) + degree + 1)[:, 0 if intercept else 1 :]
        return cls(BSpline(every, weights, degree), is_natural=False)

    @classmethod
    def natural(cls, knots: Floats, boundary: Floats, intercept: bool) -> "SplineBasis":
        """The combinations of cubic B-splines whose second derivative is 0 at the boundary."""
        cubic = cls.b_splines(knots, boundary, 3, intercept).spline
        null_space = np.linalg.qr(cubic(boundary, nu=2).T, mode="complete").Q[:, 2:]
        return cls(BSpline(cubic.t, cubic.c @ null_space, 3), is_natural=True)

    def __call__(self, x: Floats) -> Floats:
        """(rows, width), for x (rows,)."""
        if not self.is_natural:
            return self.spline(x)
        inside = np.clip(x, self.spline.t[0], self.spline.t[-1])
        columns, beyond = self.spline(inside), np.flatnonzero(x != inside)
        columns[beyond] += (x - inside)[beyond, None] * self.spline(inside[beyond], nu=1)
        return columns


def quantile_knots(x: Floats, count: int, boundary: Floats) -> Floats:
    """Interior knots at equally spaced quantiles.

    Those that ties put on the boundary move in, an eighth of the way to the next knot. Recent
    versions of R do the same, whereas 4.2 leaves them there and so loses columns.
    """
    inside = x[(boundary[0] <= x) & (x <= boundary[1])]
    knots = np.quantile(inside if len(inside) else boundary, np.linspace(0, 1, count + 2)[1:-1])
    for edge in boundary:
        if (is_on_edge := knots == edge).any():
            others = np.concatenate([knots[~is_on_edge], boundary[boundary != edge]])
            knots[is_on_edge] += (others[np.abs(others - edge).argmin()] - edge) / 8
    return knots
