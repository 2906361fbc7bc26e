"""Measures of a numeric prediction. An undefined one is NaN, never 0."""

import math
from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.evaluation.confusion import Ratio


@dataclass(frozen=True)
class ErrorSums:
    """The sums of y − ŷ, and those of y − ȳ that the relative measures divide by."""

    count: int
    signed: float
    absolute: float
    squared: float
    absolute_spread: float
    squared_spread: float

    @classmethod
    def of(cls, actual: Floats, predicted: Floats) -> "ErrorSums":
        """From the actual and predicted numbers, both shaped (rows,)."""
        errors = actual - predicted
        # The mean of equal values can round away from them, and invent a spread.
        spread = actual - actual.mean() if np.ptp(actual) else np.zeros(1)
        sums = errors.sum(), abs(errors).sum(), errors @ errors, abs(spread).sum(), spread @ spread
        return cls(len(actual), *map(float, sums))

    def ratio(self, measure: str) -> Ratio:
        """The quotient inside a measure."""
        mse, rse = Ratio(self.squared, self.count), Ratio(self.squared, self.squared_spread)
        return {
            "mean_error": Ratio(self.signed, self.count),
            "mae": Ratio(self.absolute, self.count),
            "rae": Ratio(self.absolute, self.absolute_spread),
            **dict.fromkeys(("mse", "rmse"), mse),
            **dict.fromkeys(("rse", "rrse", "r2"), rse),
        }[measure]

    def value(self, measure: str) -> float:
        """The named measure. RMSE and RRSE are roots of their quotients, and R² = 1 − RSE."""
        quotient = self.ratio(measure).value
        if measure in {"rmse", "rrse"}:
            return math.sqrt(quotient)
        return 1 - quotient if measure == "r2" else quotient
