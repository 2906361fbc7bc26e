"""Measures that start from a confusion matrix. An undefined one is NaN, never 0."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.arrays import Floats

_Z_95 = 1.959963984540054


class Ratio(NamedTuple):
    """A quotient whose parts are kept, to be shown. It is NaN where the denominator is 0."""

    numerator: float
    denominator: float

    @property
    def value(self) -> float:
        return self.numerator / self.denominator if self.denominator else math.nan

    def wilson_interval(self) -> tuple[float, float]:
        """Wilson's 95 % score interval for a proportion."""
        if not self.denominator:
            return math.nan, math.nan
        centre = self.numerator + _Z_95**2 / 2
        half = _Z_95 * math.sqrt(self.numerator * (1 - self.value) + _Z_95**2 / 4)
        low, high = ((centre + sign * half) / (self.denominator + _Z_95**2) for sign in (-1, 1))
        return low if self.numerator else 0.0, high if self.numerator < self.denominator else 1.0


@dataclass(frozen=True, eq=False)
class ConfusionMatrix:
    """`counts` (classes, classes) has a row for each actual class, a column for each predicted.

    The two-class measures set the `positive` class against all the others.
    """

    counts: Floats
    positive: int = 0

    @classmethod
    def of(
        cls, actual: Floats, predicted: Floats, classes: int, positive: int
    ) -> "ConfusionMatrix":
        """From each row's actual and predicted class number, both shaped (rows,)."""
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
        """The named measure, as a quotient of counts."""
        tp, fn, fp, tn = self.outcomes
        correct = float(np.trace(self.counts))
        return {
            "accuracy": Ratio(correct, self.total),
            "error_rate": Ratio(self.total - correct, self.total),
            "sensitivity": Ratio(tp, tp + fn),
            "specificity": Ratio(tn, tn + fp),
            "precision": Ratio(tp, tp + fp),
            "npv": Ratio(tn, tn + fn),
            "f1": Ratio(2 * tp, 2 * tp + fp + fn),
            "prevalence": Ratio(tp + fn, self.total),
        }[measure]

    def per_class(self, measure: str) -> Floats:
        """`precision`, `sensitivity`, `specificity`, `npv` or `f1` of each against the rest."""
        correct, negatives = np.diag(self.counts), self.total - self.actual
        true_negatives = negatives - self.predicted + correct
        numerator, denominator = {
            "precision": (correct, self.predicted),
            "sensitivity": (correct, self.actual),
            "specificity": (true_negatives, negatives),
            "npv": (true_negatives, self.total - self.predicted),
            "f1": (2 * correct, self.actual + self.predicted),
        }[measure]
        return np.divide(
            numerator, denominator, out=np.full(len(correct), np.nan), where=denominator > 0
        )

    def average(self, measure: str, weighted: bool) -> Ratio:
        """The macro average, or the one weighted by class size, over the classes with a value."""
        values = self.per_class(measure)
        weights = np.where(np.isnan(values), 0, self.actual if weighted else 1)
        return Ratio(float(np.nansum(values * weights)), float(weights.sum()))

    @property
    def balanced_accuracy(self) -> float:
        """The mean sensitivity of the classes that occur, if at least two do."""
        mean = self.average("sensitivity", weighted=False)
        return mean.value if mean.denominator > 1 else math.nan

    @property
    def chance_agreement(self) -> float:
        """pₑ = Σₖ actualₖ·predictedₖ / n², the accuracy if the two were independent."""
        return Ratio(float(self.actual @ self.predicted), self.total**2).value

    @property
    def kappa(self) -> float:
        """Cohen's κ = (accuracy − pₑ) / (1 − pₑ)."""
        return Ratio(self._covariance(), self._disagreement(self.actual, self.predicted)).value

    @property
    def mcc(self) -> Ratio:
        """Matthews's correlation, in Gorodkin's form for any number of classes."""
        spreads = [self._disagreement(margin, margin) for margin in (self.actual, self.predicted)]
        return Ratio(self._covariance(), math.sqrt(spreads[0] * spreads[1]))

    def at_prevalence(self, prevalence: float) -> "ConfusionMatrix":
        """As many cases, with the same rates in each row, if this share were positive."""
        up, down = class_weights(self.ratio("prevalence").value, prevalence)
        weights = np.where(np.arange(len(self.counts)) == self.positive, up, down)
        return ConfusionMatrix(self.counts * weights[:, None], self.positive)

    def _covariance(self) -> float:
        return float(np.trace(self.counts) * self.total - self.actual @ self.predicted)

    def _disagreement(self, first: Floats, second: Floats) -> float:
        return float(first @ (second.sum() - second))


def class_weights(observed: float, wanted: float) -> tuple[float, float]:
    """The weights of a positive and a negative case that turn one prevalence into another."""
    return wanted / observed, (1 - wanted) / (1 - observed)
