"""Ridge regression on many training sets of one predictor at once."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyvander

from learnscope.engine.core.arrays import Floats
from learnscope.engine.data.design.polynomials import round_centre
from learnscope.engine.models.base import Steps


@dataclass(frozen=True, eq=False)
class RidgeSets:
    """`coefficients` (sets, steps, degree + 1) are those of the powers of x less each centre."""

    centres: Floats
    coefficients: Floats
    mse: Floats

    def predict(self, x: Floats) -> Floats:
        powers = polyvander(x - self.centres, self.coefficients.shape[2] - 1)
        return (self.coefficients @ powers.transpose(0, 2, 1)).transpose(1, 0, 2).copy()

    def training_mse(self) -> Floats:
        return self.mse


def ridge_sets(x: Floats, responses: list[Floats], degree: int, steps: Steps) -> list[RidgeSets]:
    """One decomposition of each set's standardised powers serves every penalty and response."""
    centres = np.array([[round_centre(each)] for each in x])
    powers = polyvander(x - centres, degree)[:, :, 1:]
    means, spreads = powers.mean(axis=1, keepdims=True), powers.std(axis=1, keepdims=True)
    # With two points, an even power can be constant.
    spreads[spreads <= 1e-13 * np.abs(means)] = np.inf
    z = (powers - means) / spreads
    left, values, right = np.linalg.svd(z, full_matrices=False)
    gains = values[:, None] / (values[:, None] ** 2 + np.array(steps)[:, None])

    def fitted(y: Floats) -> RidgeSets:
        level = y.mean(axis=1)[:, None, None]
        centred = y[:, None] - level
        standardised = (gains * (centred @ left)) @ right
        residuals = centred - standardised @ z.transpose(0, 2, 1)
        slopes = standardised / spreads
        intercepts = level - (slopes * means).sum(axis=2, keepdims=True)
        return RidgeSets(centres, np.dstack([intercepts, slopes]), np.mean(residuals**2, axis=2).T)

    return [fitted(y) for y in responses]
