"""Models from scikit-learn, behind one adapter. Each sees standardised, treatment-coded columns."""

import sys
import warnings
from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar

import numpy as np

from engine.arrays import Floats
from engine.data.rows import Rows
from engine.errors import InputError
from engine.fields import Choice, Number, Place
from engine.i18n import N_, _
from engine.models.base import (
    ClassificationModel,
    Classifier,
    Model,
    OneClass,
    Path,
    RegressionModel,
    Regressor,
    Steps,
    Votes,
    softmax,
    traits,
)
from engine.models.capabilities import Coefficients, HasCoefficients, HasPenalty
from engine.models.regression import PENALTY_PATH, Degree, Penalty

# The solver cannot be interrupted, so these keep one fit to about two seconds.
_SVM_ROWS, _SVM_PRODUCTS, _SVM_ITERATIONS = 10_000, 4e9, 500_000


def _quietly() -> np.errstate:
    """A fit's own `warnings` has what matters. `catch_warnings` would not be safe among threads."""
    warnings.filterwarnings("ignore", module="sklearn")
    return np.errstate(all="ignore")


@dataclass(frozen=True, eq=False)
class _Standardised:
    terms: Any
    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, rows: Rows, degree: int = 1) -> "_Standardised":
        from engine.models.linear.design import checked
        from engine.models.terms import Terms

        terms = Terms.of(rows, degree, centred=True)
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
class _Fitted:
    """One estimator for each step of the path, fitted when it is first needed."""

    model: "_Adapted"
    rows: Rows
    columns: _Standardised
    _estimators: dict[float, Any] = field(default_factory=dict)

    def _at(self, step: float) -> Any:
        if step not in self._estimators:
            estimator = self.model.at(step).estimator(bool(self.rows.classes))
            try:
                with _quietly():
                    self._estimators[step] = estimator.fit(self.columns(self.rows.x), self.rows.y)
            except (ValueError, IndexError, np.linalg.LinAlgError):
                raise InputError(_(self.model.needs), "model") from None
        return self._estimators[step]

    def predict(self, x: Floats, steps: Steps) -> Floats:
        return np.array([self._at(step).predict(self.columns(x)) for step in steps])

    def classify(self, x: Floats, steps: Steps) -> Votes:
        z = self.columns(x)
        shares = np.array([self.model.shares(self._at(step), z) for step in steps])
        return Votes.of(
            shares.transpose(2, 0, 1), self._at(steps[0]).classes_, len(self.rows.classes)
        )

    def work(self, queries: int) -> int:
        return queries * (10 + self.model.work(len(self.rows), *self._widths))

    @property
    def nbytes(self) -> int:
        columns, classes = self._widths
        return 8 * len(self.model.path.ladder) * len(self.rows) * (columns + classes)

    @property
    def _widths(self) -> tuple[int, int]:
        return len(self.columns.centre), len(self.rows.classes)

    def warnings(self, step: float) -> list[str]:
        gave_up = getattr(self._at(step), "fit_status_", 0)
        return [_("The fit did not converge. A lower cost may help.")] if gave_up else []


class FromLibrary(Model):
    @property
    def is_slow(self) -> bool:
        """Loading scikit-learn takes a second."""
        return "sklearn" not in sys.modules


class _Adapted(FromLibrary, ClassificationModel):
    needs: ClassVar[str] = N_("This model cannot be fitted to these rows.")

    @abstractmethod
    def estimator(self, of_classes: bool) -> Any: ...

    def work(self, rows: int, columns: int, classes: int) -> int:
        """The rough cost of one prediction, as `work_of` counts it."""
        return columns * (classes + 1) // 3

    def shares(self, estimator: Any, z: Floats) -> Floats:
        """Shaped (rows, the classes that occur)."""
        return estimator.predict_proba(z)

    def fit_classes(self, rows: Rows) -> Classifier:
        labels = np.unique(rows.y)
        if len(labels) == 1:
            return OneClass(labels, len(rows.classes))
        return _Fitted(self, rows, _Standardised.of(rows))


class Lda(_Adapted):
    id = "lda"
    title = N_("LDA")
    needs = N_("LDA needs more rows than classes, and a predictor that varies within a class.")

    def estimator(self, of_classes: bool) -> Any:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        return LinearDiscriminantAnalysis()


class Qda(_Adapted):
    id = "qda"
    title = N_("QDA")
    needs = N_(
        "QDA needs every class to have more rows than there are predictors, and no predictor "
        "that is constant or made of the others within a class."
    )

    def estimator(self, of_classes: bool) -> Any:
        from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

        # The default tolerance takes a class that is merely narrow for a singular one.
        return QuadraticDiscriminantAnalysis(tol=1e-12)


