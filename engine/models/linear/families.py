"""The distributions of a response, each with its canonical link. η is the linear predictor."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.checks import EPSILON


class RowResiduals(NamedTuple):
    """For each row, before its weight: y − μ, the variance at μ, and the deviance."""

    residuals: Floats
    variances: Floats | float
    deviances: Floats


class Family(ABC):
    """A distribution and its link. Every array is (rows,)."""

    @abstractmethod
    def mean(self, eta: Floats) -> Floats:
        """μ, by the inverse of the link."""

    @abstractmethod
    def row_residuals(self, y: Floats, eta: Floats) -> RowResiduals: ...

    @abstractmethod
    def log_likelihood(self, y: Floats, weights: Floats, deviance: float) -> float: ...

    @abstractmethod
    def null_deviance(self, y: Floats, weights: Floats, offset: Floats) -> float:
        """The deviance of the intercept alone, for rows of positive weight."""


class GlmFamily(Family):
    """A family whose dispersion is 1, and whose mean has bounds that a response can lie on."""

    @abstractmethod
    def check(self, y: Floats) -> None:
        """Refuse a response that the distribution cannot take."""

    @abstractmethod
    def start(self, y: Floats, weights: Floats) -> Floats:
        """R's first η. The same start and stop give the same last digits."""

    @abstractmethod
    def sides(self, y: Floats) -> Floats:
        """+1 or −1 for a row that is fitted best by η = +∞ or −∞, and 0 for any other."""

    @abstractmethod
    def null_intercept(self, y: Floats, weights: Floats, offset: Floats) -> float:
        """The estimate without predictors, where not every row is on the same side."""

    def is_one_sided(self, y: Floats) -> bool:
        """Whether every response lies on the same bound, so that even the intercept diverges."""
        return bool(abs(self.sides(y).sum()) == len(y))

    def null_deviance(self, y: Floats, weights: Floats, offset: Floats) -> float:
        if self.is_one_sided(y):
            return 0.0
        eta = self.null_intercept(y, weights, offset) + offset
        return float(weights @ self.row_residuals(y, eta).deviances)


class Gaussian(Family):
    """Normal errors and the identity link, which make least squares."""

    def mean(self, eta: Floats) -> Floats:
        return eta

    def row_residuals(self, y: Floats, eta: Floats) -> RowResiduals:
        residuals = y - eta
        return RowResiduals(residuals, 1.0, residuals * residuals)

    def log_likelihood(self, y: Floats, weights: Floats, deviance: float) -> float:
        if deviance == 0:
            return math.nan
        used = weights[weights > 0]
        spread = math.log(2 * math.pi * deviance / len(used))
        return float(np.log(used).sum() - len(used) * (spread + 1)) / 2

    def null_deviance(self, y: Floats, weights: Floats, offset: Floats) -> float:
        """Σ w (y − ȳ)², or 0 for a response that varies only by its rounding."""
        mean = np.average(y, weights=weights)
        centred = y - mean
        squares = float(weights @ (centred - np.average(centred, weights=weights)) ** 2)
        return squares if math.sqrt(squares / weights.sum()) > EPSILON * abs(mean) else 0.0


class _Binomial(GlmFamily):
    def mean(self, eta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(-eta))

    def row_residuals(self, y: Floats, eta: Floats) -> RowResiduals:
        # Working from the rarer outcome keeps the digits that 1 − μ would lose.
        sides = self.sides(y)
        against = -sides * eta
        odds = np.exp(-np.abs(eta))
        likelier = 1 / (1 + odds)
        return RowResiduals(
            sides * np.maximum(odds, against > 0) * likelier,
            odds * likelier**2,
            2 * (np.log1p(odds) + np.maximum(against, 0)),
        )

    def log_likelihood(self, y: Floats, weights: Floats, deviance: float) -> float:
        return -deviance / 2

    def check(self, y: Floats) -> None:
        if ((y != 0) & (y != 1)).any():
            raise InputError(_("Logistic regression needs a response of 0 or 1."))

    def start(self, y: Floats, weights: Floats) -> Floats:
        return self.sides(y) * np.log1p(2 * weights)

    def sides(self, y: Floats) -> Floats:
        return 2 * y - 1

    def null_intercept(self, y: Floats, weights: Floats, offset: Floats) -> float:
        return math.log(weights @ y) - math.log(weights @ (1 - y))


class _Poisson(GlmFamily):
    def mean(self, eta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(eta)

    def row_residuals(self, y: Floats, eta: Floats) -> RowResiduals:
        mean = self.mean(eta)
        # y log(y/μ) − (y − μ), in a form that does not cancel for large counts.
        excess = eta - np.log(np.maximum(y, 1))
        with np.errstate(over="ignore", invalid="ignore"):
            deviances = 2 * np.where(y > 0, y * (np.expm1(excess) - excess), mean)
        return RowResiduals(y - mean, mean, deviances)

    def log_likelihood(self, y: Floats, weights: Floats, deviance: float) -> float:
        from scipy.special import gammaln, xlogy

        return float(weights @ (xlogy(y, y) - y - gammaln(y + 1))) - deviance / 2

    def check(self, y: Floats) -> None:
        check_counts(y)

    def start(self, y: Floats, weights: Floats) -> Floats:
        return np.log(y + 0.1)

    def sides(self, y: Floats) -> Floats:
        return -(y == 0).astype(float)

    def null_intercept(self, y: Floats, weights: Floats, offset: Floats) -> float:
        largest = offset.max()
        return math.log(weights @ y) - math.log(weights @ np.exp(offset - largest)) - largest


def check_counts(counts: Floats) -> None:
    """Refuse any value that is negative or not whole."""
    wrong = (counts < 0) | (counts != np.floor(counts))
    if wrong.any():
        message = _("Counts must be whole numbers of 0 or more, and one is {value}.")
        raise InputError(message.format(value=counts[wrong][0]))


GAUSSIAN, BINOMIAL, POISSON = Gaussian(), _Binomial(), _Poisson()
