"""Calibration: whether, of the cases given a probability p, about that share are positive."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.evaluation.confusion import Ratio
from learnscope.engine.evaluation.measures import log_losses
from learnscope.engine.evaluation.roc import ThresholdCounts


@dataclass(frozen=True, eq=False)
class ReliabilityCurve:
    """The cases in bins of equal width, as in scikit-learn's `calibration_curve`.

    A bin includes its upper edge, and the first also 0. Empty bins are left out, so each array is
    shaped (bins with cases,).
    """

    lower: Floats
    upper: Floats
    cases: Floats
    positives: Floats
    mean_score: Floats

    @classmethod
    def of(cls, ranking: ThresholdCounts, bins: int) -> "ReliabilityCurve":
        scores, (negatives, positives) = _scores_and_counts(ranking)
        edges, cases = np.linspace(0, 1, bins + 1), negatives + positives
        places = np.searchsorted(edges[1:-1], scores)
        sums = np.array([np.bincount(places, w, bins) for w in (cases, positives, cases * scores)])
        used = sums[0] > 0
        cases, positives, score_sums = sums[:, used]
        return cls(edges[:-1][used], edges[1:][used], cases, positives, score_sums / cases)

    @property
    def observed(self) -> Floats:
        """The share of each bin's cases that are positive."""
        return self.positives / self.cases

    @property
    def intervals(self) -> Floats:
        """Wilson's 95 % intervals for `observed`, shaped (2, bins with cases)."""
        ratios = map(Ratio, self.positives, self.cases)
        return np.array([ratio.wilson_interval() for ratio in ratios]).T


def brier_score(ranking: ThresholdCounts) -> float:
    """The mean of (p − y)², where y is 1 for a positive case and 0 for any other."""
    scores, counts = _scores_and_counts(ranking)
    return float(np.average([scores**2, (1 - scores) ** 2], weights=counts))


def binary_log_loss(ranking: ThresholdCounts) -> float:
    """The log loss of the positive class against the rest."""
    scores, counts = _scores_and_counts(ranking)
    by_class = np.array([1 - scores, scores])
    losses = [log_losses(np.full(len(scores), actual), by_class) for actual in (0, 1)]
    return float(np.average(losses, weights=counts))


def _scores_and_counts(ranking: ThresholdCounts) -> tuple[Floats, Floats]:
    """The distinct scores, and the negative and positive cases at each, shaped (2, scores)."""
    return ranking.thresholds[1:], np.diff([ranking.fp, ranking.tp])
