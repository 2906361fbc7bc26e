"""A model's coefficients on resamples of its rows. Import this only when it is needed.

The design is learnt once, from all the rows. With knots or orthogonal polynomials of its own, each
resample would have coefficients that mean something else.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.data.design.terms import Term
from learnscope.engine.data.rows import Rows
from learnscope.engine.evaluation.replicates import Failure, Replicates, Resampler, one_by_one
from learnscope.engine.models.base import Model
from learnscope.engine.models.linear.families import BINOMIAL
from learnscope.engine.models.linear.glm import logistic, poisson
from learnscope.engine.models.linear.least_squares import least_squares
from learnscope.engine.models.linear.multinomial import multinomial
from learnscope.engine.models.linear.multinomial_fit import MultinomialFit
from learnscope.engine.models.linear.protocols import HasCoefficients
from learnscope.engine.models.linear.results import GlmResults
from learnscope.engine.models.linear.reweighting import Reweighting
from learnscope.engine.runtime.progress import Task, as_task

_LARGEST_BATCH, _BATCH_CELLS = 100, 200_000
_NEGLIGIBLE = 1e-7
_AS_GIVEN = {"formula": "", "degree": 1}
"""The settings under which a model takes columns as they are."""


@dataclass(frozen=True, eq=False)
class GlmRefits:
    """An `Estimator` of the coefficients of the columns `x` (rows, p − 1) of an unpenalised fit."""

    fit: GlmResults
    x: Floats
    resampler: Resampler

    @cached_property
    def estimates(self) -> Floats:
        return self.fit.predictor.scaling.original(self.fit.predictor.solution[:, None])[:, 0]

    @property
    def batch(self) -> int:
        return max(1, min(_LARGEST_BATCH, _BATCH_CELLS // self.fit.columns.size))

    def on_resamples(self, draws: Ints) -> Task[tuple[Floats, Ints]]:
        weights, y = draws.astype(float), None
        if self.resampler.counts is not None:
            weights, y = np.ones(draws.shape), weights
        values = np.full((len(draws), len(self.estimates)), np.nan)
        if self.fit.converged and not self.fit.separated:
            values = yield from self._reweighting.refits(weights, y)
        failures = np.zeros(len(draws), dtype=np.intp)
        for k in np.flatnonzero(np.isnan(values).any(axis=1)):
            values[k], failures[k] = yield from self._refit(
                weights[k], self.fit.y if y is None else y[k]
            )
        return values, failures

    def reported(self, replicates: Replicates) -> Replicates:
        """As the table of coefficients has them. One with no estimate has no replicates."""
        values, estimates = replicates.values, self.fit.coefficients.estimates
        if (conversion := self.fit.conversion) is not None:
            is_lost = _spread(np.isnan(values), conversion)
            with np.errstate(over="ignore", invalid="ignore"):
                values = np.where(is_lost, np.nan, np.nan_to_num(values) @ conversion.T)
        return _where_estimated(replace(replicates, estimates=estimates, values=values))

    def mean(self, eta: Floats) -> Floats:
        return self.fit.predictor.family.mean(eta)

    @cached_property
    def _reweighting(self) -> Reweighting:
        return Reweighting(self.fit)

    def _refit(self, weights: Floats, y: Floats) -> Task[tuple[Floats, Failure]]:
        """By the solver that made the fit, which tells what a resample leaves undetermined."""
        is_used = np.append(True, self.fit.factorisation.kept[1:])
        values = np.where(is_used, np.nan, 0)
        try:
            refit = yield from self._solve(self.x[:, is_used[1:]], y, weights)
        except InputError:
            return values, Failure.REFUSED
        if not refit.converged:
            return values, Failure.NO_CONVERGENCE
        is_lost = _undetermined(refit)
        values[is_used] = np.where(is_lost, np.nan, refit.coefficients.estimates)
        if is_lost.any():
            return values, Failure.UNDETERMINED
        return values, Failure.SEPARATION if refit.separated else Failure.NONE

    def _solve(self, x: Floats, y: Floats, weights: Floats) -> Task[GlmResults]:
        fit = self.fit
        if fit.is_least_squares:
            return as_task(lambda: least_squares(x, y, weights, intercept=fit.has_intercept))
        if fit.predictor.family is BINOMIAL:
            return logistic(x, y, weights, intercept=fit.has_intercept)
        return poisson(x, y, weights, fit.offset, intercept=fit.has_intercept)


def _where_estimated(replicates: Replicates) -> Replicates:
    is_known = np.isfinite(replicates.values) & ~np.isnan(replicates.estimates)
    return replace(replicates, values=np.where(is_known, replicates.values, np.nan))


def _spread(is_lost: Bools, conversion: Floats | None) -> Bools:
    """The reported coefficients (…, p) that depend on a lost one."""
    return is_lost if conversion is None else is_lost @ (conversion != 0).T


def _undetermined(fit: GlmResults) -> Bools:
    """The aliased coefficients (p,), and those that took their places and so mean something else.

    Without its baseline, a factor loses its last level, and the others are measured from that one.
    """
    if not (aliased := fit.coefficients.aliased).any():
        return aliased
    null, original = fit.factorisation.null_space(aliased), fit.predictor.scaling.original
    null[np.abs(null) < _NEGLIGIBLE] = 0
    moves = np.abs(original(null)) > _NEGLIGIBLE * original(np.abs(null), absolute=True)
    return np.asarray(moves.any(axis=1))


@dataclass(frozen=True, eq=False)
class _SeparateRefits(ABC):
    """An `Estimator` that takes a fit of its own for each resample of the `rows`."""

    rows: Rows
    resampler: Resampler
    estimates: Floats

    @property
    def batch(self) -> int:
        return 5 if self.rows.x.size < _BATCH_CELLS // 10 else 1

    def on_resamples(self, draws: Ints) -> Task[tuple[Floats, Ints]]:
        return one_by_one(self._refit, draws, len(self.estimates))

    def reported(self, replicates: Replicates) -> Replicates:
        return _where_estimated(replicates)

    @abstractmethod
    def _refit(self, rows: Ints) -> Task[tuple[Floats, Failure]]: ...


@dataclass(frozen=True, eq=False)
class ModelRefits(_SeparateRefits):
    """Any model's coefficients. The model scales, shrinks and selects each time anew."""

    model: Model
    design: DesignMatrix

    def mean(self, eta: Floats) -> Floats:
        return eta

    @cached_property
    def _plain(self) -> Model:
        return self.model.changed({k: v for k, v in _AS_GIVEN.items() if k in self.model.kinds()})

    @cached_property
    def _columns(self) -> Rows:
        return Rows(self.design.columns(self.rows.x), self.rows.y, seed=self.rows.seed)

    @cached_property
    def _varies(self) -> Bools:
        return np.asarray(np.ptp(self._columns.x, axis=0) > 0)

    @cached_property
    def _factors(self) -> list[tuple[Term, slice]]:
        """The terms of one predictor that only indicate levels, and their places in x."""
        x, terms = self._columns.x, zip(self.design.terms, self.design.slices, strict=True)
        places = ((term, slice(part.start - 1, part.stop - 1)) for term, part in terms)
        return [
            (term, place)
            for term, place in places
            if len(term.predictors) == 1 and np.isin(x[:, place], (0, 1)).all()
        ]

    def _refit(self, rows: Ints) -> Task[tuple[Floats, Failure]]:
        resample = self._columns.take(rows)
        fit = yield from self._plain.fitting(resample)
        assert isinstance(fit, HasCoefficients)
        is_lost = self._undetermined(resample.x)
        values = np.where(is_lost, np.nan, fit.coefficients([self.model.complexity]).values[0])
        return values, Failure.UNDETERMINED if is_lost.any() else Failure.NONE

    def _undetermined(self, x: Floats) -> Bools:
        """A penalty gives a number even for a level that was not drawn, but it is no estimate."""
        is_lost = np.append(False, self._varies & (np.ptp(x, axis=0) == 0))
        without_baseline = {
            term.predictors[0]
            for term, place in self._factors
            if x[:, place].any(axis=1).all() and self._varies[place].any()
        }
        for term, part in zip(self.design.terms, self.design.slices, strict=True):
            if without_baseline.intersection(term.predictors):
                is_lost[0] = is_lost[part] = True
        return is_lost


