"""Polynomial regression."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.polynomial.legendre import legvander

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.base import FittedModel, Model, Path, Steps
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.linear.models import by_leverages
from learnscope.engine.settings.fields import Number, Place

_HIGHEST = 25


class Polynomial(Model):
    id = "polynomial"
    title = N_("Polynomial")
    capabilities = (
        Capability.REGRESSION
        | Capability.LINEAR_SMOOTHER
        | Capability.LEAVE_ONE_OUT
        | Capability.COEFFICIENTS
        | Capability.INFERENCE
    )
    path = Path(
        field="degree",
        label=N_("Degree"),
        naming=N_("Degree {}"),
        minimum=0,
        maximum=_HIGHEST,
        examples=(1, 3, 6, 12),
        grid=tuple(range(13)),
        larger_is_flexible=True,
        is_shared=False,
        is_nested=True,
    )

    degree: Annotated[
        int,
        Number(
            N_("Degree"),
            0,
            _HIGHEST,
            whole=True,
            slider=(0, 15),
            help=N_("The highest power of x. A higher degree bends more."),
            place=Place.MODEL,
        ),
    ] = 3

    def max_complexity(self, rows: int) -> int:
        return min(rows - 1, _HIGHEST)

    def too_few_rows(self, complexity: float, rows: int) -> str:
        message = _("Degree {degree} needs at least {needed} points, and there are {rows}.")
        return message.format(degree=complexity, needed=complexity + 1, rows=rows)

    def grid(self, rows: int) -> list[float]:
        return list(range(min(max(12, self.degree), self.max_complexity(rows)) + 1))

    def fit(self, rows: Rows) -> FittedModel:
        """Every numeric predictor gets its own powers."""
        from learnscope.engine.data.design.matrix import DesignMatrix
        from learnscope.engine.models.linear.fitted import LinearFit, NestedFits
        from learnscope.engine.models.linear.least_squares import least_squares

        def of_degree(degree: int) -> LinearFit:
            terms = DesignMatrix.of(rows, degree)
            return LinearFit.of(terms, least_squares(terms.columns(rows.x), rows.y))

        return NestedFits(of_degree, nbytes=(rows.x.nbytes + 40 * len(rows)) * (self.degree + 1))

    def leave_one_out(self, rows: Rows, steps: Steps) -> Floats:
        return by_leverages(self.fit(rows), steps)

    def fit_sets(self, x: Floats, y: Floats, steps: Steps) -> "_Fits":
        return _fit_sets(x, [y], steps)[0]

    def fit_sets_and_truth(
        self, x: Floats, y: Floats, truth: Floats, steps: Steps
    ) -> tuple["_Fits", "_Fits"]:
        noisy, noise_free = _fit_sets(x, [y, truth], steps)
        return noisy, noise_free

    def sets_at_once(self, rows: int) -> int:
        return max(1, 10_000 // rows)


@dataclass(frozen=True, eq=False)
class _Fits:
    centre: float
    radius: float
    coefficients: Floats
    mse: Floats

    def predict(self, x: Floats) -> Floats:
        return self.coefficients @ self._basis(x)

    def sums(self, members: Floats, x: Floats) -> Floats:
        return (members @ self.coefficients) @ self._basis(x)

    def training_mse(self) -> Floats:
        return self.mse

    def _basis(self, x: Floats) -> Floats:
        return legvander((x - self.centre) / self.radius, self.coefficients.shape[2] - 1).T


def _fit_sets(x: Floats, responses: list[Floats], steps: Steps) -> list[_Fits]:
    """Degrees are nested, so one QR of the highest serves them all.

    Raw powers of x would lose rank long before degree 12; Legendre polynomials do not.
    """
    sets, rows = x.shape
    terms, chosen = int(steps[-1]) + 1, [*map(int, steps)]
    centre, radius = float(x.max() + x.min()) / 2, float(np.ptp(x)) / 2 or 1.0
    # With each y as a further column, R holds Qᵀy and the residual too. Zero rows keep R square.
    columns = np.zeros((sets, terms + len(responses), rows + len(responses)))
    columns[:, :terms, :rows] = legvander((x - centre) / radius, terms - 1).transpose(0, 2, 1)
    columns[:, terms:, :rows] = np.stack(responses, axis=1)
    r = np.asarray(np.linalg.qr(columns.transpose(0, 2, 1), mode="r"))
    effects = r[:, :, terms:].transpose(1, 2, 0).copy()
    is_within = 1.0 * (np.arange(len(effects))[:, None] <= chosen)
    mse = (effects.T**2 @ (1 - is_within)).transpose(1, 2, 0) / rows
    # A lower degree has 0 for the effects beyond it. All are shaped (terms, y, steps, sets).
    solved = effects[:terms, :, None] * is_within[:terms, None, :, None]
    upper = r.transpose(1, 2, 0).copy()
    for k in reversed(range(terms)):
        solved[k] -= np.einsum("ts,tyds->yds", upper[k, k + 1 : terms], solved[k + 1 :])
        solved[k] /= upper[k, k]
    coefficients = solved.transpose(1, 2, 3, 0).copy()
    return [_Fits(centre, radius, *each) for each in zip(coefficients, mse, strict=True)]
