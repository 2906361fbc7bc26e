"""ROC and precision–recall curves. Tied scores form one step."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.evaluation.confusion import ConfusionMatrix, class_weights

_MOST_VERTICES = 300


@dataclass(frozen=True, eq=False)
class ThresholdCounts:
    """The true and false positives when every score at or above a threshold is called positive.

    `thresholds` fall from infinity, where nothing is, through each distinct score.
    """

    thresholds: Floats
    tp: Floats
    fp: Floats

    @classmethod
    def of(cls, scores: Floats, is_positive: Bools) -> "ThresholdCounts":
        """From each row's score and whether it is positive, both shaped (rows,)."""
        # Two plain sorts take far less time than one that keeps track of the labels.
        ordered, positives = np.sort(scores), np.sort(scores[is_positive])
        starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
        thresholds = np.append(ordered[starts], np.inf)
        tp = len(positives) - np.searchsorted(positives, thresholds).astype(float)
        called = len(scores) - np.append(starts, len(scores))
        return cls(thresholds[::-1], tp[::-1], (called - tp)[::-1])

    @property
    def has_both_classes(self) -> bool:
        return bool(self.tp[-1] and self.fp[-1])

    @cached_property
    def auc(self) -> float:
        """The area under the ROC curve: Pr(a positive outscores a negative), a tie counting ½."""
        if not self.has_both_classes:
            return np.nan
        return float(np.trapezoid(self.tp, self.fp) / (self.tp[-1] * self.fp[-1]))

    @cached_property
    def precision(self) -> Floats:
        """TP / (TP + FP) at each threshold. The first is undefined, and repeats the second."""
        defined = self.tp[1:] / (self.tp[1:] + self.fp[1:])
        return np.append(defined[:1], defined)

    @cached_property
    def average_precision(self) -> float:
        """Σₖ (recallₖ − recallₖ₋₁)·precisionₖ, which is not a trapezoid."""
        return float(np.diff(self.tp) @ self.precision[1:] / self.tp[-1]) if self.tp[-1] else np.nan

    @cached_property
    def vertices(self) -> Ints:
        """The steps to draw: all, or some that are evenly spaced along the ROC curve."""
        if len(self.tp) <= _MOST_VERTICES:
            return np.arange(len(self.tp))
        arc_length = self.tp / self.tp[-1] + self.fp / self.fp[-1]
        return np.unique(np.searchsorted(arc_length, np.linspace(0, 2, _MOST_VERTICES)))

    def area(self, measure: str) -> float:
        """`auc` or `average_precision`, by name."""
        return self.auc if measure == "auc" else self.average_precision

    def roc_at(self, steps: Ints) -> Floats:
        """1 − specificity and sensitivity, shaped (2, steps)."""
        return np.array([self.fp[steps] / self.fp[-1], self.tp[steps] / self.tp[-1]])

    def precision_recall_at(self, steps: Ints) -> Floats:
        """Recall and precision, shaped (2, steps)."""
        return np.array([self.tp[steps] / self.tp[-1], self.precision[steps]])

    def step_at(self, threshold: float) -> int:
        """The step at which just the scores at or above this threshold are called positive."""
        return len(self.thresholds) - 1 - int(np.searchsorted(self.thresholds[::-1], threshold))

    def threshold_for(self, step: int) -> float:
        """A finite threshold that gives this step."""
        return float(self.thresholds[step] if step else np.nextafter(self.thresholds[1], np.inf))

    def round_threshold_for(self, step: int) -> float:
        """For scores from 0 to 1: a short threshold in that range that gives this step."""
        exact = min(self.threshold_for(step), 1.0)
        for decimals in range(2, 13):
            nearest = round(exact, decimals)
            for near in (nearest, round(nearest + (-1 if step else 1) * 0.1**decimals, decimals)):
                if 0 <= near <= 1 and self.step_at(near) == step:
                    return near
        return exact

    def confusion(self, step: int) -> ConfusionMatrix:
        """The 2 × 2 matrix at this step, with the positive class first."""
        tp, fp = self.tp[step], self.fp[step]
        return ConfusionMatrix(np.array([[tp, self.tp[-1] - tp], [fp, self.fp[-1] - fp]]))

    def least_cost(self, cost_fn: float, cost_fp: float, most: float = np.inf) -> int:
        """The step of least total cost; of equal ones, that with the highest threshold.

        No threshold may exceed `most`, so a case with that score is always called positive.
        """
        first = int(self.thresholds[1] >= most)
        return first + int(np.argmin((cost_fp * self.fp - cost_fn * self.tp)[first:]))

    def best_f1(self) -> int:
        """The step with the highest 2TP / (2TP + FP + FN)."""
        return 1 + int(np.argmax((self.tp / (self.tp + self.fp + self.tp[-1]))[1:]))

    def best_youden(self) -> int:
        """The step with the highest J = sensitivity + specificity − 1."""
        return 1 + int(np.argmax((self.tp * self.fp[-1] - self.fp * self.tp[-1])[1:]))

    def at_prevalence(self, prevalence: float) -> "ThresholdCounts":
        """The same rates within each class, if this share of the cases were positive."""
        up, down = class_weights(self.tp[-1] / (self.tp[-1] + self.fp[-1]), prevalence)
        return ThresholdCounts(self.thresholds, self.tp * up, self.fp * down)


def macro_roc(rankings: Sequence[ThresholdCounts]) -> tuple[Floats, Floats]:
    """The classes' mean sensitivity at each 1 − specificity. The area under it is the macro AUC."""
    curves = [ranking.roc_at(ranking.vertices) for ranking in rankings]
    grid = np.unique(np.concatenate([x for x, _y in curves]))
    if len(grid) > _MOST_VERTICES:
        grid = np.linspace(0, 1, _MOST_VERTICES)
    # Where a curve rises straight up, it has one height from the left and another from the right.
    heights = [(np.interp(-grid, -x[::-1], y[::-1]), np.interp(grid, x, y)) for x, y in curves]
    return np.repeat(grid, 2), np.mean(heights, axis=0).T.ravel()
