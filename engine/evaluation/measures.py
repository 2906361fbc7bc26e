"""The measures of predictions that resampling can estimate, by name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.evaluation.confusion import ConfusionMatrix
from learnscope.engine.evaluation.residuals import ErrorSums
from learnscope.engine.evaluation.roc import ThresholdCounts
from learnscope.engine.models.base import Model
from learnscope.engine.models.predictions import Predictions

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
    "log_loss": N_("Log loss"),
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
MEAN_LOSSES = ("error_rate", "accuracy", "log_loss", "mse", "rmse", "mae")
"""The measures that follow from a mean loss over rows."""
MACRO = {
    "sensitivity": N_("Macro sensitivity"),
    "specificity": N_("Macro specificity"),
    "precision": N_("Macro precision"),
    "f1": N_("Macro F₁"),
    "npv": N_("Macro NPV"),
    "auc": N_("Macro AUC"),
    "average_precision": N_("Macro average precision"),
}
"""The one-against-the-rest measures, and the names of their macro averages."""
LEAST_PROBABILITY = float(np.finfo(float).eps)
"""Log loss raises a smaller one to this, as scikit-learn does, so that a row costs 36 at most."""


def measures_for(has_classes: bool) -> dict[str, str]:
    """The names and labels of the measures for this kind of response, the default first."""
    return OF_CLASSES if has_classes else OF_NUMBERS


def macro_average(values: Floats, fewest: int = 1) -> Floats:
    """The mean over the last axis, skipping NaN. It is NaN if fewer than `fewest` are left."""
    counts = np.count_nonzero(~np.isnan(values), axis=-1)
    return np.nansum(values, axis=-1) / np.where(counts >= fewest, counts, np.nan)


def log_losses(actual: Floats, probabilities: Floats) -> Floats:
    """−ln p of each row's actual class. `probabilities` are (classes, …, rows); gives (…, rows)."""
    of_actual = np.moveaxis(probabilities, 0, -1)[..., np.arange(len(actual)), actual.astype(int)]
    return _negative_log(of_actual)


def _negative_log(probabilities: Floats) -> Floats:
    return -np.log(np.clip(probabilities, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))


@dataclass(frozen=True)
class Measure:
    """A named measure of predictions, for a response with this many `classes` (0 for numbers).

    With `positive` None, a measure of one class against the rest is a macro average.
    """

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
        return self.name in {"auc", "average_precision", "log_loss"}

    @property
    def positive_classes(self) -> list[int]:
        """The classes that are set against the rest."""
        return [*range(self.classes)] if self.positive is None else [self.positive]

    @property
    def sign(self) -> int:
        """1 where lower is better, and −1 where higher is."""
        is_loss = self.name in {"error_rate", "log_loss"} if self.classes else self.name != "r2"
        return 1 if is_loss else -1

    def why_undefined_for(self, model: Model) -> str:
        """The reason, if this model cannot have the measure on any rows."""
        if self.name != "log_loss" or model.has_probabilities:
            return ""
        text = _("Log loss is undefined for {model}, whose scores are not probabilities.")
        return text.format(model=_(model.title))

    def losses(self, actual: Floats, predictions: Predictions) -> Floats:
        """Each row's 0–1, log, absolute or squared loss, shaped like the predictions' values."""
        predicted = predictions.values
        if self.name == "log_loss":
            return log_losses(actual, predictions.by_class)
        if self.classes:
            return 1.0 * (predicted != actual)
        return np.abs(predicted - actual) ** (1 if self.name == "mae" else 2)

    def from_loss(self, loss: Floats) -> Floats:
        """The measure that a mean loss amounts to."""
        if self.name == "accuracy":
            return 1 - loss
        return np.sqrt(loss) if self.name == "rmse" else loss

    def no_information_loss(self, actual: Floats, predictions: Predictions) -> float:
        """γ = (1/n²) Σᵢ Σⱼ L(yᵢ, ŷⱼ) for one step's predictions, without forming the n² pairs."""
        predicted = predictions.values
        if self.name == "log_loss":
            counts = np.bincount(actual.astype(int), minlength=self.classes)
            return float(counts @ _negative_log(predictions.by_class).mean(axis=1)) / len(actual)
        if self.classes:
            first, second = (
                np.bincount(each.astype(int), minlength=self.classes)
                for each in (actual, predicted)
            )
            return 1 - float(first @ second) / len(actual) ** 2
        if self.name != "mae":
            return float(actual.var() + predicted.var() + (actual.mean() - predicted.mean()) ** 2)
        y, ordered = actual - actual.mean(), np.sort(predicted - actual.mean())
        below, totals = np.searchsorted(ordered, y), np.append(0, np.cumsum(ordered))
        return (
            float(np.sum(y * (2 * below - len(y)) + totals[-1] - 2 * totals[below])) / len(y) ** 2
        )

    def __call__(self, actual: Floats, predictions: Predictions) -> Floats:
        """The measure at each step, shaped (steps,), and NaN where it is undefined.

        `actual` is shaped (rows,). A macro average skips a class that has no value.
        """
        fewest = 2 if self.name == "balanced_accuracy" else 1
        return macro_average(self.per_class(actual, predictions), fewest)

    def on_split(self, actual: Floats, predictions: Predictions) -> Floats:
        """The same, but NaN unless every class has a value, so that splits can be compared."""
        return self.per_class(actual, predictions).mean(axis=1)

    def per_class(self, actual: Floats, predictions: Predictions) -> Floats:
        """The terms of a macro average, (steps, classes). Any other measure has one, (steps, 1)."""
        by_step = predictions.values
        if not len(actual):
            return np.full((len(by_step), 1), np.nan)
        if self.name in MEAN_LOSSES:
            return self.from_loss(self.losses(actual, predictions).mean(axis=1, keepdims=True))
        if not self.classes:
            return np.array([[ErrorSums.of(actual, row).value(self.name)] for row in by_step])
        if self.needs_probabilities:
            areas = [
                [
                    ThresholdCounts.of(row, actual == k).area(self.name)
                    for row in predictions.by_class[k]
                ]
                for k in self.positive_classes
            ]
            return np.array(areas).T
        matrices = (ConfusionMatrix.of(actual, row, self.classes, 0) for row in by_step)
        return np.array([self._from_matrix(matrix) for matrix in matrices])

    def _from_matrix(self, confusion: ConfusionMatrix) -> Floats:
        if self.name in MACRO:
            return confusion.per_class(self.name)[self.positive_classes]
        if self.name == "balanced_accuracy":
            return confusion.per_class("sensitivity")
        return np.array([confusion.kappa if self.name == "kappa" else confusion.mcc.value])