class Svm(_Adapted, RegressionModel):
    id = "svm"
    title = N_("SVM")
    path = Path(
        "cost",
        N_("Cost C"),
        N_("C = {}"),
        1e-4,
        1e5,
        (0.03, 1, 30, 1000),
        (0.01, 0.1, 1, 10, 100, 1000),
        larger_is_flexible=True,
        log=True,
        whole=False,
        is_shared=False,
    )
    is_parametric = False

    cost: Annotated[
        float,
        Number(
            path.label,
            path.least,
            path.most,
            slider=(0.01, 1000),
            log=True,
            help=N_("The price of a row on the wrong side of the margin."),
            place=Place.MODEL,
        ),
    ] = 1.0
    kernel: Annotated[
        str,
        Choice(
            N_("Kernel"),
            {"rbf": N_("Radial"), "linear": N_("Linear")},
            help=N_("A radial kernel can bend."),
            place=Place.MODEL,
        ),
    ] = "rbf"

    @property
    def is_slow(self) -> bool:
        return True

    def remark(self) -> str:
        return traits(self.kernel == "linear", is_lazy=False)

    def estimator(self, of_classes: bool) -> Any:
        from sklearn.svm import SVC, SVR

        return (SVC if of_classes else SVR)(
            C=self.cost, kernel=self.kernel, max_iter=_SVM_ITERATIONS
        )

    def work(self, rows: int, columns: int, classes: int) -> int:
        return rows * (20 + columns + classes) // 48 + classes**2

    def shares(self, estimator: Any, z: Floats) -> Floats:
        """Distances from the boundary, squeezed to sum to 1. They are not probabilities."""
        margins = estimator.decision_function(z)
        margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
        return softmax(margins, axis=1)

    def fit_classes(self, rows: Rows) -> Classifier:
        _check_svm_size(rows)
        return super().fit_classes(rows)

    def fit(self, rows: Rows) -> Regressor:
        _check_svm_size(rows)
        # C and the width of the tube are in units of y, so y is standardised too.
        centre, scale = float(rows.y.mean()), float(rows.y.std()) or 1.0
        fitted = _Fitted(self, replace(rows, y=(rows.y - centre) / scale), _Standardised.of(rows))
        return _Rescaled(fitted, centre, scale)

    def sets_at_once(self, rows: int) -> int:
        return 1


@dataclass(frozen=True, eq=False)
class _Rescaled:
    fitted: _Fitted
    centre: float
    scale: float

    def predict(self, x: Floats, steps: Steps) -> Floats:
        return self.centre + self.scale * self.fitted.predict(x, steps)

    def work(self, queries: int) -> int:
        return self.fitted.work(queries)

    def warnings(self, step: float) -> list[str]:
        return self.fitted.warnings(step)


def _check_svm_size(rows: Rows) -> None:
    most = min(_SVM_ROWS, int((_SVM_PRODUCTS / rows.x.shape[1]) ** 0.5))
    if len(rows) > most:
        message = _(
            "With these predictors an SVM takes at most {most:,} training rows, not {rows:,}."
        )
        raise InputError(message.format(most=most, rows=len(rows)), "model")


class Lasso(FromLibrary, RegressionModel):
    id = "lasso"
    title = N_("Lasso")
    path = replace(PENALTY_PATH, examples=(0.003, 0.1, 1, 10), ladder=PENALTY_PATH.ladder[:10])
    capabilities = (HasPenalty, HasCoefficients)
    for_one_predictor = (("degree", 10),)

    penalty: Penalty = 0.1
    degree: Degree = 1

    def fit(self, rows: Rows) -> Regressor:
        """The path is a straight line between its knots, so finding those gives all of it."""
        from sklearn.linear_model import lars_path

        columns, centre, scale = (
            _Standardised.of(rows, self.degree),
            rows.y.mean(),
            rows.y.std() or 1.0,
        )
        # Its tolerances are absolute, and suit a response of about unit size.
        with _quietly():
            knots, _active, slopes = lars_path(
                columns(rows.x),
                (rows.y - centre) / scale,
                method="lasso",
                Gram="auto",
                max_iter=20_000,
            )
        return _LassoPath(columns, centre, scale * knots[::-1], scale * slopes[:, ::-1])

    def sets_at_once(self, rows: int) -> int:
        return 4


@dataclass(frozen=True, eq=False)
class _LassoPath:
    columns: _Standardised
    mean: float
    knots: Floats
    slopes: Floats

    def _slopes(self, steps: Steps) -> Floats:
        return np.column_stack([np.interp(steps, self.knots, each) for each in self.slopes])

    def predict(self, x: Floats, steps: Steps) -> Floats:
        return self.mean + self._slopes(steps) @ self.columns(x).T

    def coefficients(self, steps: Steps) -> Coefficients:
        slopes, terms = self._slopes(steps) / self.columns.scale, self.columns.terms
        values = np.column_stack([self.mean - slopes @ self.columns.centre, slopes])
        return Coefficients(terms.names, values, terms.spreads)

    def penalties(self) -> tuple[float, float]:
        largest = float(self.knots[-1]) or 1.0
        return largest / 2_000, 1.5 * largest
