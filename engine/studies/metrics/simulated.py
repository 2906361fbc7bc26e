"""Simulated cases, for exploring the measures with no data."""

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.roc import ThresholdCounts
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.metrics.cases import BinaryCases, NumericCases

_SIMULATED_CASES = 10_000


@cached
def simulated_scores(
    classes: tuple[str, ...], prevalence: float, separation: float, seed: int
) -> BinaryCases:
    """Scores 1 / (1 + e⁻ᶻ), where z is normal with class means `separation` SDs apart."""
    is_positive = np.arange(_SIMULATED_CASES) < round(prevalence * _SIMULATED_CASES)
    latent = np.random.default_rng(seed).standard_normal(_SIMULATED_CASES)
    scores = 1 / (1 + np.exp(-latent - separation * (is_positive - 0.5)))
    about = _("{count:,} simulated cases").format(count=_SIMULATED_CASES)
    return BinaryCases(about, classes, 0, None, ThresholdCounts.of(scores, is_positive))


def simulated_numbers(seed: int) -> NumericCases:
    """A few actual values, each predicted with a normal error."""
    random = np.random.default_rng(seed)
    actual = np.sort(random.uniform(10, 40, 16)).round(1)
    predicted = (actual + random.normal(0, 3, len(actual))).round(1)
    return NumericCases(
        _("simulated predictions"), actual, predicted, np.arange(1, len(actual) + 1)
    )
