"""Multinomial logistic regression against the first class, as R's `nnet::multinom`.

With K classes and p columns, coefficients are (K − 1, p) and probabilities (K, rows). A row's
rivals are the classes that it is not in. There is no finite estimate exactly when some direction
raises rows' own classes above some rivals, and lowers them against none. In the limit those rivals
are ruled out, and the rest is fitted anew.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.linalg import cho_solve, eigh, solve_triangular
from scipy.linalg.lapack import dpotrf

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.models.linear.coefficients import CoefficientTable
from learnscope.engine.models.linear.factorisation import Factorisation, factorise
from learnscope.engine.models.linear.intercept import usable_columns
from learnscope.engine.models.linear.irls import MOST_ITERATIONS, SETTLED, STEADY
from learnscope.engine.models.linear.predictor import SeparatingDirection
from learnscope.engine.models.linear.scaling import ScaledColumns, Scaling
from learnscope.engine.models.predictions import softmax
from learnscope.engine.runtime.progress import Progress, Task, blocks

MOST_COEFFICIENTS = 2_000
_MOST_HALVINGS = 40
_BLOCK_VALUES = 2**20
_ON_THE_BOUND = 1e-8
# Shares of the largest eigenvalue, or of a vector's length, that rounding alone can give.
_NULL = 1e-13
_ROUNDING = 1e-10
_CANCELLED = 1e-7


class MultinomialPredictor(NamedTuple):
    """η = solution·z for z = basisᵀ·(scaled columns), and η = 0 for the first class."""

    scaling: Scaling
    basis: Floats
    solution: Floats
    separations: Sequence[SeparatingDirection]

    def predict(self, x: Floats) -> Floats:
        """The probabilities (K, rows) at x (rows, p − 1), or their limits under separation."""
        z = self.basis.T @ self.scaling.columns(x)
        eta = _scores(self.solution, z)
        for direction, margin in self.separations:
            scores = np.where(np.isinf(eta), -np.inf, _scores(direction, _unit_length(z)))
            eta[scores < scores.max(axis=0) - margin] = -np.inf
        return softmax(eta)


@dataclass(frozen=True, eq=False)
class MultinomialResults:
    """A fit, with what `summary` reports of it. It holds no rows, so ensembles can keep many.

    The arrays of `coefficients` are (K − 1, p), and `rank` counts those that are not aliased.
    """

    predictor: MultinomialPredictor
    coefficients: CoefficientTable
    deviance: float
    null_deviance: float
    rank: int
    df_model: int
    df_residual: int
    converged: bool
    is_least_squares: ClassVar[bool] = False

    @property
    def separated(self) -> bool:
        return bool(self.predictor.separations)

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.rank

    @property
    def p_value(self) -> float:
        """Against the intercepts alone, by the likelihood ratio."""
        from scipy.special import chdtrc

        return float(chdtrc(self.df_model or np.nan, max(self.null_deviance - self.deviance, 0.0)))


class _Maximum(NamedTuple):
    """Where Newton's method ended. `factor` is the Cholesky factor of the information."""

    solution: Floats
    deviance: float
    factor: Floats
    converged: bool
    separation: SeparatingDirection | None


def multinomial(
    x: Floats, y: Ints, conversion: Floats | None = None, intercept: bool = True
) -> Task[MultinomialResults]:
    """log(Pr(y = k) / Pr(y = 0)) = βₖ₀ + xβₖ, for x (rows, p − 1) and y (rows,) with every class.

    With a `conversion` (p, p), it reports conversion·βₖ for βₖ.
    """
    counts, (scaled, usable) = np.bincount(y), usable_columns(x, None, intercept)
    others = len(counts) - 1
    _check_size(len(counts), len(scaled.columns))
    whitening = _whitening(scaled, usable)
    z = whitening.root.T @ scaled.columns
    own = y == np.arange(len(counts))[:, None]
    possible = np.ones_like(own)
    undetermined: Floats = np.zeros((others * len(z), 0))
    separations: list[SeparatingDirection] = []
    while True:
        found = yield from _newton(z, own, possible, undetermined)
        if not found.separation:
            break
        separations.append(found.separation)
        direction, margin = found.separation
        possible &= _leads(direction, _unit_length(z), own) <= margin
        undetermined = yield from _null_space(z, possible)
    null_shares = counts / len(y) if intercept else np.full(len(counts), 1 / len(counts))
    return MultinomialResults(
        MultinomialPredictor(scaled.scaling, whitening.root, found.solution, separations),
        _coefficients(whitening, conversion, found, undetermined),
        deviance=found.deviance,
        null_deviance=float(-2 * counts @ np.log(null_shares)),
        rank=others * len(z),
        df_model=others * (len(z) - intercept),
        df_residual=others * (len(y) - len(z)),
        converged=found.converged,
    )


