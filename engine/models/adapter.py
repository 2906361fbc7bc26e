"""Models that see standardised, treatment-coded columns: LDA, QDA, and any of scikit-learn's."""

import warnings
from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.base import FittedModel, Model, OneClass, Steps
from learnscope.engine.models.predictions import Predictions


def quietly() -> np.errstate:
    """A fit's own `warnings` has what matters. `catch_warnings` would not be safe among threads."""
    warnings.filterwarnings("ignore", module="sklearn")
    return np.errstate(all="ignore")


@dataclass(frozen=True, eq=False)
class Standardised:
    terms: Any
    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, rows: Rows, degree: int = 1) -> "Standardised":
        from learnscope.engine.data.design.matrix import DesignMatrix
        from learnscope.engine.models.linear.design import checked

        terms = DesignMatrix.of(rows, degree, centred=True)
        with np.errstate(over="ignore"):
            columns = checked(terms.columns(rows.x), _("The predictors"))
        if not columns.size or not np.ptp(columns, axis=0).any():
            raise InputError(_("This model needs a predictor that varies."), "model")
        return cls(
            terms, columns.mean(axis=0), np.where(np.ptp(columns, axis=0), columns.std(axis=0), 1.0)
        )

    def __call__(self, x: Floats) -> Floats:
        return (self.terms.columns(x) - self.centre) / self.scale


@dataclass(frozen=True, eq=False)
class Fitted:
    """One estimator for each step of the path, fitted when it is first needed."""

    model: "Adapted"
    rows: Rows
    columns: Standardised
    _estimators: dict[float, Any] = field(default_factory=dict)

    def _at(self, step: float) -> Any:
        if step not in self._estimators:
            estimator = self.model.at(step).estimator(bool(self.rows.classes))
            try:
                with quietly():
                    self._estimators[step] = estimator.fit(self.columns(self.rows.x), self.rows.y)
            except ValueError as error:
                message = _("{model} could not be fitted. scikit-learn says: {reason}")
                title = _(self.model.title)
                raise InputError(message.format(model=title, reason=error), "model") from None
        return self._estimators[step]

    def predict(self, x: Floats, steps: Steps) -> Predictions:
        z = self.columns(x)
        if not self.rows.classes:
            return Predictions(np.array([self._at(step).predict(z) for step in steps]))
        shares = np.array([self.model.shares(self._at(step), z) for step in steps])
        return Predictions.most_probable(
            shares.transpose(2, 0, 1), self._at(steps[0]).classes_, len(self.rows.classes)
        )

    def work(self, queries: int) -> int:
        return queries * (10 + self.model.work(len(self.rows), *self._widths))

    @property
    def nbytes(self) -> int:
        columns, classes = self._widths
        return 8 * len(self.model.path.grid) * len(self.rows) * (columns + classes)

    @property
    def _widths(self) -> tuple[int, int]:
        return len(self.columns.centre), len(self.rows.classes)

    def warnings(self, step: float) -> list[str]:
        gave_up = getattr(self._at(step), "fit_status_", 0)
        return [_("The fit did not converge. A lower cost may help.")] if gave_up else []


class Adapted(Model):
    @abstractmethod
    def estimator(self, of_classes: bool) -> Any: ...

    @abstractmethod
    def work(self, rows: int, columns: int, classes: int) -> int:
        """The rough cost of one prediction, as `work_of` counts it."""

    @abstractmethod
    def shares(self, estimator: Any, z: Floats) -> Floats:
        """Shaped (rows, the classes that occur)."""

    def fit(self, rows: Rows) -> FittedModel:
        labels = np.unique(rows.y)
        if len(labels) == 1:
            return OneClass(labels, len(rows.classes))
        return Fitted(self, rows, Standardised.of(rows))
