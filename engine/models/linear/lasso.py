"""The lasso, with its whole path from one run of scikit-learn's LARS."""

import threading
from dataclasses import dataclass, replace

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import N_
from learnscope.engine.data.design.standardised import StandardisedDesign
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.adapter import quietly
from learnscope.engine.models.base import FittedModel, Model, Steps
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.linear.models import PENALTY_PATH, Degree, Penalty, Ridge
from learnscope.engine.models.linear.protocols import Coefficients
from learnscope.engine.models.predictions import Predictions

# LARS is a Python loop of tiny calls. Two threads in it pass Python's lock to and fro, and the
# window gets no turn.
_ONE_AT_A_TIME = threading.Lock()


class Lasso(Model):
    """Minimises RSS / 2n + λ Σ |βⱼ| on standardised columns, as scikit-learn's `Lasso`."""

    id = "lasso"
    title = N_("Lasso")
    capabilities = Capability.REGRESSION | Capability.COEFFICIENTS | Capability.PENALTY
    path = replace(PENALTY_PATH, examples=(0.003, 0.1, 1, 10), grid=PENALTY_PATH.grid[:10])
    for_one_predictor = (("degree", 10),)
    flexibility_signs = Ridge.flexibility_signs

    penalty: Penalty = 0.1
    degree: Degree = 1

    def usual_grid(self, rows: int, columns: int) -> dict[str, str]:
        # The penalty is in the units of the response, which may be anything.
        return {"penalty": "0.0001..10000"}

    def fit(self, rows: Rows) -> FittedModel:
        """The path is a straight line between its knots, so finding those gives all of it."""
        from sklearn.linear_model import lars_path

        standardised = StandardisedDesign.of_design(
            self.terms(rows, self.degree, centred=True), rows
        )
        centre, scale = rows.y.mean(), rows.y.std() or 1.0
        # Its tolerances are absolute, and suit a response of about unit size.
        with _ONE_AT_A_TIME, quietly():
            knots, _active, slopes = lars_path(
                standardised.columns(rows.x),
                (rows.y - centre) / scale,
                method="lasso",
                Gram="auto",
                max_iter=20_000,
            )
        return _LassoPath(standardised, centre, scale * knots[::-1], scale * slopes[:, ::-1])

    def sets_at_once(self, rows: int) -> int:
        return 4


@dataclass(frozen=True, eq=False)
class _LassoPath:
    """`slopes` (columns, knots) are those of the standardised columns, at rising penalties."""

    standardised: StandardisedDesign
    mean: float
    knots: Floats
    slopes: Floats

    def _slopes(self, steps: Steps) -> Floats:
        return np.column_stack([np.interp(steps, self.knots, each) for each in self.slopes])

    def predict(self, x: Floats, steps: Steps) -> Predictions:
        return Predictions(self.mean + self._slopes(steps) @ self.standardised.columns(x).T)

    def coefficients(self, steps: Steps) -> Coefficients:
        slopes = self._slopes(steps) / self.standardised.scale
        values = np.column_stack([self.mean - slopes @ self.standardised.centre, slopes])
        return Coefficients(self.standardised.design, values)

    def penalties(self) -> tuple[float, float]:
        largest = float(self.knots[-1]) or 1.0
        return largest / 2_000, 1.5 * largest

    @property
    def glmnet_ratio(self) -> float:
        return 1.0