@dataclass(frozen=True, eq=False)
class MultinomialRefits(_SeparateRefits):
    """A multinomial fit's coefficients, one class after another."""

    fit: MultinomialFit

    @cached_property
    def _columns(self) -> Floats:
        return self.fit.design.columns(self.rows.x)

    def _refit(self, rows: Ints) -> Task[tuple[Floats, Failure]]:
        design, x, nothing = self.fit.design, self._columns[rows], np.nan * self.estimates
        labels, codes = np.unique(self.rows.y[rows], return_inverse=True)
        if len(labels) < len(self.fit.labels):
            return nothing, Failure.UNDETERMINED
        refit = yield from multinomial(x, codes, design.conversion(), design.has_intercept)
        if not refit.converged:
            return nothing, Failure.NO_CONVERGENCE
        values = refit.coefficients.estimates
        if refit.rank == self.fit.results.rank:
            return values.ravel(), Failure.SEPARATION if refit.separated else Failure.NONE
        is_used = ~self.fit.results.coefficients.aliased[0]
        is_lost = np.zeros(len(is_used), dtype=bool)
        is_lost[is_used] = _undetermined(
            least_squares(x[:, is_used[1:]], 1.0 * codes, intercept=design.has_intercept)
        )
        values = np.where(_spread(is_lost, design.conversion()), np.nan, values)
        return values.ravel(), Failure.UNDETERMINED
