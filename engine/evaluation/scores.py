"""The measures that resampling can estimate, by name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.evaluation.confusion import Confusion
from learnscope.engine.evaluation.ranking import Ranking
from learnscope.engine.evaluation.residuals import ErrorSums

OF_CLASSES = {
    "error_rate": N_("Error rate"),
    "accuracy": N_("Accuracy"),
    "sensitivity": N_("Sensitivity"),
    "specificity": N_("Specificity"),
    "precision": N_("Precision"),
    "f1": N_("F₁"),
    "npv": N_("NPV"),
    "balanced_accuracy": N_("Balanced accuracy"),
    "kappa": N_("Cohen’s κ"),
    "mcc": N_("MCC"),
    "auc": N_("AUC"),
    "average_precision": N_("Average precision"),
}
OF_NUMBERS = {
    "mse": N_("MSE"),
    "rmse": N_("RMSE"),
    "mae": N_("MAE"),
    "r2": N_("R²"),
    "rae": N_("RAE"),
    "rse": N_("RSE"),
    "rrse": N_("RRSE"),
}
BY_ROW = ("error_rate", "accuracy", "mse", "rmse", "mae")
"""Those that follow from a mean loss over rows."""
MACRO = {
    "sensitivity": N_("Macro sensitivity"),
    "specificity": N_("Macro specificity"),
    "precision": N_("Macro precision"),
    "f1": N_("Macro F₁"),
    "npv": N_("Macro NPV"),
    "auc": N_("Macro AUC"),
    "average_precision": N_("Macro average precision"),
}
"""Those that set one class against the rest, and what their mean over the classes is called."""


def measures_for(has_classes: bool) -> dict[str, str]:
    return OF_CLASSES if has_classes else OF_NUMBERS


def macro_average(values: Floats, fewest: int = 1) -> Floats:
    """Along the last axis, over the classes that have a value, if at least `fewest` do."""
    counts = np.count_nonzero(~np.isnan(values), axis=-1)
    return np.nansum(values, axis=-1) / np.where(counts >= fewest, counts, np.nan)


@dataclass(frozen=True)
class Score:
    """With `positive` None, a measure of one class against the rest is a macro average."""

    name: str
    classes: int = 0
    positive: int | None = 0

    def label(self, classes: Sequence[str]) -> str:
        """The translated name, with the class that it is of, or saying that it is an average."""
        if self.is_macro:
            return _(MACRO[self.name])
        name = _((OF_CLASSES | OF_NUMBERS)[self.name])
        if self.name not in MACRO or self.positive is None:
            return name
        return _("{measure} of “{name}”").format(measure=name, name=classes[self.positive])

    @property
    def is_macro(self) -> bool:
        return self.positive is None and self.name in MACRO

    @property
    def needs_probabilities(self) -> bool:
        return self.name in {"auc", "average_precision"}

    @property
    def judged(self) -> list[int]:
        """The classes that are set against the rest."""
        return [*range(self.classes)] if self.positive is None else [self.positive]

    @property
    def sign(self) -> int:
        """Times this, less is better."""
        return 1 if self.name == "error_rate" or (not self.classes and self.name != "r2") else -1

    def losses(self, actual: Floats, predicted: Floats) -> Floats:
        if self.classes:
            return 1.0 * (predicted != actual)
        return np.abs(predicted - actual) ** (1 if self.name == "mae" else 2)

    def of_loss(self, loss: Floats) -> Floats:
        return (
            1 - loss if self.name == "accuracy" else np.sqrt(loss) if self.name == "rmse" else loss
        )

    def no_information(self, actual: Floats, predicted: Floats) -> float:
        """The mean loss over all pairs of a response and a prediction, without forming them."""
        if self.classes:
            first, second = (
                np.bincount(each.astype(int), minlength=self.classes)
                for each in (actual, predicted)
            )
            return 1 - float(first @ second) / len(actual) ** 2
        if self.name != "mae":
            return float(actual.var() + predicted.var() + (actual.mean() - predicted.mean()) ** 2)
        y, guesses = actual - actual.mean(), np.sort(predicted - actual.mean())
        below, totals = np.searchsorted(guesses, y), np.append(0, np.cumsum(guesses))
        return (
            float(np.sum(y * (2 * below - len(y)) + totals[-1] - 2 * totals[below])) / len(y) ** 2
        )

    def __call__(self, actual: Floats, predicted: Floats, scores: Floats | None) -> Floats:
        """One value for each step, NaN where undefined. An average skips a class that has none.

        `predicted` is shaped (steps, rows), and `scores` (classes, steps, rows).
        """
        fewest = 2 if self.name == "balanced_accuracy" else 1
        return macro_average(self.parts(actual, predicted, scores), fewest)

    def of_split(self, actual: Floats, predicted: Floats, scores: Floats | None) -> Floats:
        """NaN unless every class has a value, since means of different classes do not compare."""
        return self.parts(actual, predicted, scores).mean(axis=1)

    def parts(self, actual: Floats, predicted: Floats, scores: Floats | None) -> Floats:
        """Shaped (steps, classes) for a mean over the classes, and otherwise (steps, 1)."""
        if not len(actual):
            return np.full((len(predicted), 1), np.nan)
        if self.name in BY_ROW:
            return self.of_loss(self.losses(actual, predicted).mean(axis=1, keepdims=True))
        if not self.classes:
            return np.array([[ErrorSums.of(actual, row).value(self.name)] for row in predicted])
        if self.needs_probabilities:
            assert scores is not None
            rankings = ((Ranking.of(row, actual == k) for row in scores[k]) for k in self.judged)
            return np.array([[getattr(each, self.name) for each in row] for row in rankings]).T
        return np.array([self._of(Confusion.of(actual, row, self.classes, 0)) for row in predicted])

    def _of(self, confusion: Confusion) -> Floats:
        if self.name in MACRO:
            return confusion.per_class(self.name)[self.judged]
        if self.name == "balanced_accuracy":
            return confusion.per_class("sensitivity")
        return np.array([confusion.kappa if self.name == "kappa" else confusion.mcc.value])