def _check_size(classes: int, columns: int) -> None:
    if (count := (classes - 1) * columns) > MOST_COEFFICIENTS:
        message = _(
            "With {classes} classes this model would have {count:,} coefficients, "
            "and at most {most:,} can be fitted."
        )
        raise InputError(
            message.format(classes=classes, count=count, most=MOST_COEFFICIENTS), "features"
        )


def _whitening(scaled: ScaledColumns, usable: Bools | None) -> Factorisation:
    """A basis in which the typical rows are orthonormal, however far out a few others lie."""
    columns = scaled.columns
    sample = np.sort(np.abs(columns[:, :: columns.shape[1] // 200 + 1]), axis=1)
    typical = sample[:, 3 * sample.shape[1] // 4]
    sizes = np.square(columns / np.where(typical > 0, typical, 1)[:, None]).sum(axis=0)
    return factorise(scaled, 1 / np.maximum(sizes, len(columns)), usable)


def _newton(z: Floats, own: Bools, possible: Bools, undetermined: Floats) -> Task[_Maximum]:
    """Maximise the likelihood with each row among its `possible` classes (K, rows)."""
    solution = np.zeros((len(own) - 1, len(z)))
    probabilities, deviance = _fitted(solution, z, own, possible)
    # The likelihood is flat in the undetermined directions. Any curvature there keeps them at 0.
    flat = undetermined @ undetermined.T
    steady, separation = False, None
    for iteration in range(MOST_ITERATIONS):
        progress = Progress(iteration, MOST_ITERATIONS)
        information = yield from _information(z, probabilities, progress)
        factor = _cholesky(information + flat * (information.diagonal().max() or 1))
        score = (own[1:] - probabilities[1:]) @ z.T
        step = cho_solve((factor, False), score.ravel(), check_finite=False).reshape(score.shape)
        if steady:  # standard errors come from the information at the maximum itself
            solution = solution + step
            break
        before, slack, stuck = deviance, SETTLED * (deviance + 0.1), True
        for halvings in range(_MOST_HALVINGS):
            trial = solution + step / 2**halvings
            if (fitted := _fitted(trial, z, own, possible))[1] < before + slack:
                solution, (probabilities, deviance), stuck = trial, fitted, False
                break
        if before - deviance < slack or iteration == MOST_ITERATIONS - 1:
            moves = _leads(step, z, own) * possible
            suspects = possible & ~own & ((probabilities < _ON_THE_BOUND) | (moves > STEADY))
            separation = yield from _separation(z, own, possible, suspects, (solution, step))
            steady = bool(np.abs(moves).max() < STEADY)
            if separation or stuck:
                break
    return _Maximum(solution, deviance, factor, steady, separation)


def _scores(coefficients: Floats, z: Floats) -> Floats:
    scores = np.zeros((len(coefficients) + 1, z.shape[1]))
    np.matmul(coefficients, z, out=scores[1:])
    return scores


def _leads(coefficients: Floats, z: Floats, own: Bools) -> Floats:
    """(K, rows): how far each row's own class scores above each class."""
    scores = _scores(coefficients, z)
    return (scores * own).sum(axis=0) - scores


def _unit_length(z: Floats) -> Floats:
    lengths = np.linalg.norm(z, axis=0)
    return z / np.where(lengths > 0, lengths, 1)


def _fitted(solution: Floats, z: Floats, own: Bools, possible: Bools) -> tuple[Floats, float]:
    """The probabilities and the deviance."""
    logs = np.where(possible, _scores(solution, z), -np.inf)
    logs -= logs.max(axis=0)
    odds = np.exp(logs)
    totals = odds.sum(axis=0)
    return odds / totals, 2 * float(np.log(totals).sum() - logs[own].sum())


def _information(z: Floats, probabilities: Floats, progress: Progress) -> Task[Floats]:
    """Σ (diag(p) − ppᵀ) ⊗ zzᵀ over the rows, for all classes but the first."""
    others, width = len(probabilities) - 1, len(z)
    size, diagonal = others * width, np.arange(others)
    information = np.zeros((size, size))
    for block in blocks(z.shape[1], max(_BLOCK_VALUES // size, 256)):
        yield progress
        p, rows = probabilities[1:, None, block], z[:, block]
        weighted = p * rows
        flat = weighted.reshape(size, -1)
        part = -(flat @ flat.T)
        by_class = part.reshape(others, width, others, width)
        by_class[diagonal, :, diagonal] = (weighted * (1 - p)) @ rows.T
        information += part
    return information


def _cholesky(information: Floats) -> Floats:
    """Under separation the information vanishes in some directions, and needs a slight ridge."""
    ridge = _NULL * information.diagonal().max() or 1
    factor, singular = dpotrf(information)
    while singular:
        factor, singular = dpotrf(information + ridge * np.eye(len(information)))
        ridge *= 100
    return factor


def _null_space(z: Floats, tied: Bools) -> Task[Floats]:
    """Orthonormal directions that keep the `tied` classes (K, rows) of every row level."""
    contested = np.count_nonzero(tied, axis=0) > 1
    z, tied = _unit_length(z[:, contested]), tied[:, contested]
    information = yield from _information(z, tied / tied.sum(axis=0), Progress(0, 1))
    if not contested.any():
        return np.eye(len(information))
    values, vectors = eigh(information, driver="evd")
    return vectors[:, values < _NULL * values[-1]]


def _separation(
    z: Floats, own: Bools, possible: Bools, suspects: Bools, candidates: Iterable[Floats]
) -> Task[SeparatingDirection | None]:
    """A direction near a candidate that rules out only suspect rivals (K, rows), if one exists.

    It is checked against the design alone, so that a strong but finite effect raises no alarm.
    """
    if not suspects.any():
        return None
    unit, first = _unit_length(z), (yield from _null_space(z, possible & ~suspects))
    for candidate in candidates:
        moving, free = suspects, first
        while free.size:
            direction = (free @ (free.T @ candidate.ravel())).reshape(candidate.shape)
            leads = _leads(direction, unit, own)
            stray = np.abs(leads[possible & ~moving]).max()
            margin = max(10 * stray, _ROUNDING * float(np.linalg.norm(candidate)))
            confirmed = moving & (leads > margin)
            if np.array_equal(confirmed, moving):
                return SeparatingDirection(direction, margin)
            if not confirmed.any():
                break
            moving, free = confirmed, (yield from _null_space(z, possible & ~confirmed))
    return None


def _coefficients(
    whitening: Factorisation, conversion: Floats | None, found: _Maximum, undetermined: Floats
) -> CoefficientTable:
    """In the predictors' own units, with NaN where a column is aliased or an estimate diverges."""
    reported = whitening.scaled.scaling.original(whitening.root)
    if conversion is not None:
        reported = conversion @ reported
    others, width = found.solution.shape

    def lengths(directions: Floats) -> Floats:
        return np.linalg.norm(reported @ directions.reshape(others, width, -1), axis=2)

    aliased = np.tile(~whitening.kept, (others, 1))
    aliased[:, 0] = False  # an absent intercept is 0 by choice
    diverging = np.zeros_like(aliased)
    if undetermined.size:
        diverging = lengths(undetermined) > _CANCELLED * np.linalg.norm(reported, axis=1)
    estimates = found.solution @ reported.T
    errors = lengths(solve_triangular(found.factor, np.eye(others * width), check_finite=False))
    estimates[aliased | diverging] = np.nan
    errors[aliased | diverging | (not found.converged)] = np.nan
    return CoefficientTable(estimates, errors, aliased, diverging & ~aliased, np.inf)
