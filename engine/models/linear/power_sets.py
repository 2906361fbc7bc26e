"""Many training sets of one predictor as standardised powers, for ridge and the lasso."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyvander

from learnscope.engine.core.arrays import Floats
from learnscope.engine.data.design.polynomials import round_centre


@dataclass(frozen=True, eq=False)
class PowerCurves:
    """`coefficients` (sets, steps, degree + 1) are those of the powers of x less each centre."""

    centres: Floats
    coefficients: Floats
    mse: Floats

    def predict(self, x: Floats) -> Floats:
        powers = polyvander(x - self.centres, self.coefficients.shape[2] - 1)
        return (self.coefficients @ powers.transpose(0, 2, 1)).transpose(1, 0, 2).copy()

    def training_mse(self) -> Floats:
        return self.mse


@dataclass(frozen=True, eq=False)
class PowerSets:
    """`z` (sets, n, degree) is the powers of x less each centre, with mean 0 and variance 1."""

    centres: Floats
    means: Floats
    spreads: Floats
    z: Floats

    @classmethod
    def of(cls, x: Floats, degree: int) -> "PowerSets":
        """For x (sets, n)."""
        centres = np.array([[round_centre(each)] for each in x])
        powers = polyvander(x - centres, degree)[:, :, 1:]
        means, spreads = powers.mean(axis=1, keepdims=True), powers.std(axis=1, keepdims=True)
        # With two points, an even power can be constant.
        spreads[spreads <= 1e-13 * np.abs(means)] = np.inf
        return cls(centres, means, spreads, (powers - means) / spreads)

    def curves(self, y: Floats, standardised: Floats) -> PowerCurves:
        """The fits to y (sets, n) that have these slopes (sets, steps, degree) of z."""
        level = y.mean(axis=1)[:, None, None]
        residuals = y[:, None] - level - standardised @ self.z.transpose(0, 2, 1)
        slopes = standardised / self.spreads
        intercepts = level - (slopes * self.means).sum(axis=2, keepdims=True)
        mse = np.mean(residuals**2, axis=2).T
        return PowerCurves(self.centres, np.dstack([intercepts, slopes]), mse)
