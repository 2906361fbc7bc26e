"""Analysis of variance and of deviance: tests of whole terms, and of nested fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import null_space, solve_triangular
from scipy.special import chdtrc, chdtri, fdtrc, fdtri

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.models.linear.coefficients import ratio
from learnscope.engine.models.linear.factorisation import COLLINEAR, factorise
from learnscope.engine.models.linear.families import GlmFamily
from learnscope.engine.models.linear.glm import glm
from learnscope.engine.models.linear.intercept import usable_columns
from learnscope.engine.models.linear.multinomial import MultinomialResults, multinomial
from learnscope.engine.models.linear.results import GlmResults
from learnscope.engine.runtime.progress import Progress, Task, as_subtask

Results = GlmResults | MultinomialResults


class Loss(NamedTuple):
    """How much higher the deviance is without some columns, and how many coefficients go."""

    deviance: float
    df: int


Dropping = Callable[[Bools], Task[Loss]]
"""The loss from dropping the marked columns (p,), of which the intercept is never one."""


@dataclass(frozen=True, eq=False)
class Tests:
    """Tests of several differences in deviance, on `df` degrees of freedom. All are (tests,).

    Least squares has F = (difference / df) / variance, for an estimate of σ² on `df_variance`.
    Other fits have no `variance`, and the difference itself is χ².
    """

    differences: Floats
    df: Floats
    variance: Floats | None = None
    df_variance: Floats | None = None

    @classmethod
    def of(cls, differences: Floats, df: Floats, largest: Sequence[Results]) -> "Tests":
        """`largest` is, for all tests or for each, the fit whose residuals estimate σ²."""
        differences = np.where(df == 0, 0, np.maximum(differences, 0))
        if not largest or not largest[0].is_least_squares:
            return cls(differences, df)
        rss, df_variance = np.array([(fit.deviance, fit.df_residual) for fit in largest]).T
        return cls(differences, df, ratio(rss, df_variance), df_variance)

    @property
    def f(self) -> Floats:
        assert self.variance is not None
        return ratio(self.differences, self.df * self.variance)

    @property
    def p_values(self) -> Floats:
        df = np.where(self.df > 0, self.df, np.nan)
        if self.df_variance is None:
            return chdtrc(df, self.differences)
        return fdtrc(df, self.df_variance, self.f)

    def critical_differences(self, level: float) -> Floats:
        """The differences that useless columns stay below with this probability."""
        df = np.where(self.df > 0, self.df, np.nan)
        if self.df_variance is None:
            return chdtri(df, 1 - level)
        return fdtri(df, self.df_variance, level) * df * self.variance


class TermTests(NamedTuple):
    """One test for each term of a design, in two senses."""

    dropped: Tests
    """After all the terms that do not contain it: type II, as `car::Anova` and `drop1`."""
    sequential: Tests
    """After the terms before it: type I, as R's `anova`."""


def term_tests(design: DesignMatrix, fit: Results, dropping: Dropping) -> Task[TermTests]:
    """Each test is the difference of two losses, with and without the term among those dropped."""
    count = len(design.terms)
    losses: dict[frozenset[int], Loss] = {frozenset(): Loss(0, 0)}
    later = [frozenset(range(k + 1, count)) for k in range(count)]
    containing = [
        frozenset(k for k, other in enumerate(design.terms) if other.contains(term))
        for term in design.terms
    ]
    pairs = [(rest | {k}, rest) for kind in (containing, later) for k, rest in enumerate(kind)]
    needed = [*dict.fromkeys(terms for pair in pairs for terms in pair if terms)]
    for done, terms in enumerate(needed):
        columns = np.zeros(len(design.names), bool)
        for term in terms:
            columns[design.slices[term]] = True
        losses[terms] = yield from as_subtask(dropping(columns), Progress(done, len(needed)))
    changes = np.array([np.subtract(losses[more], losses[fewer]) for more, fewer in pairs])
    kinds = changes.reshape(2, count, 2).mT
    return TermTests(*(Tests.of(rises, df, [fit]) for rises, df in kinds))


def glm_dropping(fit: GlmResults) -> Dropping:
    """Least squares needs no new fit, and a GLM does."""
    if not fit.is_least_squares:
        return partial(_refit_glm, fit)
    aliases = fit.factorisation.null_space(fit.aliased)
    return partial(_rise_of_rss, fit, np.where(np.abs(aliases) > COLLINEAR, aliases, 0))


def multinomial_dropping(fit: MultinomialResults, x: Floats, y: Ints, intercept: bool) -> Dropping:
    """For the columns x and the classes y that it was fitted to."""

    def refit(dropped: Bools) -> Task[Loss]:
        if not (rest := x[:, ~dropped[1:]]).any():
            return _to_null(fit)
        smaller = yield from multinomial(rest, y, intercept=intercept)
        return _loss(fit, smaller)

    return refit


def _rise_of_rss(fit: GlmResults, aliases: Floats, dropped: Bools) -> Task[Loss]:
    """(Lβ)ᵀ(LVLᵀ)⁻¹Lβ, for the constraints Lβ = 0 that dropping the columns imposes.

    An aliased column that stays can stand in for dropped ones, and so lifts a constraint.
    """
    yield Progress(0, 1)
    gone = dropped & fit.factorisation.kept
    root, solution = fit.root[gone], fit.predictor.solution[gone]
    if (stand_ins := aliases[gone][:, ~dropped[fit.aliased]]).any():
        constraints = null_space(stand_ins.T, COLLINEAR).T
        root, solution = constraints @ root, constraints @ solution
    if not len(root):
        return Loss(0, 0)
    effects = solve_triangular(np.linalg.qr(root.T, mode="r"), solution, trans="T")
    return Loss(float(effects @ effects), len(root))


def _refit_glm(fit: GlmResults, dropped: Bools) -> Task[Loss]:
    family, rest = fit.predictor.family, fit.columns[1:][~dropped[1:]].T
    assert isinstance(family, GlmFamily)
    if not rest.any():
        return _to_null(fit)
    smaller = yield from glm(family, rest, fit.y, fit.weights, fit.offset, fit.has_intercept)
    return _loss(fit, smaller)


def _to_null(fit: Results) -> Loss:
    return Loss(fit.null_deviance - fit.deviance, fit.df_model)


def _loss(fit: Results, smaller: Results) -> Loss:
    rise = smaller.deviance - fit.deviance if fit.converged and smaller.converged else np.nan
    return Loss(rise, fit.rank - smaller.rank)


def is_nested(inner: DesignMatrix, inner_x: Floats, outer: DesignMatrix, outer_x: Floats) -> bool:
    """Whether the outer design's columns span the inner's, on the same rows as each encodes them.

    The columns decide, and not their names: `x + I(x^2)` lies within `poly(x, 3)`.
    """
    spanning, ones = outer.columns(outer_x), np.ones((len(inner_x), int(inner.has_intercept)))
    columns = np.hstack([spanning, ones, inner.columns(inner_x)])
    scaled, usable = usable_columns(columns, None, outer.has_intercept)
    return not factorise(scaled, None, usable).kept[1 + spanning.shape[1] :].any()
