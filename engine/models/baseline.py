"""The model that any other has to beat."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import N_
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.base import ClassificationModel, RegressionModel, Steps, Votes


class Baseline(RegressionModel, ClassificationModel):
    """The mean, or the commonest class, whatever the predictors."""

    id = "baseline"
    title = N_("Baseline")

    def fit(self, rows: Rows) -> "_Constant":
        typical = np.bincount(rows.y).argmax() if rows.classes else rows.y.mean()
        return _Constant(float(typical), len(rows.classes))

    fit_classes = fit


@dataclass(frozen=True)
class _Constant:
    value: float
    classes: int

    def predict(self, x: Floats, steps: Steps) -> Floats:
        return np.full((len(steps), len(x)), self.value)

    def classify(self, x: Floats, steps: Steps) -> Votes:
        # Equal scores in every fold make its AUC ½, also where folds are pooled.
        shares = np.full((self.classes, len(steps), len(x)), 1 / self.classes)
        return Votes(self.predict(x, steps).astype(np.uint8), shares)
