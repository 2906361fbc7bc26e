"""The cases that Metrics measures: of one class against the rest, many classes, or numbers."""

from dataclasses import dataclass

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.evaluation.confusion import ConfusionMatrix
from learnscope.engine.evaluation.roc import ThresholdCounts
from learnscope.engine.results.result import Note


@dataclass(frozen=True, eq=False)
class BinaryCases:
    """One `positive` class against the rest, with predicted classes or scores or both.

    `about` says where they come from. Cases that are not independent, as when a row comes more than
    once, give no intervals.
    """

    about: str
    classes: tuple[str, ...]
    positive: int
    confusion: ConfusionMatrix | None
    ranking: ThresholdCounts | None = None
    notes: tuple[Note, ...] = ()
    is_typed: bool = False
    are_independent: bool = True
    are_test_rows: bool = False
    only_ranks: bool = False
    """Whether the scores are known to be no probabilities, whatever their range."""

    @property
    def has_probabilities(self) -> bool:
        if self.ranking is None or self.only_ranks:
            return False
        return are_probabilities(self.ranking.thresholds[-1], self.ranking.thresholds[1])

    @classmethod
    def of(
        cls,
        about: str,
        classes: tuple[str, ...],
        positive: int,
        actual: Floats,
        predicted: Floats | None,
        scores: Floats | None,
        notes: tuple[Note, ...] = (),
    ) -> "BinaryCases":
        """From each case's actual class, and its predicted class or its score or both."""
        ranking = None if scores is None else ThresholdCounts.of(scores, actual == positive)
        confusion = None
        if predicted is not None:
            confusion = ConfusionMatrix.of(actual, predicted, len(classes), positive)
        if len(classes) == 2 and positive:
            # With two classes the positive one comes first, so that TP is at the top left.
            classes, positive = classes[::-1], 0
            confusion = confusion and ConfusionMatrix(confusion.counts[::-1, ::-1])
        return cls(about, classes, positive, confusion, ranking, notes)


@dataclass(frozen=True, eq=False)
class MulticlassCases:
    """More than two classes, none of them positive. `rankings` has one for each, or none."""

    about: str
    classes: tuple[str, ...]
    confusion: ConfusionMatrix
    rankings: tuple[ThresholdCounts, ...] = ()
    notes: tuple[Note, ...] = ()
    are_independent: bool = True
    can_pick_class: bool = True
    log_loss: float | None = None


@dataclass(frozen=True, eq=False)
class NumericCases:
    """Numeric predictions. `numbers` name the cases, and with `are_rows` are rows of a table."""

    about: str
    actual: Floats
    predicted: Floats
    numbers: Ints
    notes: tuple[Note, ...] = ()
    are_rows: bool = True


Cases = BinaryCases | MulticlassCases | NumericCases


def are_probabilities(lowest: float, highest: float) -> bool:
    """Whether scores in this range may be read as probabilities."""
    return bool(lowest >= 0 and highest <= 1)
