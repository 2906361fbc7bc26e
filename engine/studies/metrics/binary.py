"""One class against the rest, at a chosen threshold and prevalence."""

import math
from dataclasses import dataclass
from functools import cached_property

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.confusion import ConfusionMatrix
from learnscope.engine.evaluation.roc import ThresholdCounts
from learnscope.engine.models.base import Model
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.metrics.cases import BinaryCases, are_probabilities
from learnscope.engine.studies.metrics.settings import OF_SCORES, MetricsSettings


@dataclass(frozen=True, eq=False)
class BinaryAnalysis:
    """The cases' threshold and confusion matrix, re-weighted to any `prevalence`.

    `model` is the other tab's model that gave the cases, if any. With `sets_model`, moving the
    threshold moves that model's.
    """

    settings: MetricsSettings
    cases: BinaryCases
    prevalence: float | None
    model: Model | None = None
    sets_model: bool = False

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
        most = 1 if self.sets_model else math.inf
        return self.ranking.least_cost(self.settings.cost_fn, self.settings.cost_fp, most)

    @property
    def suggested_step(self) -> int | None:
        """That of least cost, unless it would come from test rows."""
        return None if self.cases.are_test_rows else self.least_cost

    @property
    def chosen_threshold(self) -> float | None:
        """The one that is being tried here, or else the model's."""
        if self.settings.threshold is None and self.model:
            return self.model.threshold
        return self.settings.threshold

    @property
    def about(self) -> str:
        """Where the cases come from, with the model's threshold if that is in effect."""
        if self.model and self.settings.threshold is None:
            return self.model.with_threshold_named(self.cases.about)
        return self.cases.about

    @property
    def score_label(self) -> str:
        """What the scores are."""
        return self.model.score_name.format(self.positive_and_rest[0]) if self.model else _("Score")

    @cached_property
    def threshold(self) -> float:
        """The one chosen, or else ½ for probabilities and that of least cost for other scores."""
        assert self.ranking is not None
        if self.chosen_threshold is not None:
            return self.chosen_threshold
        scores = self.ranking.thresholds
        is_probability = are_probabilities(scores[-1], scores[1])
        return 0.5 if is_probability else self.ranking.threshold_for(self.least_cost)

    @property
    def by_threshold(self) -> bool:
        """Whether the threshold decides the classes. Otherwise the predicted labels stand."""
        if self.cases.ranking is None or self.cases.confusion is None:
            return self.cases.confusion is None
        two_classes = len(self.cases.classes) == 2
        return self.settings.view in OF_SCORES or (
            two_classes and self.chosen_threshold is not None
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
