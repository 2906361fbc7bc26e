"""The result of least squares or of a GLM. Whatever is undefined is NaN."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.models.linear.coefficients import CoefficientTable, critical_value, ratio
from learnscope.engine.models.linear.factorisation import Factorisation
from learnscope.engine.models.linear.families import Gaussian, RowResiduals
from learnscope.engine.models.linear.predictor import LinearPredictor
from learnscope.engine.models.linear.scaling import row_blocks

_FULL_LEVERAGE = 1 - 1e-10
_CANCELLED = 1e-8


@dataclass(eq=False)
class GlmResults:
    """A fitted GLM or least-squares model, with what R's `summary` and `plot` report of it.

    Rows of weight 0 get fitted values, but count for nothing, not even degrees of freedom.
    """

    predictor: LinearPredictor
    columns: Floats
    """The scaled design, (p, rows)."""
    y: Floats
    weights: Floats
    row_residuals: RowResiduals
    deviance: float
    """For least squares, the RSS. It is exactly 0 for a perfect fit."""
    df_residual: int
    factorisation: Factorisation
    """Of all the rows in use. It settles which columns are aliased."""
    working_weights: Floats
    root: Floats
    """(p, any): root·rootᵀ·dispersion is the covariance of the predictor's solution."""
    undetermined: Floats | None = None
    """(p, any): the directions in which separation leaves the solution undetermined."""
    offset: Floats | None = None
    converged: bool = True
    conversion: Floats | None = None

    @property
    def is_least_squares(self) -> bool:
        return isinstance(self.predictor.family, Gaussian)

    @property
    def separated(self) -> bool:
        """Whether some coefficient has no finite estimate."""
        return bool(self.predictor.separations)

    @property
    def separated_rows(self) -> Bools:
        """The rows whose fitted value is a limit: a probability of 0 or 1, or a count of 0."""
        return np.isinf(self.eta)

    @property
    def rank(self) -> int:
        return self.factorisation.rank

    @property
    def has_intercept(self) -> bool:
        return bool(self.factorisation.kept[0])

    @property
    def aliased(self) -> Bools:
        aliased = ~self.factorisation.kept
        aliased[0] = False  # an absent intercept is 0 by choice
        return aliased

    @property
    def df_model(self) -> int:
        return self.rank - self.has_intercept

    @property
    def df_null(self) -> int:
        return self.df_model + self.df_residual

    @cached_property
    def null_deviance(self) -> float:
        """The deviance of the intercept alone, which for least squares is Σ w (y − ȳ)².

        Without an intercept it is that of η = 0, or Σ w y², as in R. R² and F then follow.
        """
        used, family = self.weights > 0, self.predictor.family
        offset = np.zeros(len(self.y)) if self.offset is None else self.offset
        y, weights, offset = self.y[used], self.weights[used], offset[used]
        if self.has_intercept:
            return family.null_deviance(y, weights, offset)
        return float(weights @ family.row_residuals(y, offset).deviances)

    @property
    def dispersion(self) -> float:
        """What the standard errors assume: σ² for least squares, and 1 for a GLM."""
        return _quotient(self.deviance, self.df_residual) if self.is_least_squares else 1.0

    @property
    def sigma(self) -> float:
        return math.sqrt(self.dispersion)

    @cached_property
    def pearson_dispersion(self) -> float:
        """Pearson's χ² over its degrees of freedom. Well above 1, it means overdispersion."""
        return _quotient(float(self._pearson_squares.sum()), self.df_residual)

    @property
    def r2(self) -> float:
        """The share of the null deviance that is explained, which for least squares is R²."""
        return _quotient(self._explained, self.null_deviance)

    @property
    def adjusted_r2(self) -> float:
        return 1 - (1 - self.r2) * _quotient(self.df_null, self.df_residual)

    @property
    def f_statistic(self) -> float:
        if not self.is_least_squares:
            return math.nan
        return _quotient(self._explained, self.df_model * self.dispersion)

    @property
    def p_value(self) -> float:
        """Against the intercept alone: by F for least squares, else by the likelihood ratio."""
        from scipy.special import chdtrc, fdtrc

        if self.is_least_squares:
            return float(fdtrc(self.df_model, self.df_residual, self.f_statistic))
        return float(chdtrc(self.df_model, self._explained)) if self.df_model else math.nan

    @cached_property
    def log_likelihood(self) -> float:
        return self.predictor.family.log_likelihood(self.y, self.weights, self.deviance)

    @property
    def aic(self) -> float:
        """Least squares counts σ as a parameter, as R does."""
        return 2 * (self.rank + self.is_least_squares - self.log_likelihood)

    def converted(self, matrix: Floats) -> "GlmResults":
        """The same fit, reporting matrix·β for β. The matrix is (p, p) and invertible."""
        aliased = self.aliased
        if matrix[aliased][:, ~aliased].any():
            # Kept columns spill into aliased ones. Move that share to those that explain them.
            null = matrix @ self.predictor.scaling.original(self.factorisation.null_space(aliased))
            matrix = matrix - null @ np.linalg.solve(null[aliased], matrix[aliased])
        return replace(self, conversion=matrix)

    @cached_property
    def coefficients(self) -> CoefficientTable:
        aliased = self.aliased
        reported = self._reported(np.concatenate((self.predictor.solution[:, None], self.root), 1))
        # Unlike a sum of squares, hypot holds at any scale.
        estimates, errors = reported[:, 0], np.hypot.reduce(reported[:, 1:], axis=1) * self.sigma
        undefined, diverging = aliased, np.zeros(len(aliased), bool)
        if self.undetermined is not None:
            sizes = self._reported(np.abs(self.undetermined), absolute=True)
            diverging = _exceeds_rounding(self._reported(self.undetermined), sizes) & ~aliased
            undefined = aliased | diverging
        estimates[undefined] = errors[undefined] = np.nan
        return CoefficientTable(estimates, errors, aliased, diverging, self._df_of_tests)

    def predict(self, x: Floats, offset: Floats | None = None) -> Floats:
        """The mean response (rows,) at the columns x (rows, p − 1)."""
        return self.predictor.predict(x, offset)

    def confidence_interval(
        self, x: Floats, level: float = 0.95, offset: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Lower and upper ends for the mean at x. A GLM's are found for η, then transformed."""
        return self._interval(x, level, offset, noise=0)

    def prediction_interval(self, x: Floats, level: float = 0.95) -> tuple[Floats, Floats]:
        """Lower and upper ends for a new response of weight 1. Undefined for a GLM."""
        return self._interval(x, level, None, noise=1 if self.is_least_squares else math.nan)

    @cached_property
    def eta(self) -> Floats:
        """The linear predictor η of the training rows."""
        return self.predictor.eta(self.columns, self.offset)

    @cached_property
    def fitted(self) -> Floats:
        return self.predictor.family.mean(self.eta)

    @property
    def residuals(self) -> Floats:
        """y − fitted."""
        return self.row_residuals.residuals

    @cached_property
    def deviance_residuals(self) -> Floats:
        return np.sign(self.residuals) * np.sqrt(self._weighted(self.row_residuals.deviances))

    @cached_property
    def leverages(self) -> Floats:
        """h, the diagonal of the hat matrix."""
        leverages = self.working_weights * self._unit_variances(self.columns)
        leverages[leverages > _FULL_LEVERAGE] = 1
        leverages[self.separated_rows] = np.nan
        return leverages

    @cached_property
    def standardised_residuals(self) -> Floats:
        """The deviance residuals over σ√(1 − h), as R's `rstandard`."""
        spread = self.sigma * np.sqrt(1 - self.leverages)
        return ratio(self.deviance_residuals, spread * (self.weights > 0))

    @cached_property
    def cooks_distances(self) -> Floats:
        """r²h / (rank·dispersion·(1 − h)²), for Pearson residuals r."""
        below = (1 - self.leverages) ** 2 * self.dispersion * self.rank
        return ratio(self._pearson_squares * self.leverages, below)

    @cached_property
    def leave_one_out(self) -> Floats:
        """Each row's prediction from the other rows. Undefined at leverage 1, and for a GLM."""
        return self.y - ratio(self.residuals, (1 - self.leverages) * self.is_least_squares)

    @property
    def _explained(self) -> float:
        return max(self.null_deviance - self.deviance, 0.0) if self.df_model else 0.0

    @property
    def _df_of_tests(self) -> float:
        return self.df_residual if self.is_least_squares else math.inf

    @property
    def _pearson_squares(self) -> Floats:
        residuals, variances, _ = self.row_residuals
        with np.errstate(all="ignore"):  # a variance of 0 is a limit, or has underflowed
            return self._weighted(np.where(residuals == 0, 0, residuals**2 / variances))

    def _weighted(self, values: Floats) -> Floats:
        """A row of weight 0 may be infinitely wrong."""
        return self.weights * np.where(self.weights > 0, values, 0)

    def _reported(self, coefficients: Floats, absolute: bool = False) -> Floats:
        original = self.predictor.scaling.original(coefficients, absolute)
        if self.conversion is None:
            return original
        with np.errstate(over="ignore", invalid="ignore"):  # high raw powers can leave the floats
            reported = (np.abs(self.conversion) if absolute else self.conversion) @ original
        return np.where(np.isfinite(reported), reported, np.nan)

    def _unit_variances(self, columns: Floats) -> Floats:
        variances = np.empty(columns.shape[1])
        for block in row_blocks(*columns.shape):
            variances[block] = np.square(self.root.T @ columns[:, block]).sum(axis=0)
        return variances

    def _interval(
        self, x: Floats, level: float, offset: Floats | None, noise: float
    ) -> tuple[Floats, Floats]:
        columns = self.predictor.scaling.columns(x)
        eta = self.predictor.eta(columns, offset)
        errors = self.sigma * np.sqrt(self._unit_variances(columns) + noise)
        if self.undetermined is not None:
            sizes = np.abs(columns.T) @ np.abs(self.undetermined)
            errors[_exceeds_rounding(columns.T @ self.undetermined, sizes)] = np.nan
        margin = critical_value(level, self._df_of_tests) * errors
        return self.predictor.family.mean(eta - margin), self.predictor.family.mean(eta + margin)


def _quotient(above: float, below: float) -> float:
    return above / below if below > 0 else math.nan


def _exceeds_rounding(sums: Floats, sizes: Floats) -> Bools:
    """The rows in which some sum is more than the rounding of its parts."""
    return np.count_nonzero(np.abs(sums) > _CANCELLED * sizes, axis=1) > 0
