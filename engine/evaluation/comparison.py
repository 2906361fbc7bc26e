"""Testing whether two models differ, from their scores on the same splits."""

import math
from dataclasses import dataclass

from learnscope.engine.evaluation.estimate import Estimate
from learnscope.engine.evaluation.splits import ResamplingScheme


@dataclass(frozen=True)
class PairedDifference:
    """A mean difference, with its 95 % interval and two-sided p-value where it has them."""

    mean: float
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan


def paired_t_test(
    first: Estimate, second: Estimate, scheme: ResamplingScheme, rows: int
) -> PairedDifference:
    """Nadeau and Bengio's corrected resampled t-test, of the first estimate less the second.

    With d the differences over J splits, t = mean(d) / √(var(d)·(1/J + n_test/n_train)), on J − 1
    degrees of freedom. The second term allows for the overlap of the training sets.
    """
    from scipy.special import stdtr, stdtrit

    mean, count = float(first.value[0] - second.value[0]), len(first.scores)
    if scheme.is_bootstrap or first.is_pooled or second.is_pooled or count < 2:
        return PairedDifference(mean)
    test_size, variance = scheme.test_size(rows), (first.scores - second.scores).var(ddof=1)
    error = math.sqrt(variance * (1 / count + test_size / scheme.training_size(rows)))
    if not error:
        return PairedDifference(mean)
    margin = float(stdtrit(count - 1, 0.975)) * error
    p_value = float(2 * stdtr(count - 1, -abs(mean) / error))
    return PairedDifference(mean, mean - margin, mean + margin, p_value)
