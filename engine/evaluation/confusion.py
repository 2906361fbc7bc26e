"""Measures that start from a confusion matrix. An undefined one is NaN, never 0."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.arrays import Floats

_Z_95 = 1.959963984540054


class Ratio(NamedTuple):
    top: float
    bottom: float

    @property
    def value(self) -> float:
        return self.top / self.bottom if self.bottom else math.nan

    def wilson(self) -> tuple[float, float]:
        """The 95 % score interval of a proportion."""
        if not self.bottom:
            return math.nan, math.nan
        centre = self.top + _Z_95**2 / 2
        half = _Z_95 * math.sqrt(self.top * (1 - self.value) + _Z_95**2 / 4)
        low, high = ((centre + sign * half) / (self.bottom + _Z_95**2) for sign in (-1, 1))
        return low if self.top else 0.0, high if self.top < self.bottom else 1.0


@dataclass(frozen=True, eq=False)
class Confusion:
    """Actual classes are the rows of `counts`, and predicted ones its columns.

    The two-class measures set the `positive` class against all the others.
    """

    counts: Floats
    positive: int = 0

    @classmethod
    def of(cls, actual: Floats, predicted: Floats, classes: int, positive: int) -> "Confusion":
        cells = actual.astype(int) * classes + predicted.astype(int)
        counts = np.bincount(cells, minlength=classes**2).reshape(classes, classes)
        return cls(counts.astype(float), positive)

    @cached_property
    def actual(self) -> Floats:
        return self.counts.sum(axis=1)

    @cached_property
    def predicted(self) -> Floats:
        return self.counts.sum(axis=0)

    @property
    def total(self) -> float:
        return float(self.actual.sum())

    @cached_property
    def outcomes(self) -> tuple[float, float, float, float]:
        """TP, FN, FP and TN."""
        is_positive = np.arange(len(self.counts)) == self.positive
        sides = (is_positive, ~is_positive)
        tp, fn, fp, tn = (
            float(self.counts[row][:, column].sum()) for row in sides for column in sides
        )
        return tp, fn, fp, tn

    def ratio(self, measure: str) -> Ratio:
        tp, fn, fp, tn = self.outcomes
        right = float(np.trace(self.counts))
        return {
            "accuracy": Ratio(right, self.total),
            "error_rate": Ratio(self.total - right, self.total),
            "sensitivity": Ratio(tp, tp + fn),
            "specificity": Ratio(tn, tn + fp),
            "precision": Ratio(tp, tp + fp),
            "npv": Ratio(tn, tn + fn),
            "f1": Ratio(2 * tp, 2 * tp + fp + fn),
            "prevalence": Ratio(tp + fn, self.total),
        }[measure]

    def per_class(self, measure: str) -> Floats:
        """`precision`, `sensitivity`, `specificity`, `npv` or `f1` of each against the rest."""
        right, negatives = np.diag(self.counts), self.total - self.actual
        cleared = negatives - self.predicted + right
        top, bottom = {
            "precision": (right, self.predicted),
            "sensitivity": (right, self.actual),
            "specificity": (cleared, negatives),
            "npv": (cleared, self.total - self.predicted),
            "f1": (2 * right, self.actual + self.predicted),
        }[measure]
        return np.divide(top, bottom, out=np.full(len(right), np.nan), where=bottom > 0)

    def average(self, measure: str, weighted: bool) -> Ratio:
        """Over the classes where the measure is defined, equally or by their actual rows."""
        values = self.per_class(measure)
        weights = np.where(np.isnan(values), 0, self.actual if weighted else 1)
        return Ratio(float(np.nansum(values * weights)), float(weights.sum()))

    @property
    def balanced_accuracy(self) -> float:
        mean = self.average("sensitivity", weighted=False)
        return mean.value if mean.bottom > 1 else math.nan

    @property
    def chance_agreement(self) -> float:
        return Ratio(float(self.actual @ self.predicted), self.total**2).value

    @property
    def kappa(self) -> float:
        return Ratio(self._covariance(), self._disagreement(self.actual, self.predicted)).value

    @property
    def mcc(self) -> Ratio:
        """Matthews's correlation, in Gorodkin's form for any number of classes."""
        spreads = [self._disagreement(margin, margin) for margin in (self.actual, self.predicted)]
        return Ratio(self._covariance(), math.sqrt(spreads[0] * spreads[1]))

    def at_prevalence(self, prevalence: float) -> "Confusion":
        """As many cases, with the same rates in each row, if this share were positive."""
        up, down = class_weights(self.ratio("prevalence").value, prevalence)
        weights = np.where(np.arange(len(self.counts)) == self.positive, up, down)
        return Confusion(self.counts * weights[:, None], self.positive)

    def _covariance(self) -> float:
        return float(np.trace(self.counts) * self.total - self.actual @ self.predicted)

    def _disagreement(self, first: Floats, second: Floats) -> float:
        return float(first @ (second.sum() - second))


def class_weights(observed: float, wanted: float) -> tuple[float, float]:
    """What a positive and a negative case count for, to turn one prevalence into another."""
    return wanted / observed, (1 - wanted) / (1 - observed)
