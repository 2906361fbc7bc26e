"""One class against the rest, at a chosen threshold and prevalence."""

from dataclasses import dataclass
from functools import cached_property

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.confusion import ConfusionMatrix
from learnscope.engine.evaluation.roc import ThresholdCounts
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.metrics.cases import BinaryCases, are_probabilities
from learnscope.engine.studies.metrics.settings import MetricsSettings


@dataclass(frozen=True, eq=False)
class BinaryAnalysis:
    """The cases' threshold and confusion matrix, re-weighted to any `prevalence`."""

    settings: MetricsSettings
    cases: BinaryCases
    prevalence: float | None

    @cached_property
    def ranking(self) -> ThresholdCounts | None:
        ranking = self.cases.ranking
        if ranking and self.prevalence is not None and ranking.has_both_classes:
            return _at_prevalence(ranking, self.prevalence)
        return ranking

    @cached_property
    def least_cost(self) -> int:
        """The step of the ranking with the least total cost."""
        assert self.ranking is not None
        return self.ranking.least_cost(self.settings.cost_fn, self.settings.cost_fp)

    @cached_property
    def threshold(self) -> float:
        """The one chosen, or else ½ for probabilities and that of least cost for other scores."""
        assert self.ranking is not None
        if self.settings.threshold is not None:
            return self.settings.threshold
        scores = self.ranking.thresholds
        is_probability = are_probabilities(scores[-1], scores[1])
        return 0.5 if is_probability else self.ranking.threshold_for(self.least_cost)

    @property
    def by_threshold(self) -> bool:
        """Whether the threshold decides the classes. Otherwise the predicted labels stand."""
        if self.cases.ranking is None or self.cases.confusion is None:
            return self.cases.confusion is None
        two_classes = len(self.cases.classes) == 2
        return self.settings.view == "scores" or (
            two_classes and self.settings.threshold is not None
        )

    @property
    def positive_and_rest(self) -> tuple[str, str]:
        classes, positive = self.cases.classes, self.cases.classes[self.cases.positive]
        return positive, classes[1] if len(classes) == 2 else _("not {name}").format(name=positive)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.positive_and_rest if self.by_threshold else self.cases.classes

    @cached_property
    def observed(self) -> ConfusionMatrix:
        """The counts before any re-weighting."""
        ranking, confusion = self.cases.ranking, self.cases.confusion
        if ranking and self.by_threshold:
            return ranking.confusion(ranking.step_at(self.threshold))
        assert confusion is not None
        return confusion

    @cached_property
    def confusion(self) -> ConfusionMatrix:
        if self.prevalence is None:
            return self.observed
        if not 0 < self.observed.ratio("prevalence").value < 1:
            message = _("The prevalence can be changed only where both classes occur.")
            raise InputError(message, "prevalence")
        return self.observed.at_prevalence(self.prevalence)


@cached
def _at_prevalence(ranking: ThresholdCounts, prevalence: float) -> ThresholdCounts:
    return ranking.at_prevalence(prevalence)
