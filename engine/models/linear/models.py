"""Linear regression, ridge, and the generalised linear models."""

from typing import Annotated, Any

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import errors_within
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.base import (
    Curves,
    FittedModel,
    Model,
    OneClass,
    Path,
    Steps,
)
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.runtime.progress import Task, run_to_end
from learnscope.engine.runtime.threads import parallel_map
from learnscope.engine.settings.fields import Number, Place

PENALTY_PATH = Path(
    field="penalty",
    label=N_("Penalty λ"),
    naming=N_("λ = {}"),
    minimum=1e-9,
    maximum=1e12,
    examples=(0.01, 1, 30, 1000),
    grid=tuple(m * 10.0**power for power in range(-3, 4) for m in (1, 3)),
    larger_is_flexible=False,
    log=True,
    whole=False,
)
Penalty = Annotated[
    float,
    Number(
        PENALTY_PATH.label,
        PENALTY_PATH.minimum,
        PENALTY_PATH.maximum,
        slider=(1e-3, 1e5),
        log=True,
        help=N_("How hard the standardised coefficients are shrunk towards 0."),
        place=Place.MODEL,
    ),
]
Degree = Annotated[
    int,
    Number(
        N_("Degree"),
        1,
        15,
        whole=True,
        slider=(1, 15),
        help=N_("Add powers of each numeric predictor, up to this one."),
    ),
]


def by_leverages(fit: Any, steps: Steps) -> Floats:
    """Least squares predicts a row that is left out with its residual over 1 − leverage."""
    fits = [fit.inference(step).fit for step in steps]
    # Close to 1, that division would lose its digits.
    return np.array(
        [np.where(each.leverages < 1 - 1e-6, each.leave_one_out, np.nan) for each in fits]
    )


class Linear(Model):
    id = "linear"
    title = N_("Linear")
    capabilities = (
        Capability.REGRESSION
        | Capability.LINEAR_SMOOTHER
        | Capability.LEAVE_ONE_OUT
        | Capability.COEFFICIENTS
        | Capability.INFERENCE
    )

    def leave_one_out(self, rows: Rows, steps: Steps) -> Floats:
        return by_leverages(self.fit(rows), steps)

    def fit(self, rows: Rows) -> FittedModel:
        from learnscope.engine.data.design.matrix import DesignMatrix
        from learnscope.engine.models.linear.fitted import LinearFit
        from learnscope.engine.models.linear.least_squares import least_squares

        terms = DesignMatrix.of(rows)
        return LinearFit.of(terms, least_squares(terms.columns(rows.x), rows.y))

    def fit_sets(self, x: Floats, y: Floats, steps: Steps) -> Curves:
        return Ridge().fit_sets(x, y, [0.0])

    def sets_at_once(self, rows: int) -> int:
        return Ridge().sets_at_once(rows)


class Ridge(Model):
    id = "ridge"
    title = N_("Ridge")
    capabilities = (
        Capability.REGRESSION
        | Capability.LINEAR_SMOOTHER
        | Capability.COEFFICIENTS
        | Capability.PENALTY
    )
    path = PENALTY_PATH
    for_one_predictor = (("degree", 10),)

    penalty: Penalty = 1.0
    degree: Degree = 1

    def fit(self, rows: Rows) -> FittedModel:
        from learnscope.engine.data.design.matrix import DesignMatrix
        from learnscope.engine.models.linear.fitted import RidgeFit
        from learnscope.engine.models.linear.ridge import ridge_path

        terms = DesignMatrix.of(rows, self.degree, centred=True)
        return RidgeFit(terms, ridge_path(terms.columns(rows.x), rows.y))

    def fit_sets(self, x: Floats, y: Floats, steps: Steps) -> Curves:
        from learnscope.engine.models.linear.ridge_sets import ridge_sets

        return ridge_sets(x, [y], self.degree, steps)[0]

    def fit_sets_and_truth(
        self, x: Floats, y: Floats, truth: Floats, steps: Steps
    ) -> tuple[Curves, Curves]:
        from learnscope.engine.models.linear.ridge_sets import ridge_sets

        noisy, noise_free = ridge_sets(x, [y, truth], self.degree, steps)
        return noisy, noise_free

    def sets_at_once(self, rows: int) -> int:
        return max(1, 5_000 // rows)


class Logistic(Model):
    id = "logistic"
    title = N_("Logistic")
    capabilities = Capability.CLASSIFICATION | Capability.COEFFICIENTS | Capability.INFERENCE

    def fit(self, rows: Rows) -> FittedModel:
        return run_to_end(self.fitting(rows))

    def fitting(self, rows: Rows) -> Task[FittedModel]:
        from learnscope.engine.data.design.matrix import DesignMatrix
        from learnscope.engine.models.linear.fitted import LinearFit, LogisticFit, OneAgainstRest
        from learnscope.engine.models.linear.glm import logistic

        labels, terms, classes = np.unique(rows.y), DesignMatrix.of(rows), len(rows.classes)
        columns = terms.columns(rows.x)

        def against_rest(label: int) -> Task[LinearFit]:
            fit = yield from logistic(columns, 1.0 * (rows.y == label))
            return LinearFit.of(terms, fit, _("log odds of {}"), _("Odds ratio"))

        if len(labels) == 1:
            return OneClass(labels, classes)
        if len(labels) == 2:
            fit = yield from against_rest(labels[1])
            return LogisticFit(fit.names, fit.spreads, fit.core, labels, classes)
        predictors, texts = [], []
        for fitting in parallel_map(map(against_rest, labels), len(labels), rows.x.size):
            fit = yield from fitting
            predictors.append(fit.core.fit.predictor)
            texts += fit.warnings(0)
        return OneAgainstRest(terms, predictors, texts, labels, classes)


class Poisson(Model):
    id = "poisson"
    title = N_("Poisson")
    capabilities = (
        Capability.REGRESSION
        | Capability.COUNTS_ONLY
        | Capability.EXPOSURE
        | Capability.COEFFICIENTS
        | Capability.INFERENCE
    )

    def fit(self, rows: Rows) -> FittedModel:
        return run_to_end(self.fitting(rows))

    def fitting(self, rows: Rows) -> Task[FittedModel]:
        from learnscope.engine.data.design.matrix import DesignMatrix
        from learnscope.engine.models.linear.families import check_counts
        from learnscope.engine.models.linear.fitted import LinearFit
        from learnscope.engine.models.linear.glm import poisson

        terms, offset = (
            DesignMatrix.of(rows),
            None if rows.exposure is None else np.log(rows.exposure),
        )
        with errors_within("target"):
            check_counts(rows.y)
        fit = yield from poisson(terms.columns(rows.x), rows.y, offset=offset)
        return LinearFit.of(
            terms, fit, _("log {}") if offset is None else _("log rate of {}"), _("Rate ratio")
        )
