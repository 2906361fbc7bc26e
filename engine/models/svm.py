"""Support vector machines, for classes and for numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.design.standardised import StandardisedDesign
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.adapter import FittedEstimator, ScikitLearnModel
from learnscope.engine.models.base import FittedModel, Path, Steps, listed, traits
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.predictions import Predictions, softmax
from learnscope.engine.settings.fields import Choice, Number, Place

# The solver cannot be interrupted, so these keep one fit to about two seconds.
_MOST_ROWS, _MOST_PRODUCTS, _MOST_ITERATIONS = 10_000, 4e9, 500_000


class Svm(ScikitLearnModel):
    """Minimises ‖w‖²/2 + C Σ loss: hinge loss for classes, ε-insensitive loss for numbers."""

    id = "svm"
    title = N_("SVM")
    capabilities = Capability.REGRESSION | Capability.CLASSIFICATION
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
    flexibility_signs: ClassVar[Mapping[str, int]] = {"gamma": 1}

    cost: Annotated[
        float,
        Number(
            path.label,
            path.minimum,
            path.maximum,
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
    gamma: Annotated[
        float | None,
        Number(
            N_("Kernel γ"),
            1e-9,
            1e6,
            slider=(0.001, 100),
            log=True,
            optional="1/p",
            help=N_("The radial kernel is exp(−γd²). A larger γ makes it narrower."),
        ),
    ] = None

    def usual_grid(self, rows: int, columns: int) -> dict[str, str]:
        gammas = listed(float(f"{times / max(columns, 1):.1g}") for times in (0.1, 1, 10))
        return {"cost": "0.1,1,10,100", **({"gamma": gammas} if self.kernel == "rbf" else {})}

    @property
    def has_probabilities(self) -> bool:
        return False

    def remark(self) -> str:
        return traits(self.kernel == "linear", is_lazy=False)

    def estimator(self, of_classes: bool) -> Any:
        from sklearn.svm import SVC, SVR

        return (SVC if of_classes else SVR)(
            C=self.cost, kernel=self.kernel, gamma=self.gamma or "scale", max_iter=_MOST_ITERATIONS
        )

    def prediction_cost(self, rows: int, columns: int, classes: int) -> int:
        return rows * (20 + columns + classes) // 48 + classes**2

    def probabilities(self, estimator: Any, z: Floats) -> Floats:
        """Distances from the boundary, squeezed to sum to 1. They are not probabilities."""
        margins = estimator.decision_function(z)
        margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
        return softmax(margins, axis=1)

    def warnings(self, estimator: Any) -> list[str]:
        has_converged = not estimator.fit_status_
        return [] if has_converged else [_("The fit did not converge. A lower cost may help.")]

    def fit(self, rows: Rows) -> FittedModel:
        _check_size(rows)
        if rows.classes:
            return super().fit(rows)
        # C and the width of the tube are in units of y, so y is standardised too.
        centre, scale = float(rows.y.mean()), float(rows.y.std()) or 1.0
        fitted = FittedEstimator(
            self, replace(rows, y=(rows.y - centre) / scale), StandardisedDesign.of(rows)
        )
        return _Rescaled(fitted, centre, scale)

    def sets_at_once(self, rows: int) -> int:
        return 1


@dataclass(frozen=True, eq=False)
class _Rescaled:
    """A fit to standardised y, which predicts in the units of y."""

    fitted: FittedEstimator
    centre: float
    scale: float

    def predict(self, x: Floats, steps: Steps) -> Predictions:
        return Predictions(self.centre + self.scale * self.fitted.predict(x, steps).values)

    def work(self, queries: int) -> int:
        return self.fitted.work(queries)

    def warnings(self, step: float) -> list[str]:
        return self.fitted.warnings(step)


def _check_size(rows: Rows) -> None:
    most = min(_MOST_ROWS, int((_MOST_PRODUCTS / rows.x.shape[1]) ** 0.5))
    if len(rows) > most:
        message = _(
            "With these predictors an SVM takes at most {most:,} training rows, not {rows:,}."
        )
        raise InputError(message.format(most=most, rows=len(rows)), "model")
