"""The table of coefficients: estimates, tests and intervals."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _


@dataclass(eq=False)
class CoefficientTable:
    """Arrays of (p,), NaN where a column is aliased or diverges.

    `df` belongs to the t distribution, and is infinite where the statistics are z.
    """

    estimates: Floats
    std_errors: Floats
    aliased: Bools
    diverging: Bools
    df: float

    @cached_property
    def statistics(self) -> Floats:
        return ratio(self.estimates, self.std_errors)

    @cached_property
    def p_values(self) -> Floats:
        from scipy.special import ndtr, stdtr

        lower = -np.abs(self.statistics)
        return 2 * (ndtr(lower) if math.isinf(self.df) else stdtr(self.df, lower))

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """Lower and upper ends: R's `confint` for least squares, `confint.default` for GLMs."""
        margin = critical_value(level, self.df) * self.std_errors
        return self.estimates - margin, self.estimates + margin


def critical_value(level: float, df: float) -> float:
    """The half-width of an interval in standard errors: a quantile of t, or of z for df = ∞."""
    from scipy.special import ndtri, stdtrit

    if not 0 < level < 1:
        raise InputError(_("The level of an interval must be between 0 and 1."))
    tail = (1 - level) / 2
    return -float(ndtri(tail) if math.isinf(df) else stdtrit(df, tail))


def ratio(above: Floats, below: Floats) -> Floats:
    """A quotient that is undefined unless its divisor is positive."""
    return above / np.where(below > 0, below, np.nan)
