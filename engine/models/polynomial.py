"""Polynomial regression."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.polynomial.legendre import legvander

from engine.arrays import Floats
from engine.data.rows import Rows
from engine.fields import Number, Place
from engine.i18n import N_, _
from engine.models.base import Path, RegressionModel, Regressor, Steps
from engine.models.capabilities import HasCoefficients, HasInference
from engine.models.regression import by_leverages

_HIGHEST = 25


class Polynomial(RegressionModel):
    id = "polynomial"
    title = N_("Polynomial")
    path = Path(
        field="degree",
        label=N_("Degree"),
        naming=N_("Degree {}"),
        least=0,
        most=_HIGHEST,
        examples=(1, 3, 6, 12),
        ladder=tuple(range(13)),
        larger_is_flexible=True,
        is_shared=False,
    )
    capabilities = (HasInference, HasCoefficients)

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

    def most(self, rows: int) -> int:
        return min(rows - 1, _HIGHEST)

    def too_few_rows(self, complexity: float, rows: int) -> str:
        message = _("Degree {degree} needs at least {needed} points, and there are {rows}.")
        return message.format(degree=complexity, needed=complexity + 1, rows=rows)

    def ladder(self, rows: int) -> list[float]:
        return list(range(min(max(12, self.degree), self.most(rows)) + 1))

    def fit(self, rows: Rows) -> Regressor:
        """Every numeric predictor gets its own powers."""
        from engine.models.linear.least_squares import least_squares
        from engine.models.linear_fits import LinearFit, NestedFits
        from engine.models.terms import Terms

        def of_degree(degree: int) -> LinearFit:
            terms = Terms.of(rows, degree)
            return LinearFit.of(terms, least_squares(terms.columns(rows.x), rows.y))

        return NestedFits(of_degree, nbytes=(rows.x.nbytes + 40 * len(rows)) * (self.degree + 1))

    def leave_one_out(self, rows: Rows, steps: Steps) -> Floats:
        return by_leverages(self.fit(rows), steps)

    def fit_sets(self, x: Floats, y: Floats, steps: Steps) -> "_Fits":
        """Degrees are nested, so one QR of the highest serves them all.

        Raw powers of x would lose rank long before degree 12; Legendre polynomials do not.
        """
        sets, rows = x.shape
        terms = int(steps[-1]) + 1
        centre, radius = float(x.max() + x.min()) / 2, float(np.ptp(x)) / 2 or 1.0
        # With y as the last column, R holds Qᵀy and the residual too. The zero row keeps R square.
        columns = np.zeros((sets, terms + 1, rows + 1))
        columns[:, :terms, :rows] = legvander((x - centre) / radius, terms - 1).transpose(0, 2, 1)
        columns[:, terms, :rows] = y
        r = np.asarray(np.linalg.qr(columns.transpose(0, 2, 1), mode="r"))
        effects = r[:, :, terms]
        coefficients = np.cumsum(np.linalg.inv(r[:, :terms, :terms]) * effects[:, None, :terms], 2)
        unexplained = np.cumsum(effects[:, :0:-1] ** 2, axis=1)[:, ::-1]
        chosen = [*map(int, steps)]
        return _Fits(
            centre, radius, coefficients.transpose(2, 0, 1)[chosen], unexplained.T[chosen] / rows
        )

    def sets_at_once(self, rows: int) -> int:
        return max(1, 10_000 // rows)


@dataclass(frozen=True, eq=False)
class _Fits:
    centre: float
    radius: float
    coefficients: Floats
    mse: Floats

    def predict(self, x: Floats) -> Floats:
        degree = self.coefficients.shape[2] - 1
        return self.coefficients @ legvander((x - self.centre) / self.radius, degree).T

    def training_mse(self) -> Floats:
        return self.mse
