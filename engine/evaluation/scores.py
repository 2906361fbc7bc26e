"""The measures that resampling can estimate, by name."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.evaluation.confusion import Confusion
from engine.evaluation.ranking import Ranking
from engine.evaluation.residuals import ErrorSums
from engine.i18n import N_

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


def measures_for(has_classes: bool) -> dict[str, str]:
    return OF_CLASSES if has_classes else OF_NUMBERS


@dataclass(frozen=True)
class Score:
    name: str
    classes: int = 0
    positive: int = 0

    @property
    def label(self) -> str:
        return (OF_CLASSES | OF_NUMBERS)[self.name]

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
        """One value for each step, NaN where undefined. The last two are shaped (steps, rows)."""
        if not len(actual):
            return np.full(len(predicted), np.nan)
        if self.name in BY_ROW:
            return self.of_loss(self.losses(actual, predicted).mean(axis=1))
        if not self.classes:
            return np.array([ErrorSums.of(actual, row).value(self.name) for row in predicted])
        if self.name in {"auc", "average_precision"}:
            assert scores is not None
            return np.array(
                [getattr(Ranking.of(row, actual == self.positive), self.name) for row in scores]
            )
        return np.array(
            [self._of(Confusion.of(actual, row, self.classes, self.positive)) for row in predicted]
        )

    def _of(self, confusion: Confusion) -> float:
        if self.name in {"kappa", "balanced_accuracy"}:
            return getattr(confusion, self.name)
        return (confusion.mcc if self.name == "mcc" else confusion.ratio(self.name)).value
